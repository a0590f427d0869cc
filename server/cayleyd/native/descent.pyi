import numpy as np
from numpy.typing import NDArray

from cayleyd.native.budget import Budget

def descend(
    owed: NDArray[np.int32], width: int, most_moves: int, budget: Budget
) -> NDArray[np.int32]:
    """The places of flips that lower, in place, how far each cell's token has still to go.

    The window starts at cell 0. It stops when no flip helps, or just after `most_moves`.
    """
