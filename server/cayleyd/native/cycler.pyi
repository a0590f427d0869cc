from collections.abc import Sequence

from cayleyd.arrays import Indices, Permutation, Word
from cayleyd.native.budget import Budget

class Cycler:
    """Set-ups for the conjugates of one 3-cycle. Any number of threads may sort at once."""

    def __init__(
        self,
        generators: Permutation,
        inverses: Word,
        cells: Sequence[int],
        forward: Word,
        backward: Word,
        budget: Budget,
    ) -> None:
        """`forward` carries the token in each of the three `cells` to the next, `backward` back."""
    @property
    def nbytes(self) -> int: ...
    def sort(self, homes: Indices, order: Indices, most_moves: int, budget: Budget) -> Word:
        """A word that takes each cell's token to its home, mending cells in the given order.

        `homes` must be a product of conjugates. A word of more than `most_moves` is unfinished.
        """
