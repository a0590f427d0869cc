from typing import Any

from numpy.typing import NDArray

from cayleyd.arrays import Permutation, Word
from cayleyd.memory import Memory
from cayleyd.native.budget import Budget
from cayleyd.native.straight_line import StraightLinePrograms

class ShortChain:
    """One thread at a time may improve it. When none does, any number may solve."""

    def __init__(self, programs: StraightLinePrograms, memory: Memory) -> None: ...
    @property
    def nbytes(self) -> int: ...
    @property
    def orbit_sizes(self) -> list[int]:
        """The chain is complete when their product is the order of the group."""
    @property
    def mean_cost(self) -> float:
        """Of a uniformly random element's word, in moves."""
    def export(self) -> tuple[NDArray[Any], ...]:
        """Each entry's place and program, its cost and its cells; the programs; their factors."""
    def restore(self, *exported: NDArray[Any]) -> None:
        """Makes a new chain solve as the exported one does. It must not be improved."""
    def improve(self, trials: int, complete: bool, budget: Budget) -> None:
        """Sifts random elements. If the chain is `complete`, those too dear to help stop early."""
    def solve(
        self, homes: Permutation, openings: int, seed: int, most_moves: float
    ) -> tuple[float, Word]:
        """The cost and the letters of the cheapest word that takes each token to its home.

        It is tried with no opening and after each of some random ones. The cost is infinite if
        the chain lacks the element. The letters are left out if it is above `most_moves`.
        """
