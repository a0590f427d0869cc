from cayleyd.arrays import Permutation
from cayleyd.native.budget import Budget

class BitsetBfs:
    """Counts the permutations of up to 16 cells that the generators reach, by distance."""

    def __init__(self, generators: Permutation, budget: Budget) -> None: ...
    @property
    def sizes(self) -> list[int]: ...
    @property
    def exhausted(self) -> bool: ...
    def grow(self, budget: Budget) -> None:
        """Counts the next layer. A census that was cut short cannot go on."""
