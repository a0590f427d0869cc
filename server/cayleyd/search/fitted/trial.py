"""Trials: how long a guide's paths are, for the same random states and the same work."""

import math
from collections.abc import Callable
from functools import partial

from cayleyd.arrays import State
from cayleyd.native.beam import Beam
from cayleyd.native.budget import Budget
from cayleyd.schedule.pool import parallel_map
from cayleyd.search.beam.config import BeamConfig
from cayleyd.search.beam.runs import ENDLESS

Configure = Callable[[State], BeamConfig]

USUAL, LONGEST = 1.4, 3.0
"""Times the puzzle's depth: the steps that a run is expected to take, and where it is given up."""


class Trial:
    """It goes on where it was after `OutOfTime`."""

    def __init__(self, states: State, depth: float, work: float) -> None:
        self._states, self._depth, self._work = states, depth, work
        self._lengths: dict[int, int] = {}

    def finish(self, configure: Configure, budget: Budget) -> float:
        """The mean length, in which a run that was given up counts as the longest."""
        waiting = [it for it in range(len(self._states)) if it not in self._lengths]
        parallel_map(partial(self._run, configure, budget), waiting, budget)
        return sum(self._lengths.values()) / len(self._states)

    def _run(self, configure: Configure, budget: Budget, number: int) -> None:
        config, longest = configure(self._states[number]), math.ceil(LONGEST * self._depth)
        steps = max(1, USUAL * self._depth - config.reach)
        width = self._work / len(self._states) / steps / config.state_work
        beam = Beam(config.guide, config.start, max(1, int(width)), number, budget)
        beam.advance(ENDLESS, longest, config.patience, budget)
        path = config.spell(beam)
        self._lengths[number] = longest if path is None else min(longest, len(path))
