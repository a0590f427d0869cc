from collections.abc import Iterable

from cayleyd.arrays import Indices, State, Word
from cayleyd.native.budget import Budget
from cayleyd.native.turns import TurnSet

class SparseWords:
    def __init__(self, turns: TurnSet, words: Iterable[Word], piece_of: Indices, budget: Budget):
        """With the inverses and rotations of the words. A piece is named by one of its cells."""
    def insert(
        self,
        start: State,
        goal: State,
        word: Word,
        dearest: float,
        work: float,
        seed: int,
        budget: Budget,
    ) -> tuple[Word | None, float]:
        """The word with the insertion that solves pieces most cheaply, and the work that it took.

        None if all that `work` pays for cost at least `dearest` for each piece.
        """
