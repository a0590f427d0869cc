"""Skeletons for a cube: the core, a slice for each odd orbit of wings, and then annealing."""

import math
from itertools import cycle

import numpy as np

from cayleyd.arrays import Word
from cayleyd.families.cube import annealing
from cayleyd.families.cube.core import Core
from cayleyd.families.cube.layout import layout
from cayleyd.puzzles.group import group_of
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.puzzle import Puzzle
from cayleyd.schedule.task import Search
from cayleyd.schedule.work import Allowance
from cayleyd.search.insertion.pieces import Pieces
from cayleyd.search.insertion.plan import Layout

BLOCK_PRICE = 1.5
"""Times the price of a 3-cycle, where half of its turns are slices that take two moves each."""
NARROWEST, WIDEST = 1000, 200_000
WIDTH_A_SECOND = 30_000
"""Of the beam that solves the core."""
CORE_SHARE = 0.3
"""Over the number of orbits, the part of the skeletons' work that goes into short cores."""
COPIES = 4
"""Rotated copies whose cores the runs start from: trades each core's length for their variety."""
RUN_EFFORT = 0.0025
"""Times the cube of the number of orbits: past this, more runs pay as well as longer ones."""
REHEATED_SIZE, DRAFT, REHEATED = 14, 0.15, 0.65
"""From this size on, a draft is annealed with that part of the work, and its path then again, from
so far along the way from hot to cold."""
SMALL_SIZE, SMALL_SHARE = 5, 0.92
"""With like centres, annealing leaves so little of these that insertion needs less of a round."""


class CubePlan:
    price, reinserts = 4.3, True
    share = 0.7

    def __init__(self, search: Search) -> None:
        self._search = search
        if metric := search.metric:
            self.price *= BLOCK_PRICE if metric.blocks else metric.scale
        self._size = search.problem.puzzle.sizes[0]
        if self._size <= SMALL_SIZE and not search.problem.distinct:
            self.share = SMALL_SHARE
        self._pieces = Pieces(search.problem, self.layout)
        self._wings = max(0, self._size // 2 - 1)
        self._guide = self._pieces
        distinct = self._pieces.labels == self._pieces.sizes
        if distinct[self._wings :].any() and not search.problem.distinct:
            self._guide = Pieces(_distinguished(search), self.layout)
        self._core = Core(search, self._guide.problem)
        self._cores: dict[int, Word] = {}

    @staticmethod
    def objection(puzzle: Puzzle) -> str | None:
        return None

    @property
    def layout(self) -> Layout:
        return layout(self._size)

    def skeletons(self, allowance: Allowance, price: float) -> list[Word]:
        effort = allowance.size
        if not self._wings:
            return [self._solved_core(effort)]
        if not effort:
            return [self._evened(self._solved_core(0))]
        runs = self._runs(effort)
        copies = COPIES if runs >= COPIES else 1
        share = CORE_SHARE * effort / copies / len(self.layout.orbits)
        cores = [self._solved_core(share)]
        while len(cores) < copies and allowance.done < CORE_SHARE:  # a beam that stalls is dear
            cores.append(self._core.solve(_width(share), rotated=True))
        words = [self._evened(core) for core in cores]
        return self._annealed(words, runs, allowance.part(1), price)

    @property
    def draft(self) -> float:
        return DRAFT if self._size >= REHEATED_SIZE and self._guide is self._pieces else 0

    def reheated(self, path: Word, allowance: Allowance, price: float) -> list[Word]:
        """A path's 3-cycles have brought in turns of faces. Between those, one pair of slices
        solves pieces in many orbits at once, and so does the work of several 3-cycles."""
        return self._annealed([path], self._runs(allowance.size), allowance, price, REHEATED)

    def _runs(self, effort: float) -> int:
        return max(1, 2 * round(math.sqrt(effort / RUN_EFFORT / len(self.layout.orbits) ** 3) / 2))

    def _annealed(
        self, words: list[Word], runs: int, allowance: Allowance, price: float, done: float = 0
    ) -> list[Word]:
        """The outcome of at least that many runs, which take the words in turn."""
        search, wings = self._search, slice(self._wings)
        if not search.repeatable and self._size < annealing.SCREENED_SIZE:
            # No thread is left idle, and the round takes no longer for it.
            runs += -runs % search.budget.width
        bound = 1 + np.flatnonzero(self._guide.labels[wings] == self._guide.sizes[wings])
        seeds = search.random.integers(2**63, size=runs).tolist()
        chains = [
            annealing.annealer(self._pieces, word, bound, price, seed, search.metric)
            for word, seed in zip(cycle(words), seeds, strict=False)
        ]
        return annealing.cool(chains, self._size, price, allowance, search, done)

    def _solved_core(self, effort: float) -> Word:
        width = _width(effort)
        if width > 2 * max(self._cores, default=0):
            self._cores[width] = self._core.solve(width)
        return min(self._cores.values(), key=self._core.cost)

    def _evened(self, word: Word) -> Word:
        """Once the core is solved and the wings are even, so are the centres."""
        depths = 1 + np.flatnonzero(self._guide.odd(word)[: self._wings])
        return np.concatenate([word, 2 * depths], dtype=np.int32)


def _width(effort: float) -> int:
    return int(np.clip(effort * WIDTH_A_SECOND, NARROWEST, WIDEST))


def _distinguished(search: Search) -> Problem:
    """The problem with all cells told apart, in a way that can be solved, if there is one.

    Centres that all differ bind the parity of the core and the wings, whose own labels may not.
    """
    problem = search.problem
    element = group_of(problem.puzzle, search.budget).carry(problem, search.budget)
    if element is None:
        return problem
    cells = np.arange(problem.puzzle.cells, dtype=np.uint16)
    return Problem(problem.puzzle, cells, element)
