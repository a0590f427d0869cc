from cayleyd.arrays import State, Word
from cayleyd.native.budget import Budget
from cayleyd.native.moves import MoveSet
from cayleyd.native.store import Store

class SparseTree:
    def __init__(self, moves: MoveSet, root: State, seed: int, budget: Budget) -> None: ...
    @property
    def states(self) -> Store:
        """Numbered level by level, from the root."""
    def grow(self, levels: int, hubs: int, randoms: int) -> None:
        """Each level keeps the `hubs` children with most unseen neighbours and `randoms` others."""
    def word_to(self, number: int) -> Word: ...
