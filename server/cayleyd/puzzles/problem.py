"""A problem: a puzzle, where it starts and where it should end."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cayleyd.arrays import State, Word
from cayleyd.puzzles.puzzle import Puzzle


@dataclass(frozen=True, eq=False)
class Problem:
    """`start` and `goal` hold the same labels, each as its rank from 0 in natural order."""

    puzzle: Puzzle
    start: State
    goal: State
    wildcards: int = 0

    @cached_property
    def labels(self) -> int:
        """How many different labels there are."""
        return int(self.goal.max()) + 1

    @property
    def distinct(self) -> bool:
        return self.labels == self.puzzle.cells

    def wrong_cells(self, word: Word) -> int:
        """How many cells differ from the goal once `word` is played from the start."""
        return int(np.count_nonzero(self.puzzle.play(self.start, word) != self.goal))

    def solved_by(self, word: Word) -> bool:
        return self.wrong_cells(word) <= self.wildcards
