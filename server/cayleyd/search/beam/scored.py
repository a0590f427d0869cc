"""The beam, led by a scorer that the user brings."""

from collections.abc import Callable, Iterator
from typing import Annotated, TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Keys, State, Word
from cayleyd.compute.beams import Beam
from cayleyd.errors import OutOfMemory, PastLimit
from cayleyd.events import Bound, Solution
from cayleyd.native.budget import Budget
from cayleyd.native.layers import Layers
from cayleyd.native.scored import ARRIVED, DROPPED, Scored
from cayleyd.native.store import Store
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.task import Search, Steps
from cayleyd.search.beam.config import BeamConfig
from cayleyd.search.beam.runs import NAME, run, widening
from cayleyd.search.exact.goal_ball import GoalBall
from cayleyd.search.method import Options

Scorer: TypeAlias = Callable[[Problem, State, "ScoredOptions", Budget], NDArray[np.float32]]
"""Gives a number for each of some states of the problem. The lower, the nearer its goal."""

CHILD_WORK = 0.3e-6
"""With a cheap scorer."""
LEAST_REMEMBERED, REMEMBERED_LAYERS = 1 << 18, 4
"""The states that a run knows again are at least the more of these."""
CHILD_BYTES = 64
"""Beside its cells and its key."""


class ScoredOptions(Options, frozen=True):
    width: Annotated[
        int, msgspec.Meta(ge=0, le=2**31, description="one run this wide; 0 widens as time allows")
    ] = 0
    patience: Annotated[
        int,
        msgspec.Meta(ge=1, le=10**7, description="steps with no better score that end a run"),
    ] = 200
    ball: Annotated[
        int, msgspec.Meta(ge=0, le=2**31, description="the most states in the goal ball")
    ] = 1_000_000
    shorten: Annotated[bool, msgspec.Meta(description="whether paths are shortened")] = True
    batch: Annotated[
        int, msgspec.Meta(ge=1, description="the most states in one call of the scorer")
    ] = 65_536
    timeout: Annotated[
        float, msgspec.Meta(gt=0, description="the seconds for which the scorer may be silent")
    ] = 60.0


class _Judge:
    """Scores the children of one run's layers, but for those that it has met."""

    def __init__(
        self, search: Search, ball: Layers, scorer: Scorer, options: ScoredOptions
    ) -> None:
        self._search, self._ball, self._scorer, self._options = search, ball, scorer, options
        self._moves = search.problem.puzzle.compiled(search.problem.labels)
        self._labels = np.empty(search.problem.labels, np.uint16)
        self._labels[search.problem.canonical.goal] = search.problem.goal
        self._renamed = not np.array_equal(search.problem.canonical.goal, search.problem.goal)
        self._lease = search.budget.memory.lease()
        self._kept = [self._store(), self._store()]
        self.rest: Word = np.empty(0, np.int32)
        """The moves from the state that arrived."""

    def __call__(self, layer: Keys) -> tuple[Keys, NDArray[np.uint32]]:
        moves = self._moves
        self._lease.resize(
            len(layer) * moves.count * (CHILD_BYTES + 4 * moves.cells + 24 * moves.words)
        )
        children = moves.children(layer)
        scores, new = np.full(len(children), DROPPED, np.uint32), self._new(layer, children)
        keys = children[new]
        if (nearest := self.arrival(keys, states := moves.unpack(keys))) is not None:
            scores[new[nearest]] = ARRIVED
        elif len(new):
            search, states = self._search, self._labels[states] if self._renamed else states
            scores[new] = _in_order(
                self._scorer(search.problem, states, self._options, search.budget)
            )
        return children, scores

    def arrival(self, keys: Keys, states: State) -> int | None:
        """Which of them is nearest to the goal, if the way from any is known."""
        problem, ball = self._search.problem.canonical, self._ball
        if problem.wildcards:
            near = np.count_nonzero(states != problem.goal, axis=1) <= problem.wildcards
            if near.any():
                return int(near.argmax())
        numbers = ball.store.find(keys, self._search.budget).view(np.uint64)
        if numbers.min(initial=len(ball)) == len(ball):
            return None
        self.rest = ball.trace(int(numbers.min()))
        return int(numbers.argmin())

    def _new(self, layer: Keys, children: Keys) -> Indices:
        budget = self._search.budget
        if len(self._kept[0]) > max(LEAST_REMEMBERED, REMEMBERED_LAYERS * len(layer)):
            self._kept = [self._store(), self._kept[0]]
        self._kept[0].add(layer, budget)
        new = self._store().add(children, budget)
        for store in self._kept:
            new = new[store.find(children[new], budget) < 0]
        return new

    def _store(self) -> Store:
        return Store(self._moves.words, self._search.budget.memory)


def _in_order(scores: NDArray[np.float32]) -> NDArray[np.uint32]:
    """Whole numbers that compare as these do. None is `ARRIVED` or `DROPPED`, as none is NaN."""
    bits = scores.view(np.int32)
    return (bits ^ (bits >> 31 | np.int32(-(2**31)))).view(np.uint32)


def steps(search: Search, scorer: Scorer, options: ScoredOptions) -> Steps:
    problem = search.problem.canonical
    ball = GoalBall(Problem(problem.puzzle, problem.start, problem.goal), search).of(options.ball)
    moves = problem.puzzle.compiled(problem.labels)
    start = moves.pack(problem.start[None])

    def config() -> BeamConfig:
        guide = Scored(moves, judge := _Judge(search, ball, scorer, options))

        def spell(beam: Beam) -> Word | None:
            return None if beam.remaining else np.concatenate([beam.actions(), judge.rest])

        row, work = guide.row(start[0]), CHILD_WORK * moves.count
        return BeamConfig(guide, row, spell, options.patience, work, thorough=True, paired=False)

    def configs() -> Iterator[BeamConfig]:
        while True:
            yield config()

    first = _Judge(search, ball, scorer, options)
    if first.arrival(start, problem.start[None]) is not None:
        yield Solution(first.rest, NAME)
        yield Bound(0 if problem.wildcards > 1 else len(first.rest))
    elif not options.width:
        yield from widening(search, configs())
    else:
        try:
            yield from run(search, config(), options.width, exact=True)
        except OutOfMemory as limit:
            raise PastLimit(f"a width of {options.width:,} cannot be had: {limit}") from None
