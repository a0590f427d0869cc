"""Moves are numbered from 0 to 26, and a set of them is a bit for each."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices
from cayleyd.memory import Memory
from cayleyd.native.budget import Budget

CUBE: np.dtype[np.void]
"""A state, with the `length` moves of the `path` that led to it from the start of that `origin`."""
PAIRING_DEPTH: int

class Reduction:
    """Its tables are empty at first. Several threads may fill them, or search, at once."""

    def __init__(
        self,
        centres: Indices,
        wings: Indices,
        odd: Sequence[bool],
        follows: Sequence[int],
        allowed: Sequence[int],
        colours: Sequence[int],
        memory: Memory,
    ) -> None:
        """By move: the source of each centre and wing, whether it is odd on the corners, and the
        moves that may follow it, and then those that may come first. By phase: its moves, and then
        the 3x3x3's, and a bit for each of its colours."""
    @property
    def nbytes(self) -> int: ...
    def measure_centres(
        self, phase: int, masks: Sequence[int], budget: Budget
    ) -> NDArray[np.uint32]:
        """Enters the distances from those goals, and returns all the masks that reach them."""
    def spread_pairings(self, pairings: NDArray[np.uint8], depth: int) -> NDArray[np.uint8]:
        """Enters their new neighbours at that depth, and returns them unless it is the last."""
    def bounds(self, phase: int, cubes: NDArray[np.void]) -> Indices:
        """The least length of each one's path at the end of the phase."""
    def ends(
        self, phase: int, cubes: NDArray[np.void], length: int, wanted: int, budget: Budget
    ) -> tuple[NDArray[np.void], int]:
        """About so many ends of the phase at that length, which is within all their bounds, and the
        nodes that it took."""
