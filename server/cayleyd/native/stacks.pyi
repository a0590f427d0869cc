import numpy as np
from numpy.typing import NDArray

from cayleyd.native.budget import Budget

class Stack:
    """The tokens 1 to n in any order, negative where a burnt pancake lies upside down."""

    def __init__(self, tokens: NDArray[np.int32], burnt: bool) -> None: ...
    def sort_by_prefixes(self, budget: Budget) -> NDArray[np.int32]:
        """How many pancakes each flip turns over."""
    def sort_by_reversals(self, budget: Budget) -> NDArray[np.int32]:
        """The first and last cell of each reversal, as a row. The stack must not be burnt."""
