"""The array types that every layer exchanges. All are C-contiguous."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

State: TypeAlias = NDArray[np.uint16]
"""The rank of the label in each cell. With two axes, one state a row."""

Permutation: TypeAlias = NDArray[np.uint16]
"""Maps a state to `new[i] = old[p[i]]`. With two axes, one permutation a row."""

Word: TypeAlias = NDArray[np.int32]
"""Indices of generators, applied left to right. A path is a word that solves a problem."""

Keys: TypeAlias = NDArray[np.uint64]
"""Packed states, one a row."""

Indices: TypeAlias = NDArray[np.int64]
