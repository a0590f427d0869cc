from collections.abc import Sequence

from cayleyd.arrays import Indices, Word
from cayleyd.native.budget import Budget
from cayleyd.puzzles.metric import Metric

class Axes:
    """Cancellation among moves that commute with those of their own axis."""

    def __init__(self, axes: Word, orders: Word, inverses: Word, metric: Metric | None = None): ...
    def cost(self, word: Word) -> int:
        """Of a tidy word, in the metric."""
    def canonical_moves(self, moves: Word) -> Word:
        """How tidy words spell each move: one that undoes itself may have two names."""
    def tidy(self, word: Word) -> Word:
        """The word with all cancelled that can be. The kernels take and give tidy words."""
    def savings(self, words: Sequence[Word], budget: Budget) -> Indices:
        """At `[i, j]`, how many moves cancel when tidy word `j` follows tidy word `i`."""
