from collections.abc import Sequence

from cayleyd.arrays import Indices, Permutation, Word
from cayleyd.native.budget import Budget

class Conjugator:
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
    def sort(
        self, start: Indices, wanted: Indices, order: Indices, most_moves: int, budget: Budget
    ) -> tuple[Word, Indices]:
        """A word that gives cells their wanted labels, in about this order, and the labels then.

        It stops when no 3-cycle gains a cell, as when two are left, or just after `most_moves`.
        """
