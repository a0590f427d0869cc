"""Sorting by rule: a valid path at once for rings and stacks of any size."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from cayleyd import limits
from cayleyd.arrays import Word
from cayleyd.events import Event, Solution
from cayleyd.methods import chain
from cayleyd.methods.chain.alphabet import TooLong
from cayleyd.methods.constructive import crossing, stacks
from cayleyd.methods.constructive.ring import Ring
from cayleyd.methods.constructive.shapes import Shape, shape_of
from cayleyd.methods.method import Method, Options, Search
from cayleyd.native.budget import Budget
from cayleyd.puzzles.problem import Problem
from cayleyd.shorten.reduce import reduce
from cayleyd.tables.cache import Tables

NAME = "constructive"


def construct(problem: Problem, budget: Budget, tables: Tables | None = None) -> Word | None:
    """A path to the very goal of a TopSpin ring or a stack, or None if no rule gives one.

    A ring's 3-cycles stay warm in `tables`. Raises `Exhausted` at a limit.
    """
    shape = shape_of(problem.puzzle)
    if shape is None or (path := _sort(shape, problem, budget, tables)) is None:
        return None
    if len(path) > limits.PATH_MOVES.value:
        raise TooLong
    return shape.moves[path]


def by_rule(problem: Problem, tables: Tables, budget: Budget, _: bool = False) -> Solution | None:
    path = construct(problem, budget, tables)
    return None if path is None else Solution(path, NAME)


def _sort(shape: Shape, problem: Problem, budget: Budget, tables: Tables | None) -> Word | None:
    match shape.family, shape.sizes:
        case "pancake", _:
            return stacks.sort_pancakes(problem, budget)
        case "burnt_pancake", _:
            return stacks.sort_burnt_pancakes(problem, budget)
        case "reversals", _:
            return stacks.sort_by_reversals(problem, budget)
        case "lrx", [cells] if cells >= 4:
            return Ring(cells, 2, budget, tables).sort(problem)
        case "topspin", [cells, width] if cells >= width + 2:
            return Ring(cells, width, budget, tables).sort(problem)
    return None


def _run(search: Search, options: Options) -> Iterator[Event]:
    problem, budget = search.problem, search.budget
    if (path := construct(problem, budget, search.tables)) is not None:
        yield Solution(path, NAME)
    elif problem.puzzle.family in ("wreath", "rings"):
        opening = crossing.opening(problem, int(search.random.integers(2**63)), budget)
        yield from _finish(search, opening)
    else:
        yield from chain.solve(search, chain.ChainOptions(), NAME)


def _finish(search: Search, opening: Word) -> Iterator[Event]:
    """The chain derives a 3-cycle, and mends what `opening` leaves by its conjugates."""
    problem = search.problem
    if problem.solved_by(opening):
        yield Solution(opening, NAME)
        return
    rest = replace(problem, start=problem.puzzle.play(problem.start, opening))
    for event in chain.solve(replace(search, problem=rest), chain.ChainOptions(), NAME):
        if isinstance(event, Solution):
            event = Solution(reduce(problem.puzzle, np.concatenate([opening, event.path])), NAME)
        yield event


def _objection(problem: Problem) -> str | None:
    if shape_of(problem.puzzle) is None:
        return "it sorts only TopSpin, LRX, pancakes, reversals, wreaths and Hungarian rings"
    return None


METHOD = Method(
    NAME,
    "Sorts rings and stacks of any size by rule.",
    _run,
    Options,
    _objection,
    cheapest=by_rule,
)
