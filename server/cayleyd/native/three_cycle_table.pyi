import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Word
from cayleyd.memory import Memory
from cayleyd.native.budget import Budget

class ThreeCycleTable:
    """Words for the 3-cycles of one kind of orbit. `three_cycle_table.pxd` gives the layout."""

    def __init__(self, moves: Indices, letters: Indices, following: Indices, memory: Memory): ...
    @property
    def nbytes(self) -> int: ...
    @property
    def lengths(self) -> NDArray[np.uint8]:
        """At `[a, b, c]`, the length of the word for that cycle, or 255 if there is none."""
    def conjugate(
        self, cycles: NDArray[np.uint8], sizes: Indices, setups: Indices, budget: Budget
    ) -> None:
        """Fills the table from each rotation of a seed: its three cells by twist, and its cost.

        `setups` has the cost of conjugating by each move.
        """
    def index(
        self,
        masks: NDArray[np.uint64],
        first_child: Indices,
        first_rewrite: Indices,
        rewrites: NDArray[np.void],
    ) -> None: ...
    def word(self, a: int, b: int, c: int) -> Word | None:
        """Local moves that carry the piece at a to b, b to c and c to a."""
