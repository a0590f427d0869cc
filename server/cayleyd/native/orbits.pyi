import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Word
from cayleyd.native.axes import Axes
from cayleyd.native.three_cycle_table import ThreeCycleTable

class Orbits:
    """The orbits of one problem. Each array has one padded row an orbit; see `orbits.pxd`.

    An orbit's labels count up from 0, and `have` holds each as often as `goal` does.
    """

    def __init__(
        self,
        axes: Axes,
        tables: list[ThreeCycleTable],
        local: NDArray[np.int16],
        spelled: Word,
        stickers: Indices,
        twists: Indices,
        have: NDArray[np.uint8],
        goal: NDArray[np.uint8],
    ) -> None: ...

def survey(
    sizes: Indices, twists: Indices, have: NDArray[np.uint8], want: NDArray[np.uint8]
) -> Indices:
    """Three rows: each orbit's wrong pieces, the 3-cycles it needs, and 1 if none will do."""
