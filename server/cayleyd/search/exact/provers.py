"""The searches that prove a distance, a step at a time, each with a forecast of its cost."""

import itertools
import math
from collections.abc import Iterator
from typing import Protocol

from cayleyd.events import Progress
from cayleyd.native.layers import Layers
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.task import Search, Steps
from cayleyd.search.exact import bidirectional as exact
from cayleyd.search.exact.goal_ball import GoalBall
from cayleyd.tables import balls

NAME = "optimal"
LEAST_RATE = 1.2
"""Forecasts assume that each step costs at least this much more than the last."""
HOPELESS_STATES = 10**15
CACHED, DEARER = 2_000_000, 3
"""Past so many states, a store takes so many times its counted work, in new pages and in misses."""


class Prover(Protocol):
    @property
    def next_bound(self) -> int:
        """What its next step would prove. That may be known already."""

    def work_to(self, bound: int) -> float:
        """About what it would take to prove that no path is shorter."""

    def step(self, end: float) -> Steps:
        """Proves its next bound, pausing as slices end. `end` is as in `pacing.allowance`."""


class Meeting:
    """Bidirectional search, between the start's layers and the goal ball."""

    def __init__(self, search: Search, problem: Problem, ball: GoalBall, full: bool) -> None:
        """One that is `full` only forecasts: the memory did not hold its forerunner."""
        self._budget, self._work, self._ball = search.budget, search.work, ball
        self._ahead = balls.around_start(problem, search.budget)
        self._steps = exact.meet(self._ahead, ball, search.budget)
        self.full = full

    @property
    def next_bound(self) -> int:
        return self._ahead.depth + self._ball.layers.depth + 3

    def work_to(self, bound: int) -> float:
        expanded = stored = 0.0
        for reached, expanded, stored, _ in self._forecast():  # noqa: B007
            if reached >= bound or stored > HOPELESS_STATES:
                break
        if self.full or stored * balls.state_bytes(self._ahead) > self._budget.memory.limit:
            return math.inf
        return balls.expansion_work(self._ahead, expanded) * (DEARER if stored > CACHED else 1)

    @property
    def next_bytes(self) -> float:
        """What its next step would store, with the goal ball's part shared out."""
        ahead, behind = self._ahead, self._ball.layers
        if exact.BALL_BIAS * ahead.waiting < behind.waiting:
            return balls.next_size(ahead) * balls.state_bytes(ahead)
        return balls.next_size(behind) * balls.state_bytes(behind) / self._work.sharers

    def likely_bound(self, states: int) -> float:
        """Where the two sides hold as many pairs as there are states, they are likely to meet."""
        needed = states * self._ball.layers.sizes[0]
        if needed > HOPELESS_STATES**2:
            return math.inf
        return next(reached for reached, _, _, pairs in self._forecast() if pairs >= needed)

    def _forecast(self) -> Iterator[tuple[int, float, float, float]]:
        """After each further step: the bound, the states expanded and stored, and the pairs."""
        sides = self._ahead, self._ball.layers
        waiting = [float(side.sizes[-1]) for side in sides]
        rates = [_growth_rate(side) for side in sides]
        expanded = stored = 0.0
        for reached in itertools.count(sides[0].depth + sides[1].depth + 2):
            yield reached, expanded, stored, waiting[0] * rates[0] * waiting[1]
            side = 0 if exact.BALL_BIAS * waiting[0] < waiting[1] else 1
            expanded += waiting[side] + waiting[0] / 2  # the probe stores nothing
            waiting[side] *= rates[side]
            stored += waiting[side]

    def step(self, end: float) -> Steps:
        try:
            while not isinstance(event := next(self._steps), Progress):
                if isinstance(event, exact.Step):
                    yield from exact.perform(event, self._ball, self._work, end)
                else:
                    yield event
            yield event
        except StopIteration as end:
            yield from exact.conclude(end.value, NAME)


def _growth_rate(layers: Layers) -> float:
    """By how much each further layer is likely to be larger than the last."""
    rates = [later / size for size, later in itertools.pairwise(layers.sizes[-3:])]
    rate = math.prod(rates) ** (1 / len(rates)) if rates else layers.moves.count
    return max(LEAST_RATE, rate)
