import numpy as np
from numpy.typing import NDArray

from cayleyd.native.beam import Guide
from cayleyd.native.budget import Budget

def anneal_signs(
    start: NDArray[np.int16], sweeps: int, seed: int, budget: Budget
) -> tuple[NDArray[np.int16], int]:
    """The row under the signs with most cycles that were seen, and how many cycles those are."""

class Reversals(Guide):
    """Guides a signed row of `n` tokens, as `breakpoints.pyx` lays it out, padded with zeros.

    Action `start * (n + 1) + stop` reverses the tokens `start:stop`, counted from 0.
    """

    def __init__(self, n: int) -> None: ...

class Signs:
    """Exhaustive search of the signs of a plain row."""

    def __init__(self, row: NDArray[np.int16]) -> None: ...
    def ceiling(self) -> int:
        """No signs give more cycles than this."""
    @property
    def allowance(self) -> int:
        """What the last search left of it."""
    @property
    def paused(self) -> bool:
        """Whether that was cut short. The next for as many cycles goes on where it stopped."""
    def reaching(self, cycles: int, allowance: int, budget: Budget) -> NDArray[np.int16] | None:
        """The row under signs that give at least `cycles`, or None if so many nodes show none."""
