"""Where a globe's rows and moves are."""

import numpy as np

from cayleyd.arrays import Indices, Word
from cayleyd.puzzles.puzzle import Puzzle


class Globe:
    """Pair `i` is row `i`, its top, and the row as far from the other pole, its bottom."""

    def __init__(self, puzzle: Puzzle) -> None:
        self.rows, self.half = puzzle.sizes[0] + 1, puzzle.sizes[1]
        self.pairs, self.width = self.rows // 2, 2 * self.half

    def rows_of(self, pair: int) -> list[int]:
        return [pair, self.rows - 1 - pair]

    def cells(self, pair: int) -> Indices:
        """One row for the top and one for the bottom."""
        return np.arange(self.rows * self.width).reshape(self.rows, -1)[self.rows_of(pair)]

    def signed(self, amounts: Indices) -> Indices:
        """The same shifts, each the shorter way round."""
        return (amounts + self.half - 1) % self.width - self.half + 1

    def shifts(self, rows: list[int], amounts: Indices) -> Word:
        """Moves that bring the cell at each row's amount to the front of that row."""
        amounts = self.signed(amounts)
        return np.repeat(2 * np.array(rows) + (amounts < 0), abs(amounts)).astype(np.int32)

    def flip(self, column: int) -> Word:
        return np.array([2 * (self.rows + column % self.width)], np.int32)

    def layers(self, pair: int) -> Word:
        """The pair's two forward shifts, and then every flip."""
        flips = self.rows + np.arange(self.width)
        return 2 * np.concatenate([self.rows_of(pair), flips]).astype(np.int32)
