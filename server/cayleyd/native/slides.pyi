import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices
from cayleyd.native.budget import Budget

MOST_PAIRS: int

class Slides:
    """`count` words for some pairs of a globe's rows. Each does nothing to the other rows.

    At first each word only shifts every row by its amount in `endings`, which has one row a pair.
    `labels` and `wanted` are indexed by pair, row and column, both as they lie before those shifts.
    """

    def __init__(
        self,
        labels: NDArray[np.uint8],
        wanted: NDArray[np.uint8],
        endings: Indices,
        count: int,
        seed: int,
        budget: Budget,
    ) -> None: ...
    def anneal(self, work: int, heat: float, price: float, budget: Budget) -> None:
        """Spends about `work` nanoseconds, counted and not timed, on each word's energy."""
    def energies(self, price: float) -> NDArray[np.float64]:
        """Each word's length, and `price` for each cell that it leaves wrong."""
    def replace(self, losers: Indices, winners: Indices) -> None:
        """Makes each loser a copy of its winner."""
    def flips(self, index: int) -> tuple[Indices, Indices]:
        """A word's flips, and each row's offset at its start, at each flip and at its end."""
