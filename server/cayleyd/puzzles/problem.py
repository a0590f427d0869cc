"""A problem: a puzzle, where it starts and where it should end."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np

from cayleyd.arrays import State, Word
from cayleyd.native.budget import Budget
from cayleyd.puzzles.puzzle import Puzzle

LABELS_SHOWN, LETTERS_SHOWN = 100, 20
"""Of a goal in a message, and of each of its labels."""


@dataclass(frozen=True, eq=False)
class Problem:
    """`start` and `goal` hold the same labels, each as its rank from 0 in natural order."""

    puzzle: Puzzle
    start: State
    goal: State
    wildcards: int = 0
    default_labels: Sequence[str] = ()
    """The label of each rank, where the goal is a default that the user has not seen."""
    held_any_way: bool = False
    """Whether the goal is one orientation of a solved cube, and a user's path may end in any."""

    @cached_property
    def labels(self) -> int:
        """How many different labels there are."""
        return int(self.goal.max()) + 1

    @property
    def distinct(self) -> bool:
        return self.labels == self.puzzle.cells

    @property
    def arrangements(self) -> int:
        """Of its labels, whether or not moves reach them."""
        counts = np.bincount(self.goal).tolist()
        return math.factorial(self.puzzle.cells) // math.prod(map(math.factorial, counts))

    @cached_property
    def canonical(self) -> "Problem":
        """The same problem with labels numbered as they first appear in the goal.

        Goals that differ only in the names of their labels then share their tables.
        """
        firsts = self.goal
        if not self.distinct:
            firsts = firsts[np.sort(np.unique(firsts, return_index=True)[1])]
        renamed = np.zeros(self.labels, np.uint16)
        renamed[firsts] = np.arange(len(firsts))
        return Problem(self.puzzle, renamed[self.start], renamed[self.goal], self.wildcards)

    def wrong_cells(self, word: Word, budget: Budget | None = None) -> int:
        """How many cells differ from the goal once `word` is played from the start."""
        return int(np.count_nonzero(self.puzzle.play(self.start, word, budget) != self.goal))

    def solved_by(self, word: Word) -> bool:
        if self.wildcards:
            return self.wrong_cells(word) <= self.wildcards
        return self.puzzle.play(self.start, word).tobytes() == self.goal.tobytes()

    def explained(self, reason: str) -> str:
        """Why the goal is unreachable, and which goal that is if the user gave none."""
        if not self.default_labels:
            return reason
        labels = [self.default_labels[rank][:LETTERS_SHOWN] for rank in self.goal.tolist()]
        if len(labels) > LABELS_SHOWN:
            runs = [(label, len(list(run))) for label, run in groupby(labels)]
            labels = [label + f" ({count:,} times)" * (count > 1) for label, count in runs]
        if len(labels) > LABELS_SHOWN:
            labels[LABELS_SHOWN // 4 : -LABELS_SHOWN // 4] = ["..."]
        return f'{reason}. The default goal is "{" ".join(labels)}": give another with --goal'
