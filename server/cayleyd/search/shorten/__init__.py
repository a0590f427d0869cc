"""Tasks that shorten the incumbent's path in place, whoever found it."""

import itertools
from collections.abc import Iterator

from cayleyd.arrays import Word
from cayleyd.errors import BadInput, Exhausted
from cayleyd.events import Event, Progress, Solution
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.task import PAUSE, Search, Steps
from cayleyd.search import beam
from cayleyd.search.beam.config import Configs
from cayleyd.search.shorten import hops
from cayleyd.search.shorten.tidy import tidy
from cayleyd.search.shorten.windows import slide
from cayleyd.search.subsolve import by_beam

NAME = "shorten"
FIRST_WINDOW, FIRST_WIDTH, WIDEST = 12, 16, 1 << 20
WIDENING = 4
DEEPEST_HOP, HOPS_PART = 20, 0.05
LEAST_HOP_WORK = 2e-5
"""For each move, what is always worth spending."""
WINDOW_WORK = 3e-4
"""Of posing one window's problem."""


def cancel(search: Search) -> Iterator[Event]:
    """Cancels moves and removes loops."""
    if (path := search.incumbent.path) is None:
        raise Exhausted("there is no path to shorten")
    yield from tidy(search, path, NAME)


def hop(search: Search, depth: int) -> Iterator[Event]:
    if (path := search.incumbent.path) is None:
        raise Exhausted("there is no path to shorten")
    if not 0 <= depth <= (deepest := hops.deepest(search.problem, search.budget, depth)):
        raise BadInput(f"the depth must be from 0 to {deepest} here, but is {depth}")
    yield Progress(f"hops to depth {depth}")
    yield from tidy(search, path, NAME, depth)


def briefly(search: Search) -> Iterator[Event]:
    """Hops as deep as a small part of the task's work so far pays for."""
    problem, a_move = (
        search.problem,
        HOPS_PART * search.work.spent / max(1, search.incumbent.length),
    )
    depths = itertools.takewhile(
        lambda it: hops.work_a_move(problem, search.budget, it) <= max(LEAST_HOP_WORK, a_move),
        range(1, DEEPEST_HOP + 1),
    )
    yield from hop(search, max(depths, default=0))


def polish(search: Search, guide: Configs) -> Steps:
    """Hops, and then windows. It waits while the path is a beam's, which they seldom shorten."""
    incumbent = search.incumbent

    def waiting() -> Steps:
        while incumbent.path is None or incumbent.method == beam.NAME or not search.work.slice.left:
            yield PAUSE

    yield from waiting()
    yield from cancel(search)
    for step in itertools.chain(_hops(search), _windows(search, guide)):
        yield step
        yield from waiting()


def _hops(search: Search) -> Steps:
    """Deeper ones, for as long as one takes a small part of the task's work."""
    problem, work = search.problem, search.work
    for depth in range(1, DEEPEST_HOP + 1):
        cost = hops.work_a_move(problem, search.budget, depth) * search.incumbent.length
        if cost > HOPS_PART * work.outlook:
            return
        while not work.affords(cost / 4):
            yield PAUSE
        yield from hop(search, depth)


def _windows(search: Search, guide: Configs) -> Iterator[Event]:
    """Re-solves ever longer windows while that saves moves, and then does so with a wider beam."""
    incumbent = search.incumbent
    for turn in itertools.count():
        width, length, idle = FIRST_WIDTH * WIDENING**turn, FIRST_WINDOW, 0

        def solver(problem: Problem, window: Word, width: int = width) -> Word:
            search.work.spend(WINDOW_WORK)
            shorter = by_beam(search, problem, width, guide, window)
            return window if shorter is None else shorter

        while idle < 3 and incumbent.path is not None and length < 2 * len(incumbent.path):
            idle += 1
            for path in slide(search.problem.puzzle, held := incumbent.path, length, solver):
                if len(path) < len(held):
                    idle, held = 0, path
                    yield Solution(path, NAME)
                yield Progress(f"windows of {length} moves")
                if incumbent.length < len(held):  # another task has done better meanwhile
                    break
            length += length // 2
        if length == FIRST_WINDOW or width > WIDEST:
            return
