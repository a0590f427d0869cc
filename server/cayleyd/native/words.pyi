import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Keys, Permutation, State, Word
from cayleyd.native.budget import Budget
from cayleyd.native.layers import Near
from cayleyd.native.moves import MoveSet

def orders(permutations: Permutation) -> Indices:
    """The order of each row, capped at 2**40."""

def gather_powers(
    generators: Permutation, bases: Word, powers: Indices, orders: Indices, word: Word
) -> tuple[Indices, Indices]:
    """The word as bases and their powers, joined wherever only commuting moves part them.

    Move `m` is generator `bases[m]` to the power `powers[m]`.
    """

def walk(moves: MoveSet, start: State, word: Word) -> Keys:
    """The start, and the state after each move."""

def fingerprints(moves: MoveSet, start: State, word: Word, goal: Near, budget: Budget) -> Keys:
    """A hash of each state of the walk, up to the first that is a goal."""

def skip_loops(visits: Indices) -> NDArray[np.bool_]:
    """Which steps of a walk remain when it leaves each state by its last visit."""
