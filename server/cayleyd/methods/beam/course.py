"""What a guide hands to the beam."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Word
from cayleyd.compute.beams import Beam, Terrain
from cayleyd.methods.method import Search
from cayleyd.native.beam import Guide


@dataclass(frozen=True)
class Course:
    """One way to run the beam on a problem."""

    guide: Guide
    start: NDArray[np.uint8]
    spell: Callable[[Beam], Word | None]
    """The path for a run that is over. If the run stalled, None, unless it can be finished."""
    patience: int
    """A run has stalled once its best score has stood for this cost."""
    bound: int = 0
    """A proved lower bound on the length of any path."""
    reach: int = 0
    """The cost that is still to pay when a run first arrives, as at the edge of a goal ball."""
    thorough: bool = False
    """Whether the guide offers every move, so that a run that never fills its width is final."""
    terrain: Terrain | None = None
    """The guide as any device can follow it. Without it, the run is on the CPU."""


Courses: TypeAlias = Callable[[Search], Iterator[Course]]
"""Yields a course for each run of the beam, without end, or nothing if the guide does not apply.

Courses that differ, as by a symmetry or by the inverse state, make each restart a fresh try.
"""
