from cayleyd.arrays import Indices, Permutation
from cayleyd.native.budget import Budget

class TurnSet:
    """Layers with all their powers. In words, move 2k turns layer k, and 2k + 1 turns it back."""

    def __init__(self, sources: Permutation, orders: Indices, costs: Indices, budget: Budget):
        """One row a layer. That of `costs` has the moves that each amount takes."""
