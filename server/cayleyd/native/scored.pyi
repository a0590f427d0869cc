from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Keys
from cayleyd.native.beam import Guide
from cayleyd.native.moves import MoveSet

ARRIVED: int
DROPPED: int
"""The scores of a child that ends the run, and of one that is not wanted. Others lie between."""

class Scored(Guide):
    """For one run. `judge` takes a layer, and gives its `MoveSet.children` with their scores."""

    def __init__(
        self, moves: MoveSet, judge: Callable[[Keys], tuple[Keys, NDArray[np.uint32]]]
    ) -> None: ...
    def row(self, key: NDArray[np.uint64]) -> NDArray[np.uint8]: ...
