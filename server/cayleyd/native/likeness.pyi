import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices
from cayleyd.native.budget import Budget

def most_alike(
    rows: NDArray[np.uint8],
    row_kinds: Indices,
    others: NDArray[np.uint8],
    kinds: Indices,
    budget: Budget,
) -> tuple[Indices, Indices]:
    """For each row, the most cells that it shares with another of its kind, and the first such.

    Both are -1 where no other is of its kind.
    """
