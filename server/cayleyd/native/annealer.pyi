from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Word
from cayleyd.native.budget import Budget

class Annealer:
    """A cube's path as it anneals. Layer k is turned by move 2k, and turned back by 2k + 1.

    A *strand* is an orbit of 24 pieces. `start` and `goal` hold a row of labels for each, and
    `weights` the moves that a wrong piece is worth; the first `credit` moves of that are free.
    A row of `crossings` is a layer, a strand that it disturbs, and an index into `powers`, and
    the rows are sorted. Of the layers on an axis, only `slices` change. Those with one number
    in `families`, unless it is negative, keep the parity of all their turns.
    """

    def __init__(
        self,
        crossings: Indices,
        powers: NDArray[np.uint8],
        slices: Indices,
        families: Indices,
        start: NDArray[np.uint8],
        goal: NDArray[np.uint8],
        weights: NDArray[np.float64],
        credit: float,
        word: Word,
        seed: int,
    ) -> None: ...
    def run(self, weather: NamedTuple, work: int, budget: Budget) -> None:
        """Makes whole sweeps. What they do beyond `work` is taken from the next run."""
    @property
    def even(self) -> bool:
        """Whether every family has the parity that it began with."""
    def word(self) -> Word: ...
    def best_word(self) -> Word:
        """The even word with the least length and weight of wrong pieces so far."""
    @property
    def least(self) -> float:
        """That sum."""
