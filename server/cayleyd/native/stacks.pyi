from cayleyd.arrays import State, Word
from cayleyd.native.budget import Budget

class Stack:
    """Pancakes to be put in the goal's order. The two must hold the same labels."""

    def __init__(self, start: State, goal: State) -> None: ...
    def burn(self, tops: State, wanted: State) -> None:
        """Gives the pancakes two sides: the one that each shows, and that its place wants."""
    def sort_by_prefixes(self, budget: Budget) -> Word:
        """In the moves of `pancake_n`, or of `burnt_pancake_n`."""
    def sort_by_reversals(self, budget: Budget) -> Word:
        """In the moves of `reversals_n`. The stack must not be burnt."""
