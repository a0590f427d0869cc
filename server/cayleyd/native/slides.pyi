import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices
from cayleyd.native.budget import Budget
from cayleyd.native.population import Chain

MOST_PAIRS: int

class Slides(Chain):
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
    def flips(self) -> tuple[Indices, Indices]:
        """Its flips, and each row's offset at its start, at each flip and at its end."""
