from cayleyd.arrays import Word
from cayleyd.native.budget import Budget
from cayleyd.native.layers import Target
from cayleyd.native.moves import MoveSet
from cayleyd.native.store import Store

def shortest_within(moves: MoveSet, store: Store, goal: Target, budget: Budget) -> Word:
    """The shortest path from the store's first state to `goal` that visits only stored states."""
