"""Any valid path, as soon as one can be had."""

from collections.abc import Iterator
from dataclasses import replace

from cayleyd.events import Event, Solution
from cayleyd.methods import beam, chain, constructive, insertion
from cayleyd.methods.method import Search
from cayleyd.methods.portfolio import Step, by_default, for_share
from cayleyd.native.budget import Budget
from cayleyd.puzzles.problem import Problem
from cayleyd.tables.cache import Tables

BEAM_CELLS = {"cube": 54, "globe": 18}
"""Larger members of these families are solved orbit by orbit."""


def by_orbits(problem: Problem) -> bool:
    small = problem.puzzle.cells <= BEAM_CELLS.get(problem.puzzle.family, problem.puzzle.cells)
    return not small and insertion.METHOD.objection(problem) is None


def cheapest(problem: Problem, tables: Tables, budget: Budget, pressed: bool) -> Solution | None:
    """By rule or, where there is no time for a search, from a stabiliser chain."""
    found = constructive.by_rule(problem, tables, budget)
    if found is None and pressed and not by_orbits(problem):
        return chain.at_once(problem, tables, budget)
    return found


def first_path(search: Search) -> Iterator[Event]:
    """Each step has a share of the time that is left, and the first path ends them."""
    steps: list[tuple[float, Step]] = [
        (0.9 if by_orbits(search.problem) else 0, by_default(insertion.METHOD)),
        (0.8, by_default(constructive.METHOD)),
        (0.1, beam.first_path),
        (0.85, by_default(chain.METHOD)),
    ]
    for share, step in steps:
        if share and search.record.path is None:
            yield from for_share(share, replace(search, hurry=True), step)
