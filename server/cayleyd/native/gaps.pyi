import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Word
from cayleyd.native.beam import Guide
from cayleyd.native.budget import Budget

class Flips(Guide):
    """Guides `n` pancakes. `cext/families/gaps.pyx` says what stacks and actions are."""

    def __init__(self, n: int, burnt: bool) -> None: ...
    def row(self, stack: NDArray[np.int16], longest: int) -> NDArray[np.uint8]:
        """The start of a run that keeps only stacks whose gaps allow a path within `longest`."""

class Descent:
    """Depth-first search that leaves a stack once its gaps outnumber the flips left."""

    def __init__(self, stack: NDArray[np.int16], burnt: bool) -> None: ...
    @property
    def gaps(self) -> int: ...
    @property
    def allowance(self) -> int:
        """What the last call of `within` left of it."""
    def within(self, length: int, allowance: int, budget: Budget) -> bool | None:
        """Whether `length` flips can sort the stack. None if `allowance` stacks did not tell.

        The next call with that length then goes on where this one stopped.
        """
    def flips(self) -> Word:
        """Those that the last call of `within` found."""
