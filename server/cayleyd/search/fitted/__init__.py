"""Guides that fit themselves: the task that has them fitted, and the beam's use of the best."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from cayleyd.errors import Exhausted, OutOfTime
from cayleyd.events import Progress
from cayleyd.native.phases import MOST_CELLS, MOST_MOVES
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.task import PAUSE, Role, Search, Steps, Task, retrying
from cayleyd.search.beam import patterns
from cayleyd.search.beam.config import BeamConfig, Configs
from cayleyd.search.exact.goal_ball import GoalBall
from cayleyd.search.fitted.guide import FittedGuide
from cayleyd.search.fitted.levels import LEVELS
from cayleyd.search.fitted.winners import Winners
from cayleyd.tables.patterns import refined

__all__ = ["Guides", "warm"]

LEAST_CELLS = 18
"""Fewer have too few arrangements to need it."""
ODDS = 0.4
IDLE = 24
"""Times the work that a request has for fitting, what an idle daemon then goes on to."""
UNRIVALLED = 1.5
"""Times the depth. General insertion has not been seen to come so close."""


class Guides:
    """What one problem's fitting hands to its beam.

    A repeatable search has the levels that it has paid for, and any other the highest that is warm.
    """

    def __init__(self, own: Configs) -> None:
        """Nothing is fitted where the family's `own` guide applies."""
        self._own, self._paid = own, -1

    def tasks(self, problem: Problem) -> list[Task]:
        return [Task("fitting", self._fit, Role.PREPARE, ODDS)] if _within_limits(problem) else []

    def configs(self, search: Search) -> Iterator[BeamConfig]:
        """By the best guide so far, fitted or not."""
        plain = patterns.configs(search)
        if (problem := _posed(search)) is None:
            yield from plain
            return
        ball = GoalBall(problem, search)

        def made(turn: int) -> BeamConfig | None:
            if (guide := self._best(search, problem)) is None:
                return next(plain, None)
            layers = ball.filled(patterns.ball_work(search))
            work, copy = search.work.slice.left, int(search.random.integers(2**31))
            return guide.config(problem.start, layers, search.budget, work, copy, bool(turn % 2))

        turns = itertools.count()
        yield from iter(lambda: made(next(turns)), None)

    def for_one_run(self, search: Search) -> Iterator[BeamConfig]:
        """By the best guide at hand, or else the first. Nothing unless that is a fitted one."""
        if (problem := _posed(search)) is None:
            return
        winners, guide = Winners(problem, search.tables, search.budget), None
        winners.contest.recall(search.tables, search.budget)
        with _unless_hopeless():
            guide = winners.get(0 if search.repeatable else winners.latest, search.budget).guide
            search.work.spend(search.repeatable * LEVELS[0].cost / search.work.sharers)
        if guide is not None:
            yield guide.config(problem.start, GoalBall(problem, search).filled(0), search.budget)

    def unless_outdone(self, steps: Callable[[Search], Steps]) -> Callable[[Search], Steps]:
        """Ends another improver once a fitted guide's paths are too short for it to rival."""

        def until_then(search: Search) -> Steps:
            problem = _posed(search)

            def outdone() -> bool:
                guide = self._best(search, problem) if problem else None
                return guide is not None and guide.excess <= UNRIVALLED

            for event in () if outdone() else steps(search):
                yield event
                if event is PAUSE and outdone():
                    return

        return until_then

    def _best(self, search: Search, problem: Problem) -> FittedGuide | None:
        winners, winner = Winners(problem, search.tables, search.budget), None
        if not search.repeatable:
            winner = winners.warmest
        elif self._paid >= 0:
            winner = winners.get(self._paid, search.budget)
        return winner.guide if winner else None

    def _fit(self, search: Search) -> Steps:
        if (problem := _posed(search)) and next(self._own(search), None) is None:
            fit = self._pay if search.repeatable else _hasten
            with _unless_hopeless():
                yield from fit(
                    search, Winners(problem, search.tables, search.budget, search.compute.builder)
                )

    def _pay(self, search: Search, winners: Winners) -> Steps:
        work = search.work
        for number, level in enumerate(LEVELS):
            while (cost := level.cost / work.sharers) > work.slice.left:
                if cost > work.outlook - work.spent:
                    return
                yield PAUSE
            if winners.contest.over and number > winners.latest:
                return
            yield from _decide(winners, number, search)
            work.spend(cost)
            self._paid = number


def _hasten(search: Search, winners: Winners) -> Steps:
    """Loads the best that is stored, decides what the request can afford, and leaves more to an
    idle daemon."""
    winners.contest.recall(search.tables, search.budget)
    afforded = search.work.sharers * search.work.outlook
    now, later = winners.reached_by(afforded), winners.reached_by(IDLE * afforded)
    try:
        for level in range(winners.latest, now + 1):
            yield from retrying(partial(_decide, winners, level))(search)
    finally:
        if later >= 0 and not search.budget.cancelled:
            winners.finish_later(later, search.budget.threads)


def warm(search: Search) -> Iterator[Progress]:
    """Decides the levels that the slice and the clock have room for."""
    if (problem := _posed(search)) is None:
        return
    budget, work = search.budget, search.work
    winners = Winners(problem, search.tables, budget, search.compute.builder)
    winners.contest.recall(search.tables, budget)
    with _unless_hopeless():
        for level in itertools.count(winners.latest):
            if level > winners.reached_by(min(work.slice.left, budget.remaining * budget.threads)):
                return
            work.spend(LEVELS[level].cost if level == len(winners.contest.rankings) else 0)
            yield from _decide(winners, level, search)


@contextmanager
def _unless_hopeless() -> Iterator[None]:
    """Where a guide cannot be fitted, the pattern tables serve."""
    try:
        yield
    except OutOfTime:
        raise
    except Exhausted:
        pass


def _decide(winners: Winners, level: int, search: Search) -> Iterator[Progress]:
    if level >= len(winners.contest.rankings) and winners.contest.suits(search.budget):
        yield Progress("fitting a guide", level, len(LEVELS))
    winners.get(level, search.budget)


def _posed(search: Search) -> Problem | None:
    """The refined problem, if a fitted guide can serve it."""
    return refined(search.problem) if _within_limits(search.problem) else None


def _within_limits(problem: Problem) -> bool:
    cells, moves = problem.puzzle.cells, problem.puzzle.moves
    return LEAST_CELLS <= cells <= MOST_CELLS and 1 < moves <= MOST_MOVES and problem.wildcards <= 1
