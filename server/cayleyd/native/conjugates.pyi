import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Permutation, State, Word
from cayleyd.memory import Memory
from cayleyd.native.budget import Budget
from cayleyd.native.moves import MoveSet
from cayleyd.native.store import Store

class Shape:
    """The 3-cycles (`size` 3) or the double swaps (`size` 4) of one orbit's pieces.

    One orbit of cells stands for the pieces. `leads` gives each of its cells the least one of the
    same piece, and other cells -1. `mates` lists each cell's whole piece as seen from it.
    """

    def __init__(self, size: int, leads: NDArray[np.int32], mates: NDArray[np.uint16]) -> None: ...
    @property
    def size(self) -> int: ...
    def recognise(self, moves: MoveSet, words: Word, budget: Budget) -> NDArray[np.uint64]:
        """For each row of `words`, its key if it has this shape and moves nothing else, or 0."""

class Conjugates:
    """Entries of one shape, numbered by rising length. `inverses` undo `moves`, row for row."""

    def __init__(
        self, shape: Shape, moves: Permutation, inverses: Word, memory: Memory
    ) -> None: ...
    def __len__(self) -> int: ...
    @property
    def shape(self) -> Shape: ...
    @property
    def store(self) -> Store: ...
    @property
    def sizes(self) -> list[int]:
        """How many entries there are of each length, from 0."""
    def extend(self, seeds: NDArray[np.uint64], most: int, budget: Budget) -> None:
        """Adds the next length: these seeds, then conjugates up to about `most` in all."""
    def length(self, number: int) -> int: ...
    def trace(self, number: int) -> tuple[list[int], int]:
        """An entry's set-up, and the key of the seed that follows it."""
    def best(self, length: int, state: State, goal: State, budget: Budget) -> tuple[int, int]:
        """The first entry of this length that gains most pieces, and its gain."""
    def touching(
        self, marked: NDArray[np.uint8], least: int, most: int, budget: Budget
    ) -> list[int]:
        """The first `most` entries that move at least `least` marked pieces."""
