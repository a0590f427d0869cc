from cayleyd.arrays import Indices, Keys, State, Word
from cayleyd.native.budget import Budget
from cayleyd.native.moves import MoveSet

class Cycles:
    """The cycles that repeated words trace from `origin`, each cut off at `limit` moves."""

    def __init__(self, moves: MoveSet, origin: State, limit: int, budget: Budget) -> None: ...
    def moves(self, words: Word) -> Indices: ...
    def sizes(self, words: Word) -> tuple[Indices, Indices]:
        """The moves and the distinct states in each."""

def cycle_states(
    moves: MoveSet, origin: State, words: Word, counts: Indices, budget: Budget
) -> Keys:
    """The first `counts[i]` states on the cycle of `words[i]`, origin first, word after word."""
