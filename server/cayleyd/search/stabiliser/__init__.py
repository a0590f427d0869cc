"""A path for any generators, from a stabiliser chain with short words."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated

import msgspec
import numpy as np

from cayleyd.arrays import Permutation, Word
from cayleyd.errors import Exhausted
from cayleyd.events import Event, Progress, Solution, Unreachable
from cayleyd.native.budget import Budget
from cayleyd.native.schreier_sims import Chain
from cayleyd.puzzles.group import Group, group_of
from cayleyd.puzzles.pieces import views
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.puzzle import Puzzle
from cayleyd.schedule.task import Search
from cayleyd.search.method import Method, Options, one_task
from cayleyd.search.stabiliser.table import WordTable, cached
from cayleyd.tables.cache import Key, Tables

NAME = "chain"
SOLVE_WORK, MOVE_WORK = 3e-4, 2e-7
BACKTRACK_BYTES = 64 << 20
"""For the plain chain that is searched when wildcards must be spent with care."""


class ChainOptions(Options, frozen=True):
    effort: Annotated[
        int, msgspec.Meta(ge=1, le=1000, description="Multiplies the work on the word table.")
    ] = 1
    openings: Annotated[
        int,
        msgspec.Meta(ge=0, le=10_000, description="Random first moves, of which the best is kept."),
    ] = 16


def solve(search: Search, options: ChainOptions, name: str = NAME) -> Iterator[Event]:
    if search.tables.peek(_key(search.problem.puzzle, options)) is None:
        yield Progress("building a stabiliser chain")
    problem, budget = search.problem, search.budget
    table = _table(problem.puzzle, options, search.repeatable, search.tables, budget)
    path = _path(problem, table, options, int(search.random.integers(2**63)), budget)
    if path is None:
        yield Unreachable("a verified stabiliser chain shows that no word solves the state")
    else:
        search.work.spend(SOLVE_WORK + MOVE_WORK * len(path))
        yield Solution(path, name)


def at_once(problem: Problem, tables: Tables, budget: Budget) -> Solution | None:
    options = ChainOptions(openings=0)
    table = _table(problem.puzzle, options, True, tables, budget)
    path = _path(problem, table, options, 0, budget)
    return None if path is None else Solution(path, NAME)


def _key(puzzle: Puzzle, options: ChainOptions) -> Key[WordTable]:
    return Key(WordTable, (puzzle.digest, options.effort))


def _table(
    puzzle: Puzzle, options: ChainOptions, repeatable: bool, tables: Tables, budget: Budget
) -> WordTable:
    """A repeatable search replaces a table that another request has rushed."""
    key = _key(puzzle, options)
    make = partial(cached, puzzle, options.effort, repeatable, tables.disk)
    table = tables.get(key, make, budget)
    if repeatable and table.rushed:
        tables.put(key, table := make(budget))
    return table


def _path(
    problem: Problem, table: WordTable, options: ChainOptions, seed: int, budget: Budget
) -> Word | None:
    """None is a proof that there is no path."""
    start, goal = views(problem)

    # Where the labels tell every piece apart only one element can do, and the table tests it.
    if all(np.array_equal(np.sort(end), np.arange(len(end))) for end in (start, goal)):
        element = start.argsort()[goal].astype(np.uint16)
        if (path := table.path(element, start, options.openings, seed, budget)) is not None:
            return path
    group = group_of(problem.puzzle, budget)
    solving = group.carry_views(start, goal, budget)
    if solving is None and problem.wildcards > 1:
        solving = _spend_wildcards(problem, group, budget)
    if solving is None:
        return None
    if (path := table.path(solving, start, options.openings, seed, budget)) is None:
        raise Exhausted("the stabiliser chain is not complete")
    return path


def _spend_wildcards(problem: Problem, group: Group, budget: Budget) -> Permutation | None:
    """An element that leaves few enough cells wrong, or None as a proof that none does."""
    element = group.carry_core(problem, problem.wildcards, budget)
    if element is None or (problem.start[element] != problem.goal).sum() <= problem.wildcards:
        return element
    with budget.memory.lease(BACKTRACK_BYTES):
        whole = Chain(problem.puzzle.generators, BACKTRACK_BYTES)
        whole.verify(budget)
        return whole.carry(problem.start, problem.goal, problem.wildcards, budget)


METHOD = Method(
    NAME, "A path for any generators, from a stabiliser chain.", one_task(solve), ChainOptions
)
