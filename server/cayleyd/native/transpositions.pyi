import numpy as np
from numpy.typing import ArrayLike, NDArray

from cayleyd.arrays import Indices, Word
from cayleyd.native.beam import Guide

class Transpositions(Guide):
    """For rows of `n` tokens. `seed` breaks ties."""

    def __init__(self, n: int, seed: int) -> None: ...
    def row(self, tokens: ArrayLike) -> NDArray[np.uint8]:
        """For the numbers from 1 to n in some order."""
    def bound(self, row: NDArray[np.uint8]) -> int:
        """No path is shorter."""
    def subsets(self, actions: Word) -> Indices:
        """The three cuts of each."""
