"""Steps that shorten the record's path in place, whoever found it."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

from cayleyd.arrays import Word
from cayleyd.events import Event, Progress, Solution
from cayleyd.methods.method import Search
from cayleyd.methods.subsolve import outdo
from cayleyd.puzzles.problem import Problem
from cayleyd.shorten import hops
from cayleyd.shorten.tidy import tidy
from cayleyd.shorten.windows import slide

NAME = "shorten"
FIRST_WINDOW, FIRST_WIDTH = 12, 16
WIDENING = 4
DEEPEST_HOP = 20


def cancel(search: Search) -> Iterator[Event]:
    """Cancels moves and removes loops."""
    yield from tidy(search.problem, _path(search), NAME, search.budget)


def hop(search: Search, depth: int) -> Iterator[Event]:
    yield Progress(f"hops to depth {depth}")
    yield from tidy(search.problem, _path(search), NAME, search.budget, depth)


def deepening_hops(search: Search) -> Iterator[Event]:
    for depth in range(1, hops.deepest(search.problem, search.budget, DEEPEST_HOP) + 1):
        yield from hop(search, depth)


def windows(search: Search) -> Iterator[Event]:
    """Re-solves ever longer windows while that saves moves, and then does so with a wider beam."""
    for turn in itertools.count():
        width, length, idle = FIRST_WIDTH * WIDENING**turn, FIRST_WINDOW, 0

        def solver(problem: Problem, window: Word, width: int = width) -> Word:
            return outdo(replace(search, hurry=False), problem, window, width)

        while idle < 3 and length < 2 * len(_path(search)):
            yield Progress(f"windows of {length} moves")
            idle += 1
            for path in slide(search.problem.puzzle, _path(search), length, solver):
                idle = 0
                yield Solution(path, NAME)
            length += length // 2
        if length == FIRST_WINDOW or width > 1 << 20:
            return


def _path(search: Search) -> Word:
    assert search.record.path is not None
    return search.record.path
