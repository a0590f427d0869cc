"""One task's choice of a goal filter, for puzzles whose patterns tell less than nearness does."""

from collections.abc import Iterator
from contextlib import suppress

from cayleyd.errors import OutOfMemory
from cayleyd.events import Progress
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.task import Search
from cayleyd.search.exact import pacing
from cayleyd.search.exact.goal_ball import GoalBall
from cayleyd.tables import filters

LEAST_WORK, BALL_PART = 0.2, 0.05
"""Of a filter, and the part of its work that goes into its ball besides."""


class FilterChoice:
    """Its ball is its own, since one that grew under a bidirectional search would mislead that."""

    def __init__(self, search: Search, problem: Problem) -> None:
        self._search, self._problem, self._work = search, problem, 0.0
        self.held: filters.GoalFilter | None = None

    @property
    def depth(self) -> int:
        return self.held.depth if self.held else 0

    def suit(self, forecast: float, allowed: float, rival: float) -> Iterator[Progress]:
        """Only one that is deeper than the `rival` table is worth having."""
        search, problem, tables = self._search, self._problem, self._search.tables
        warm = None if search.repeatable else filters.warmest(problem, tables)
        if warm and warm.depth > max(rival, self.depth):
            self.held, self._work = warm, warm.work
        wanted, to_beat = (
            min(allowed, pacing.table_work(forecast, self._work)),
            max(rival, self.depth),
        )
        if wanted < max(LEAST_WORK, pacing.LEAST_TABLE_STEP * self._work):
            return
        self._work, ball = wanted, GoalBall(problem, search)
        if filters.likely_depth(ball.filled(0), wanted) <= to_beat:
            return
        layers = ball.filled(BALL_PART * wanted)
        steps = filters.further(layers, wanted, search.budget)
        if steps and layers.depth + steps > to_beat:
            yield Progress("goal filter")
            with suppress(OutOfMemory):
                self.held = filters.goal_filter(problem, layers, steps, tables, search.budget)
                self._work = self.held.work
                search.work.spend(self._work / search.work.sharers)
                search.work.restart_clock()
