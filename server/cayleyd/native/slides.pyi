import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices
from cayleyd.native.budget import Budget

MOST_PAIRS: int

class Slides:
    """A word for some pairs of a globe's rows, which does nothing to the other rows.

    At first it only shifts every row by its amount in `endings`, which has one row a pair.
    `labels` and `wanted` are indexed by pair, row and column, both as they lie before those shifts.
    """

    def __init__(
        self,
        labels: NDArray[np.uint8],
        wanted: NDArray[np.uint8],
        endings: Indices,
        seed: int,
        budget: Budget,
    ) -> None: ...
    def anneal(self, work: float, heat: float, price: float, budget: Budget) -> float:
        """Sweeps along the word until `work` is done, and returns what it did."""
    def energy(self, price: float) -> float:
        """Its length, and `price` for each cell that it leaves wrong."""
    def imitate(self, other: Slides) -> None: ...
    def flips(self) -> tuple[Indices, Indices]:
        """Its flips, and each row's offset at its start, at each flip and at its end."""
