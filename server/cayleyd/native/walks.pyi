from typing import Any

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import State, Word
from cayleyd.native.moves import MoveSet

def draw_words(kinds: Word, barred: Word, first: int, count: int, length: int, seed: int) -> Word:
    """The words of `count` walks from the one numbered `first`, each of which has its own chance.

    After each move, none follows whose kind is that move's `barred`. Some move must be left.
    """

def trace(moves: MoveSet, start: State, words: Word) -> NDArray[np.unsignedinteger[Any]]:
    """For each word, `start` and the state after each move, in bytes if the labels allow."""
