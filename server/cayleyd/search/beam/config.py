"""What a guide hands to the beam."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Word
from cayleyd.compute.beams import Beam, TableLayout
from cayleyd.native.beam import Guide
from cayleyd.schedule.task import Search


@dataclass(frozen=True)
class BeamConfig:
    """One way to run the beam on a problem."""

    guide: Guide
    start: NDArray[np.uint8]
    spell: Callable[[Beam], Word | None]
    """The path for a run that is over. If the run stalled, None, unless it can be finished."""
    patience: int
    """A run has stalled once its best score has stood for this cost."""
    state_work: float
    """The units that it takes to score a state's children, and to keep one."""
    bound: int = 0
    """A proved lower bound on the length of any path."""
    reach: int = 0
    """The cost that is still to pay when a run first arrives, as at the edge of a goal ball."""
    steps: int = 0
    """About how many a run takes, if that is known before the first."""
    thorough: bool = False
    """Whether the guide offers every move, so that a run that never fills its width is final."""
    paired: bool = True
    """Whether runs vary so much that, on the CPU, two of half the width do as well as one."""
    layout: TableLayout | None = None
    """The guide as any device can follow it. Without it, the run is on the CPU."""


Configs: TypeAlias = Callable[[Search], Iterator[BeamConfig]]
"""Yields a config for each run of the beam, without end, or nothing if the guide does not apply.

Those that differ, as by a symmetry or by the inverse state, make each restart a fresh try.
"""
