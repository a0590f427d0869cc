from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Word
from cayleyd.native.budget import Budget
from cayleyd.native.crossings import Geometry

class Annealer:
    """A cube's path as it anneals. Layer k is turned by move 2k, and turned back by 2k + 1.

    `start` and `goal` hold a row of 24 labels for each orbit, and `prices` the moves that a wrong
    piece is worth; the first `credit` moves of that are free. Changes are judged by `weights` in
    their place. Of the layers on an axis, `cores` turn the core. Those with one number in
    `families`, unless it is negative, keep the parity of all their turns. `costs` is by layer, side
    and turns: with `blocks` those against the layer before and the one after, and without them the
    layer's own, and zeros.
    """

    def __init__(
        self,
        geometry: Geometry,
        cores: list[int],
        families: Indices,
        start: NDArray[np.uint8],
        goal: NDArray[np.uint8],
        prices: NDArray[np.float64],
        weights: NDArray[np.float64],
        credit: float,
        word: Word,
        keep: int,
        costs: NDArray[np.float64],
        blocks: bool,
        seed: int,
    ) -> None: ...
    def run(self, parameters: NamedTuple, work: float, budget: Budget) -> float:
        """Sweeps there and back until that much work is done, and returns how much was."""
    @property
    def even(self) -> bool:
        """Whether every family has the parity that it began with."""
    @property
    def length(self) -> float: ...
    def best_words(self) -> list[Word]:
        """Up to `keep` even words, by their length plus the price of their wrong pieces."""
    @property
    def least(self) -> float:
        """That sum, for the first of them."""
    @property
    def best_length(self) -> float: ...
