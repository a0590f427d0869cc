from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices
from cayleyd.native.beam import Guide

class Deed(IntEnum):
    SHIFT = 0
    FLIP = 1
    OPEN = 2
    EXTEND = 3

def meaning(action: int) -> tuple[Deed, int, int]:
    """What an action does, at which column, and by what amount it shifts."""

class Links(Guide):
    """Guides one pair of rows, each a ring of labels: the top forward and the bottom backward.

    `links[a, b]` is the score for label b following a, and `sinking[a]` that for a lying in the
    bottom row instead of the top. A state arrives once it differs from one of the `goals` in at
    most `wildcards` cells. A block shifts by at most `longest` in one action. With `flips`, single
    flips are played too, and `sinking` must be zero.
    """

    def __init__(
        self,
        links: NDArray[np.uint8],
        sinking: Indices,
        goals: NDArray[np.uint8],
        wildcards: int,
        longest: int,
        flips: bool,
    ) -> None: ...
    def row(self, rings: NDArray[np.uint8]) -> NDArray[np.uint8]: ...
