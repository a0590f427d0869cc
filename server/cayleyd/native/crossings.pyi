import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices

class Geometry:
    """How a cube's layers turn its orbits, those of the core among them.

    `acting[layer, orbit]` is a row of `permutations`, each of 32 cells and made of 4-cycles. The
    first row moves nothing. Layers at one depth must cross the same orbits, in as many cycles.
    """

    def __init__(self, acting: Indices, permutations: NDArray[np.uint8]) -> None: ...
