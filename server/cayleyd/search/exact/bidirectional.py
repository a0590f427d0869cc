"""Breadth-first and bidirectional search. Both prove what they find."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Protocol, TypeAlias

import numpy as np

from cayleyd.arrays import Word
from cayleyd.errors import OutOfMemory
from cayleyd.events import Bound, Event, Progress, Solution, Unreachable
from cayleyd.native.budget import Budget
from cayleyd.native.layers import Layers, Near, Target
from cayleyd.schedule.task import PAUSE, Pause, Search, Steps
from cayleyd.schedule.work import Work
from cayleyd.search.exact import pacing
from cayleyd.search.exact.goal_ball import GoalBall
from cayleyd.tables import balls

BALL_BIAS = 2
"""The goal side is grown at up to this many times the start side's cost, as it serves again."""
GLANCE = 0.0015
"""The work of a glance. On a large puzzle it looks two moves deep, if the slice can spare that."""
GLANCE_PART = 0.1


class GoalSide(Protocol):
    @property
    def layers(self) -> Layers: ...

    def grow(self) -> None: ...


class Pass(ABC):
    """One over the last layer of the start's side, which can stop after any state."""

    def __init__(self, layers: Layers, budget: Budget) -> None:
        self._layers, self._budget = layers, budget
        self.left = layers.waiting

    @abstractmethod
    def advance(self, states: int) -> int:
        """Takes up to so many states, and says how many it took."""

    def finish(self) -> None:
        if self.left:
            self.advance(self.left)


class _Growth(Pass):
    def __init__(self, layers: Layers, budget: Budget, target: Target | None = None) -> None:
        super().__init__(layers, budget)
        self._target = target
        self.hit: int | None = None

    def advance(self, states: int) -> int:
        left, self.hit = self.left, self._layers.grow(self._budget, self._target, states)
        self.left = max(0, left - states) if self.hit is None else 0
        return left - (self.left if self.hit is None else self._layers.waiting)


class _Probe(Pass):
    def __init__(self, layers: Layers, budget: Budget, target: Callable[[], Target]) -> None:
        """The target is fetched anew for each portion, so that a pause need not hold it."""
        super().__init__(layers, budget)
        self._target = target
        self.hit: tuple[int, int] | None = None

    def advance(self, states: int) -> int:
        layers, left = self._layers, self.left
        self.hit = layers.probe(self._target(), self._budget, layers.waiting - left, states)
        self.left = max(0, left - states) if self.hit is None else 0
        return left - (self.left if self.hit is None else len(layers) - self.hit[0] - 1)


@dataclass(frozen=True)
class Step:
    """What a search is about to do, so that it can be given up, or done in portions, first."""

    work: float
    states: int
    nbytes: int
    """About the most states that it stores, and their size."""
    over_start: Pass | None
    """None if it grows the goal side, which counts its own work."""


Exact: TypeAlias = Generator[Bound | Progress | Step, None, Word | None]
"""Returns a shortest path, or None if none exists."""
Waits: TypeAlias = Callable[[Step], bool]
"""Whether a step is put off, though its work could be had."""


def _never(_: Step) -> bool:
    return False


def meet(ahead: Layers, ball: GoalSide, budget: Budget) -> Exact:
    """Grows the cheaper side a layer at a time.

    While the complete layers share no state, no path is as short as their depths together. So a
    single move from one side to the other lies on a shortest path. Looking for that move first
    saves storing the largest layer.
    """
    if (behind := ball.layers.number(ahead.key(0))) is not None:
        return ball.layers.trace(behind)
    yield Bound(ahead.depth + ball.layers.depth + 1)
    while not (ahead.exhausted or ball.layers.exhausted):
        probe = _Probe(ahead, budget, lambda: ball.layers)
        yield Step(balls.expansion_work(ahead, probe.left) / 2, 0, 0, probe)
        probe.finish()
        if probe.hit:
            return _through(*probe.hit, ahead, ball.layers)
        yield Bound(ahead.depth + ball.layers.depth + 2)
        yield Progress("bidirectional search", len(ahead) + len(ball.layers))
        growth = _Growth(ahead, budget) if BALL_BIAS * ahead.waiting < ball.layers.waiting else None
        states = growth.left if growth else ball.layers.waiting
        yield Step(balls.expansion_work(ahead, states), *_children(ahead, states), growth)
        if growth:
            growth.finish()
        else:
            ball.grow()
    return None


def _children(layers: Layers, states: int) -> tuple[int, int]:
    """How many children so many states have, and their bytes."""
    children = states * layers.moves.count
    return children, children * balls.state_bytes(layers)


def _through(number: int, move: int, ahead: Layers, behind: Layers) -> Word:
    arrival = behind.number(ahead.moves.children(ahead.key(number)[None])[move])
    assert arrival is not None
    return np.concatenate(
        [ahead.trace(number)[::-1], [move], behind.trace(arrival)], dtype=np.int32
    )


def sweep(search: Search) -> Exact:
    """Like `meet`, but from the start alone, so it serves any number of wildcards."""
    problem, budget = search.problem, search.budget
    if problem.solved_by(nothing := np.empty(0, np.int32)):
        return nothing
    ahead = balls.around_start(problem, budget)
    goal = Near(ahead.moves, problem.goal, problem.wildcards)
    while not ahead.exhausted:
        yield Bound(ahead.depth + 1)
        yield Progress("breadth-first search", len(ahead))
        growth, states = _Growth(ahead, budget, goal), ahead.waiting
        yield Step(2 * balls.expansion_work(ahead, states), *_children(ahead, states), growth)
        growth.finish()
        if growth.hit is not None:
            return np.ascontiguousarray(ahead.trace(growth.hit)[::-1])
    return None


def perform(step: Step, ball: GoalBall | None, work: Work, end: float) -> Iterator[Pause]:
    """Does the step in portions that fit the slices. `end` is as in `pacing.allowance`."""
    if step.over_start is None:
        assert ball is not None
        yield from ball.prepare(end)
        return
    a_state = step.work / step.over_start.left
    while step.over_start.left:
        states = yield from pacing.allowance(work, a_state, end)
        work.spend(a_state * step.over_start.advance(states))


def conclude(path: Word | None, method: str) -> Iterator[Event]:
    """The events for what an exhaustive search returned."""
    if path is None:
        yield Unreachable("an exhaustive search found no path")
    else:
        yield Solution(path, method)
        yield Bound(len(path))


def breadth_first(search: Search, method: str = "bfs", waits: Waits = _never) -> Steps:
    return _paced(search, sweep(search), method, waits=waits)


def bidirectional(search: Search, most_goal_words: float = balls.MOST_GOAL_WORDS) -> Steps:
    problem = search.problem.canonical
    warm = not search.repeatable and search.tables.peek(balls.key(problem))
    if balls.goal_work(problem) > most_goal_words and not warm:
        yield from breadth_first(search, "bidirectional")
        return
    ball = GoalBall(problem, search)
    try:
        steps = meet(balls.around_start(problem, search.budget), ball, search.budget)
        for event in _paced(search, steps, "bidirectional", ball):
            if event is PAUSE:
                ball.pause()
            yield event
    finally:
        ball.release()


def _paced(
    search: Search, steps: Exact, method: str, ball: GoalBall | None = None, waits: Waits = _never
) -> Steps:
    work = search.work
    try:
        while True:
            if not isinstance(event := next(steps), Step):
                yield event
                continue
            while waits(event) or not pacing.worth_beginning(work, event.work, event.work):
                yield PAUSE
            yield from perform(event, ball, work, work.spent + event.work)
    except StopIteration as end:
        yield from conclude(end.value, method)


def glance(search: Search) -> Iterator[Event]:
    """Settles the problem if it is only a little work from the goal, or from its warm ball."""
    problem = search.problem
    words = 1 + problem.puzzle.cells * (problem.labels - 1).bit_length() // 64
    a_state = problem.puzzle.moves * (balls.WORK_A_CHILD + balls.WORK_A_WORD * words)
    allowed = max(GLANCE, min(2.1 * a_state, GLANCE_PART * search.work.slice.left))
    if a_state / 2 > allowed:
        return
    work = Work()
    work.open(allowed, allowed, None)
    steps = bidirectional(replace(search, work=work), 8 * allowed / balls.WORK_A_WORD)
    try:
        with suppress(OutOfMemory):
            for event in steps:
                if isinstance(event, Pause):
                    return
                yield event
    finally:
        search.work.spend(work.spent)
