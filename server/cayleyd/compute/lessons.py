"""What a device needs to know to fit weights to walks. All give the same outcome, bit for bit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Permutation
from cayleyd.native.budget import Budget
from cayleyd.native.fitting import BLOCK_STATES, NAT, PULL_STEP, PULLS, Fitting, Walks

Fixed: TypeAlias = NDArray[np.int32]
"""Weights in which `NAT` stands for one nat. Sums of integers do not depend on their order."""

Learner: TypeAlias = Callable[[Fixed, Fixed, Sequence[int], Budget], Fixed]
"""Takes weights, pulls and seeds. Gives a copy of the weights a lesson by each seed, and returns
the sum of their changes."""


class WalkRules(NamedTuple):
    """The arguments of `Walks`."""

    steps: Permutation
    odds: NDArray[np.uint32]
    pool: Permutation


class WeightView(NamedTuple):
    """The arguments of `Fitting.add_view`."""

    first: int
    tokens: Sequence[int]
    radices: Sequence[int]
    digits: NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class Lessons:
    """Each has `blocks` blocks of walks, and takes `states` states of a walk after `skipped`."""

    rules: WalkRules
    views: Sequence[WeightView]
    weights: int
    skipped: int
    states: int
    blocks: int

    @property
    def walks(self) -> int:
        """Of a block."""
        return BLOCK_STATES // self.states

    @cached_property
    def fitting(self) -> Fitting:
        fitting = Fitting(self.rules.steps.shape[1])
        for view in self.views:
            fitting.add_view(*view)
        return fitting


def pulls(rate: float) -> Fixed:
    """The slope of the logistic loss, for each rise of the value along a step."""
    rises = (np.arange(PULLS) - PULLS // 2 + 0.5) * PULL_STEP / NAT
    return np.array(np.rint(rate * NAT / (1 + np.exp(rises))), np.int32)


class CpuLearner:
    def __init__(self, lessons: Lessons) -> None:
        self._lessons, self._walks = lessons, Walks(*lessons.rules)

    def __call__(self, weights: Fixed, pulls: Fixed, seeds: Sequence[int], budget: Budget) -> Fixed:
        lessons, copies = self._lessons, budget.memory.zeros((len(seeds), len(weights)), np.int32)
        fitting, shape = lessons.fitting, (lessons.skipped, lessons.states, lessons.blocks)

        def learn(copy: int) -> None:
            if not budget.expired:
                copies[copy] = weights
                fitting.rise(copies[copy], self._walks, *shape, pulls, seeds[copy])
                copies[copy] -= weights

        budget.call_each(learn, len(seeds))
        budget.check()
        return np.asarray(copies.sum(axis=0, dtype=np.int32))
