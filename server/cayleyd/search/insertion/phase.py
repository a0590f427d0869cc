"""A first phase: some orbits are solved as a puzzle of their own, and the word is a skeleton."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from cayleyd.arrays import Indices, Word
from cayleyd.puzzles.parts import part, part_problem
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.puzzle import Puzzle
from cayleyd.schedule.task import Search
from cayleyd.search import beam, fitted
from cayleyd.search.subsolve import by_beam, subsolve

NARROWEST, WIDEST, WIDTH_A_SECOND = 1000, 200_000, 3000
MOST_CELLS = 96
"""On more, a quickly fitted beam has not been seen to beat annealing and insertion."""
LEAST_OUTLOOK = 6
"""A task that can expect less work has no time to fit a guide."""


class Phase:
    """It searches again each time that the effort has doubled."""

    def __init__(self, search: Search, puzzle: Puzzle, cells: Indices, ends: Indices) -> None:
        self._search, self._puzzle, self._cells, self._ends = search, puzzle, cells, ends
        self._width, self._word = 0, None if self._unsolved else np.empty(0, np.int32)
        self.leads: bool | None = None
        """Whether it beat the stage that has the same end, once that is known."""

    def surely(self, effort: float) -> Word:
        word = self._shortest(effort, subsolve)
        assert word is not None
        return word

    def if_worthwhile(self, effort: float) -> Word | None:
        suits = len(self._cells) <= MOST_CELLS and self._search.work.outlook >= LEAST_OUTLOOK
        if not (effort and suits) or self.leads is False:
            return None
        guide = fitted.Guides(beam.no_guide).for_one_run
        if (word := self._shortest(effort, partial(by_beam, guide=guide))) is None:
            self.leads = False
        return word

    @property
    def _unsolved(self) -> bool:
        return not np.array_equal(*self._ends[:, self._cells])

    @cached_property
    def _posed(self) -> tuple[Problem, Word]:
        """With the whole puzzle's move for each of its own."""
        puzzle, moves = part(self._puzzle, self._cells)
        return replace(part_problem(self._puzzle, self._cells, self._ends), puzzle=puzzle), moves

    def _shortest(
        self, effort: float, solve: Callable[[Search, Problem, int], Word | None]
    ) -> Word | None:
        width = int(np.clip(WIDTH_A_SECOND * effort, NARROWEST, WIDEST))
        if self._unsolved and width > 2 * self._width:
            problem, moves = self._posed
            self._width, word = width, solve(self._search, problem, width)
            if word is not None and (self._word is None or len(word) < len(self._word)):
                self._word = moves[word]
        return self._word
