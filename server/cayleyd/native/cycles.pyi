from cayleyd.arrays import Indices, Keys, State, Word
from cayleyd.native.budget import Budget
from cayleyd.native.moves import MoveSet

def cycle_sizes(
    moves: MoveSet, origin: State, words: Word, limit: int, budget: Budget
) -> tuple[Indices, Indices]:
    """The moves and the distinct states in each word's cycle, which is cut off at `limit` moves."""

def cycle_states(
    moves: MoveSet, origin: State, words: Word, counts: Indices, budget: Budget
) -> Keys:
    """The first `counts[i]` states on the cycle of `words[i]`, origin first, word after word."""
