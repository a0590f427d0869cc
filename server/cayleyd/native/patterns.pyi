"""Placement `h * len(low) + l` has the neighbour `high[h, move] + low[l, move]`."""

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices
from cayleyd.native.budget import Budget

def measure(
    distances: NDArray[np.uint8],
    homes: Indices,
    high: NDArray[np.uint32],
    low: NDArray[np.uint32],
    budget: Budget,
) -> None:
    """Fills in each placement's distance from the homes, or 255 if it is at least that."""

def look_ahead(
    entries: NDArray[np.uint8],
    distances: NDArray[np.uint8],
    values: NDArray[np.uint8],
    high: NDArray[np.uint32],
    low: NDArray[np.uint32],
    budget: Budget,
) -> None:
    """Fills in, for each placement and move, the distance of that neighbour."""
