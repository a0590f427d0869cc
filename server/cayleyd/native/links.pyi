from collections.abc import Sequence
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices
from cayleyd.native.beam import Guide

BROKEN: int
"""The score of a link that the goal lacks. No link may score more."""
MOST_COLUMNS: int

class Deed(IntEnum):
    SHIFT = 0
    FLIP = 1
    OPEN = 2
    EXTEND = 3

def meaning(action: int) -> tuple[Deed, int, int]:
    """What an action does, at which column, and by what amount it shifts."""

class Links(Guide):
    """Guides one pair of rows. A state has the labels of the top row and of the bottom one.

    `links[a, b]` is the score for label b following a, forward along the top row or backward along
    the bottom one. `sinking[a]`, from -1 to 1, is that for a lying in the bottom row instead of the
    top. With `flips`, single flips are played too, and `sinking` must be zero.
    """

    wildcards: int
    """A state arrives once it differs from one of the `goals` in at most so many cells."""

    def __init__(
        self, links: NDArray[np.uint8], sinking: Indices, goals: NDArray[np.uint8], flips: bool
    ) -> None: ...
    @property
    def least(self) -> int:
        """The score of a goal."""
    def measure(self, rows: NDArray[np.uint8]) -> int:
        """The score of a state, from scratch."""
    def row(self, rows: NDArray[np.uint8]) -> NDArray[np.uint8]: ...

class Flips(Guide):
    """Guides all pairs at once by single flips, and sees only their links. Nothing arrives."""

    def __init__(self, pairs: Sequence[Links]) -> None: ...
    def row(self, rows: NDArray[np.uint8]) -> NDArray[np.uint8]: ...
