"""Fits a network: first to random walks from its target, and then to the states of its own beams.

Walks never meet the states that only look near, and a beam is drawn to just those. So narrow beams
are run, and each state is valued by how well its descendants did against those of its layer.

Work goes in rounds. In each, several copies of the weights learn apart, and their mean change is
taken with momentum, which makes up for the averaging. The number of copies follows from the work,
so the outcome is the same on any number of threads, and on a card.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices
from cayleyd.compute import Compute
from cayleyd.compute.lessons import Learner, Lessons, WeightView, pulls
from cayleyd.errors import DeviceError, OutOfMemory, PastLimit
from cayleyd.native.beam import Beam
from cayleyd.native.budget import Budget
from cayleyd.native.fitting import BLOCK_STATES, NAT, back_up
from cayleyd.native.phases import PhaseGuide
from cayleyd.schedule.pool import parallel_map
from cayleyd.search.beam.runs import ENDLESS
from cayleyd.tables.fitted.network import Layout, Network, guide, quantised
from cayleyd.tables.patterns.catalogue import CPU

Weights: TypeAlias = NDArray[np.float32]
Lesson: TypeAlias = Callable[[Weights, float, Sequence[int], Budget], Weights]
"""Takes the weights, the part of its rounds that is left, and a seed for each copy. Returns rows
that add up to the copies' changes."""

MOST_COPIES = 1 << 10
SAMPLE_WORK, VIEW_WORK = 40e-9, 2.5e-9
ROUNDS_A_COPY = 16
"""Momentum takes a round for each copy to build up, which must be a small part of all."""
MERGED = 1 << 17
"""The weights that one thread averages at a time."""
USUAL_VIEWS = 90
"""For which the rates are given."""

WALK_BLOCKS, WALK_RATE = 1024, 0.007
NEAREST, FARTHEST = 0.15, 0.85
"""Of the phase's depth, the steps of a walk that are learnt from. Farther states look random."""
LAST_NEAREST, BALL_STEPS = 0.35, 7
"""The last phase leaves out more, up to about the edge of a goal ball."""
WALK_SHARE = 0.25
"""Of the work, if the rest goes into beams."""

BEAMS, WIDTH, BEAM_RATE = 8, BLOCK_STATES, 1e-3
LONGEST = 2.4
"""Times the phase's depth, where a beam is cut off."""
DECAY = 0.7
"""Trades how far ahead a state is judged against the noise of that."""
COOLING = 8
"""Times the values that walks gave. A beam keeps only the best, so sums must be close to maxima."""
FIRST_LAYER, LEAST_LAYER = 3, 8


class _Round(NamedTuple):
    by_beams: bool
    copies: int
    number: int
    of: int


class Training:
    """It goes on where it was after `OutOfTime`, and its outcome depends only on its arguments."""

    def __init__(self, layout: Layout, work: float, by_beams: bool, budget: Budget) -> None:
        self.layout, self._phase = layout, layout.phase
        self._weights, self._velocity = budget.memory.zeros((2, sum(layout.sizes)), np.float32)
        self._lessons = _lessons(layout)
        self._network: Network | None = None
        self._scale = USUAL_VIEWS / len(layout.views)
        self._length = max(FIRST_LAYER + 2, round(LONGEST * self._phase.depth))
        a_sample = SAMPLE_WORK + VIEW_WORK * len(layout.views)
        a_beam = WIDTH * self._length * (a_sample + layout.state_work)
        walking = work * (WALK_SHARE if by_beams else 1)
        self._waiting = [
            *_rounds(False, walking / (WALK_BLOCKS * BLOCK_STATES * a_sample)),
            *_rounds(True, (work - walking) / (BEAMS * a_beam)),
        ][::-1]

    def finish(self, budget: Budget, compute: Compute = CPU) -> list[NDArray[np.uint8]]:
        learners: dict[str, Learner] = {}
        while self._waiting:
            self._play(self._waiting[-1], partial(self._walks, compute, learners), budget)
            self._waiting.pop()
        return quantised(self._weights, self.layout)[0]

    def _play(self, current: _Round, walks: Lesson, budget: Budget) -> None:
        """Nothing changes until all that can run out of time is done."""
        cooled = current.by_beams and not current.number
        weights = COOLING * self._weights if cooled else self._weights
        seeds = [len(self._waiting) * MOST_COPIES + copy for copy in range(current.copies)]
        lesson = self._beams if current.by_beams else walks
        changes = lesson(weights, 1 - current.number / current.of, seeds, budget)
        momentum = 1 - 1 / current.copies if current.number else 0

        def merge(part: slice) -> None:
            self._velocity[part] *= momentum
            self._velocity[part] += changes[:, part].sum(axis=0) / current.copies
            np.add(weights[part], self._velocity[part], out=self._weights[part])

        parts = [slice(at, at + MERGED) for at in range(0, len(weights), MERGED)]
        parallel_map(merge, parts, budget)

    def _walks(
        self,
        compute: Compute,
        learners: dict[str, Learner],
        weights: Weights,
        left: float,
        seeds: Sequence[int],
        budget: Budget,
    ) -> Weights:
        """Where a card fails, the CPU gives the same."""
        lessons, began = self._lessons, budget.elapsed
        kind, size = (Lessons, lessons.weights, len(seeds)), len(self._waiting) * len(seeds)
        device, record = compute.assign(kind, size, budget)
        fixed, rate = (weights * NAT).astype(np.int32), WALK_RATE * math.sqrt(self._scale) * left
        asked = fixed, pulls(rate), seeds, budget
        try:
            learners[device.name] = learners.get(device.name) or device.learner(lessons, budget)
            changes = learners[device.name](*asked)
        except (DeviceError, OutOfMemory, PastLimit):
            learners[device.name] = CPU.learner(lessons, budget)
            changes = learners[device.name](*asked)
        record(len(seeds), budget.elapsed - began)
        return np.divide(changes[None], NAT, dtype=np.float32)

    def _beams(
        self, weights: Weights, left: float, seeds: Sequence[int], budget: Budget
    ) -> Weights:
        tables, nat = quantised(weights, self.layout)
        self._network = (self._network or Network(self.layout, budget)).fill(tables, budget)
        led, alone = guide([self._network]), budget.share(math.inf, threads=1)
        rate = BEAM_RATE * self._scale * min(1, 2 * left)
        copies = budget.memory.zeros((len(seeds), len(weights)), np.float32)

        def learn(copy: int) -> None:
            budget.check()
            copies[copy] = weights
            self._follow(led, nat, rate, alone, copies[copy], seeds[copy])
            copies[copy] -= weights

        parallel_map(learn, range(len(seeds)), budget)
        return copies

    def _follow(
        self, led: PhaseGuide, nat: float, rate: float, budget: Budget, weights: Weights, seed: int
    ) -> None:
        for start in led.rows(self._phase.scrambles.ends(BEAMS, 0, seed)):
            beam = Beam(led, start, WIDTH, 0, budget)
            beam.advance(ENDLESS, self._length, self._length, budget)
            rows, targets, layers = back_up(led, start, beam.tree(), nat, DECAY, budget)
            runs = np.random.default_rng(seed).permutation(_runs(layers))
            self._lessons.fitting.follow(weights, rows, targets, runs, rate)


def _lessons(layout: Layout) -> Lessons:
    phase, depth = layout.phase, layout.phase.depth
    nearest = NEAREST * depth if phase.target.moves else min(BALL_STEPS, LAST_NEAREST * depth)
    states = min(BLOCK_STATES, math.ceil(FARTHEST * depth) - int(nearest) + 1)
    views = [WeightView(layout.firsts[it.table], *it[1:4]) for it in layout.views]
    return Lessons(
        phase.rules(phase.target), views, sum(layout.sizes), int(nearest), states, WALK_BLOCKS
    )


def _rounds(by_beams: bool, lessons: float) -> Iterator[_Round]:
    copies = 2 * max(1, round(math.sqrt(lessons / ROUNDS_A_COPY) / 2))
    count = math.ceil(lessons / copies)
    return (_Round(by_beams, copies, number, count) for number in range(count))


def _runs(layers: Indices) -> Indices:
    """The first row and the end of each layer that has descendants, cut to a block."""
    firsts, ends = layers[FIRST_LAYER:-2], layers[FIRST_LAYER + 1 : -1]
    runs = np.stack([firsts, np.minimum(ends, firsts + BLOCK_STATES)], axis=1)
    return np.asarray(runs[ends - firsts >= LEAST_LAYER])
