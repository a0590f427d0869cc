"""The core of a cube: its corners and, if its size is odd, its middle edges and centres."""

import sys
from dataclasses import replace

import numpy as np

from cayleyd.arrays import Permutation, Word
from cayleyd.errors import Exhausted
from cayleyd.families.cube.layout import AXES, core_layers, embedded_cells, embedded_moves
from cayleyd.families.cube.moves import CUBE
from cayleyd.puzzles.pieces import ranks
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.reachability import obstacle
from cayleyd.schedule.task import Search
from cayleyd.schedule.work import Work
from cayleyd.search.subsolve import subsolve

TUMBLES = 8
"""Random quarter turns of the whole cube, which with one more or not reach its 24 rotations."""


class Core:
    def __init__(self, search: Search, problem: Problem) -> None:
        size = problem.puzzle.sizes[0]
        layers = core_layers(size)
        cells = embedded_cells(size, layers)
        self._search = search
        self._moves = embedded_moves(size, layers)
        self._puzzle = CUBE.member(len(layers))
        labels = ranks(np.concatenate([problem.start[cells], problem.goal[cells]]))
        self._start, self._goal = np.split(labels.astype(np.uint16), 2)
        whole = len(layers) == size
        self._wildcards = problem.wildcards if whole else self._fewest_wrong(problem.wildcards)

    def _fewest_wrong(self, wildcards: int) -> int:
        """Wildcards save more in the other orbits, so the core takes only those that it must."""
        for wrong in range(wildcards + 1):
            problem = Problem(self._puzzle, self._start, self._goal, wrong)
            if not obstacle(problem, self._search.budget):
                return wrong
        raise Exhausted("no word solves the corners and the middle layers")

    def solve(self, width: int, rotated: bool = False) -> Word:
        """On a copy that is `rotated` at random, the beam's tables lead it to another word."""
        puzzle = self._puzzle
        view = self._rotation(TUMBLES + int(self._search.random.integers(2)) if rotated else 0)
        numbers = {row.tobytes(): move for move, row in enumerate(puzzle.generators)}
        meant = [numbers[row.tobytes()] for row in view[puzzle.generators[:, view.argsort()]]]
        problem = Problem(puzzle, self._start[view], self._goal[view], self._wildcards)
        work = Work()
        if self._search.incumbent.path is not None:  # the first path has paid for the tables
            work.sharers = sys.maxsize
        word = subsolve(replace(self._search, work=work), problem, width)
        self._search.work.spend(work.spent)
        return self._moves[meant][word]

    def _rotation(self, turns: int) -> Permutation:
        size = self._puzzle.sizes[0]
        axes = self._search.random.integers(AXES, size=(turns, 1))
        word = (2 * (size * axes + np.arange(size))).ravel().astype(np.int32)
        return self._puzzle.play(np.arange(self._puzzle.cells, dtype=np.uint16), word)
