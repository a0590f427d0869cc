import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices

def fit(
    outsides: Indices, columns: Indices, blocks: Indices, half: int
) -> tuple[int, NDArray[np.int32]]:
    """The fewest flips and outside shifts that a pair's word adds to the `blocks` of others.

    Both `columns` and `blocks` have a column for each block. `outsides` has the shifts of the top
    and bottom row before each of the pair's blocks, and after its last. The result has a row for
    each of them: the block that it shares or goes before, whether it shares it, and how far both
    rows have turned by then.
    """
