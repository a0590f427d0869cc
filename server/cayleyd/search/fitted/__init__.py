"""Guides that fit themselves: the task that has them fitted, and the beam's use of the best."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from cayleyd.descriptions import Description
from cayleyd.errors import Exhausted
from cayleyd.events import Progress
from cayleyd.native.budget import Budget
from cayleyd.native.phases import MOST_CELLS, MOST_MOVES
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.task import PAUSE, Role, Search, Steps, Task, retrying
from cayleyd.search.beam import patterns
from cayleyd.search.beam.config import BeamConfig, Configs
from cayleyd.search.exact.goal_ball import GoalBall
from cayleyd.search.fitted.contest import Contest, contest_of
from cayleyd.search.fitted.guide import FittedGuide
from cayleyd.search.fitted.levels import LEVELS
from cayleyd.tables.cache import Key, Tables
from cayleyd.tables.patterns import refined

__all__ = ["Guides", "warm"]

LEAST_CELLS = 18
"""Fewer have too few arrangements to need it."""
ODDS = 0.4
UNRIVALLED = 1.5
"""Times the depth. General insertion has not been seen to come so close."""
IDLE = 24
"""Times the work that a request has for fitting, what an idle daemon then goes on to."""


@dataclass(frozen=True)
class Winner:
    """Of one level. It has no guide if the pattern tables won."""

    puzzle_name: str
    guide: FittedGuide | None

    @property
    def nbytes(self) -> int:
        return self.guide.nbytes if self.guide else 0

    @property
    def description(self) -> Description:
        if self.guide:
            return self.guide.description
        return Description("trial of the guides of {}: pattern tables", self.puzzle_name)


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
        plain, problem = patterns.configs(search), _posed(search)
        ball = GoalBall(problem, search) if problem else None
        for turn in itertools.count(2 * int(search.random.integers(2**30))):
            if problem and ball and (guide := self._best(search, problem)):
                yield guide.config(problem.start, ball.filled(patterns.ball_work(search)), search.budget, turn)
                del guide  # or a paused task would keep its tables from being evicted
            elif config := next(plain, None):
                yield config
                del config
            else:
                return

    def unless_outdone(self, steps: Callable[[Search], Steps]) -> Callable[[Search], Steps]:
        """Ends another improver once a fitted guide's paths are too short for it to rival."""

        def until_then(search: Search) -> Steps:
            problem, own = _posed(search), None
            while not (problem and (guide := self._best(search, problem)) and guide.excess <= UNRIVALLED):
                guide, own = None, own or steps(search)
                for event in own:
                    yield event
                    if event is PAUSE:
                        break
                else:
                    return

        return until_then

    def _best(self, search: Search, problem: Problem) -> FittedGuide | None:
        contest, tables = contest_of(problem, search.tables, search.budget), search.tables
        if search.repeatable:
            return _winner(contest, self._paid, tables, search.budget).guide if self._paid >= 0 else None
        held = (tables.peek(_key(contest, level)) for level in reversed(range(len(LEVELS))))
        winner = next(filter(None, held), None)
        return winner.guide if winner else None

    def _fit(self, search: Search) -> Steps:
        if (problem := _posed(search)) and next(self._own(search), None) is None:
            with suppress(Exhausted):
                fit = self._pay if search.repeatable else _hasten
                yield from fit(search, contest_of(problem, search.tables, search.budget))

    def _pay(self, search: Search, contest: Contest) -> Steps:
        work = search.work
        for number, level in enumerate(LEVELS):
            while (cost := level.cost / work.sharers) > work.slice.left:
                if cost > work.outlook - work.spent:
                    return
                yield PAUSE
            if not contest.suits(search.budget) or (contest.over and number >= len(contest.rankings)):
                return
            yield Progress("fitting a guide", number, len(LEVELS))
            _winner(contest, number, search.tables, search.budget)
            work.spend(cost)
            self._paid = number


def _hasten(search: Search, contest: Contest) -> Steps:
    """Loads the best that is stored, decides what the request can afford, and leaves the rest to
    an idle daemon."""
    tables, work = search.tables, search.work
    contest.recall(tables, search.budget)
    afforded = work.sharers * work.outlook
    now, later = (_affordable(contest, it) for it in (afforded, IDLE * afforded))
    if later < 0:
        return

    def decide(level: int, search: Search) -> Iterator[Progress]:
        if not tables.peek(_key(contest, level)) and contest.suits(search.budget):
            yield Progress("fitting a guide", level, len(LEVELS))
            _winner(contest, level, tables, search.budget)

    def finish(budget: Budget) -> Winner:
        for level in range(max(0, len(contest.rankings) - 1), later):
            _winner(contest, level, tables, budget)
        return _decided(contest, later, tables, budget)

    try:
        for level in range(max(0, len(contest.rankings) - 1), now + 1):
            yield from retrying(partial(decide, level))(search)
    finally:
        if not search.budget.cancelled:
            tables.finish_later(_key(contest, later), finish, search.budget.threads)


def warm(search: Search) -> Iterator[Progress]:
    """Decides the levels that fit the slice, by the clock if it is timed."""
    if (problem := _posed(search)) is None:
        return
    contest, budget = contest_of(problem, search.tables, search.budget), search.budget
    contest.recall(search.tables, budget)
    level = max(0, len(contest.rankings) - 1)
    while level <= _affordable(contest, min(search.work.slice.left, budget.remaining * budget.threads)):
        if not contest.suits(budget):
            return
        yield Progress("fitting a guide", level, len(LEVELS))
        fresh = level == len(contest.rankings)
        _winner(contest, level, search.tables, budget)
        search.work.spend(LEVELS[level].cost * fresh)
        level += 1


def _posed(search: Search) -> Problem | None:
    """The refined problem, if a fitted guide can serve it."""
    serves = _within_limits(search.problem) and not search.compute.required
    return refined(search.problem) if serves else None


def _within_limits(problem: Problem) -> bool:
    cells, moves = problem.puzzle.cells, problem.puzzle.moves
    return LEAST_CELLS <= cells <= MOST_CELLS and 1 < moves <= MOST_MOVES and problem.wildcards <= 1


def _affordable(contest: Contest, work: float) -> int:
    """The last level that is decided once so much more work is done."""
    costs = [] if contest.over else [it.cost for it in LEVELS[len(contest.rankings) :]]
    return len(contest.rankings) - 1 + sum(it <= work for it in itertools.accumulate(costs))


def _key(contest: Contest, level: int) -> Key[Winner]:
    return Key(Winner, (contest.name, level))


def _winner(contest: Contest, level: int, tables: Tables, budget: Budget) -> Winner:
    return tables.get(_key(contest, level), partial(_decided, contest, level, tables), budget)


def _decided(contest: Contest, level: int, tables: Tables, budget: Budget) -> Winner:
    if not contest.suits(budget):
        raise Exhausted("fitted tables do not suit this puzzle")
    winner = Winner(contest.lattice.puzzle.name, contest.winner(level, tables, budget))
    for lower in range(level):
        tables.drop(_key(contest, lower))
    return winner
