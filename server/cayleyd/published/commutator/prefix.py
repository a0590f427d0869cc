"""The greedy prefix: find the word of a fixed depth that solves most cells, and play one move."""

from collections.abc import Generator

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Word
from cayleyd.events import Progress
from cayleyd.native.layers import Layers
from cayleyd.native.likeness import most_alike
from cayleyd.native.store import Store
from cayleyd.puzzles.parts import part
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.task import Search
from cayleyd.tables.balls import around_goal, around_start, next_size

WORK = 1 << 28
"""Cells compared for each move, where the depth is not given: trades time for a longer prefix."""
NEAR_CELLS = 1 << 21
"""The most in the ball that is built anew for each move, where the depth is not given."""
PAIR_COST = 48
"""What it costs to take up a pair of states, in cells compared."""
VECTOR = 16
"""Rows are padded to a multiple of this many cells."""
DEEPEST = 32
SLICE = 1 << 21
"""Cells unpacked between looks at the clock."""
STEP_WORK, CELL_WORK = 2e-4, 4e-11


class Prefix:
    """A word is a half from the start and a half to the goal, so two small balls score them all.

    Only words that leave the cells `held` right are counted, and these must be right at first.
    """

    def __init__(
        self, problem: Problem, held: Indices, depth: int | None, search: Search, work: int = WORK
    ) -> None:
        self._work, budget = search.work, search.budget
        puzzle, self._moves = part(problem.puzzle, np.arange(problem.puzzle.cells))
        self._problem = Problem(puzzle, problem.start, problem.goal)
        self._held, self._budget = held, budget
        self._patterns = Store(1 + len(held) // 4, budget.memory)
        self._far = around_goal(self._problem, budget)
        self._near_depth = self._deepen(depth, work)
        unpacked = len(self._far) + sum(self._far.sizes[: self._near_depth + 1])
        self._lease = budget.memory.lease(unpacked * (puzzle.cells + VECTOR + 8))
        self._far_rows, self._far_kinds = self._rows(self._far)

    def _deepen(self, depth: int | None, work: int) -> int:
        """Grows the goal's ball to the larger half of the depth, and returns the other half."""
        far, cells, near_depth = self._far, self._problem.puzzle.cells + PAIR_COST, 0
        while not far.exhausted and near_depth + far.depth < (DEEPEST if depth is None else depth):
            near_size = sum(far.sizes[: near_depth + 1])
            if near_depth < far.depth and (depth or len(far) * cells <= NEAR_CELLS):
                if not depth and len(far) ** 2 * cells > work:
                    break
                near_depth += 1
            elif depth or near_size * (len(far) + next_size(far)) * cells <= work:
                far.grow(self._budget)
            else:
                break
        return near_depth

    def run(self, phase: str) -> Generator[Progress, None, Word]:
        puzzle, state, goal = self._problem.puzzle, self._problem.start, self._problem.goal
        path: list[int] = []
        while len(word := self._best_word(Problem(puzzle, state, goal))):
            path.append(word[0])
            state = puzzle.play(state, word[:1])
            yield Progress(phase, int(np.sum(state == goal)), len(goal))
        return self._moves[path]

    def _best_word(self, problem: Problem) -> Word:
        """The shortest of those that solve most. Its rest comes up next, so the prefix ends."""
        near = around_start(problem, self._budget)
        for _ in range(self._near_depth):
            near.grow(self._budget)
        rows, kinds = self._rows(near)
        scores, mates = most_alike(rows, kinds, self._far_rows, self._far_kinds, self._budget)
        self._work.spend(STEP_WORK + CELL_WORK * rows.size * len(self._far_rows))
        best = np.flatnonzero(scores == scores.max())
        first = best[(_depths(near, best) + _depths(self._far, mates[best])).argmin()]
        return np.concatenate([near.trace(first)[::-1], self._far.trace(mates[first])])

    def _rows(self, ball: Layers) -> tuple[NDArray[np.uint8], Indices]:
        """Each state's labels, and a number for those in its held cells.

        A label is cut to its low byte. Rarely that flatters a word, which costs only moves.
        """
        cells = ball.moves.cells
        rows, kinds = (
            np.zeros((len(ball), cells + -cells % VECTOR), np.uint8),
            np.empty(len(ball), np.int64),
        )
        for first in range(0, len(ball), step := SLICE // cells):
            self._budget.check()
            numbers = np.arange(first, min(first + step, len(ball)))
            rows[numbers, :cells] = states = ball.moves.unpack(ball.store.take(numbers))
            patterns = np.zeros((len(numbers), 1 + len(self._held) // 4), np.uint64)
            patterns.view(np.uint16)[:, : len(self._held)] = states[:, self._held]
            self._patterns.add(patterns, self._budget)
            kinds[numbers] = self._patterns.find(patterns, self._budget)
        return rows, kinds


def _depths(ball: Layers, numbers: Indices) -> Indices:
    return np.cumsum(ball.sizes).searchsorted(numbers, side="right")
