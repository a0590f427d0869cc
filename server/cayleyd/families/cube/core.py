"""The core of a cube: its corners and, if its size is odd, its middle edges and centres."""

import sys
from dataclasses import replace
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from cayleyd.arrays import Permutation, Word
from cayleyd.errors import Exhausted
from cayleyd.families.cube.layout import AXES, core_layers, embedded_cells, embedded_moves, layout
from cayleyd.families.cube.moves import CUBE
from cayleyd.native.axes import Axes
from cayleyd.puzzles.pieces import ranks
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.puzzle import Puzzle
from cayleyd.puzzles.reachability import obstacle
from cayleyd.schedule.task import Search
from cayleyd.schedule.work import Work
from cayleyd.search.reduce import join
from cayleyd.search.subsolve import subsolve

NOTHING: Word = np.empty(0, np.int32)
FACES = 2 * AXES
TUMBLES = 8
"""Random quarter turns of the whole cube, which with one more or not reach its 24 rotations."""


class Core:
    """It is solved in the turns that cost one move, once it is held as its centres say."""

    def __init__(self, search: Search, problem: Problem) -> None:
        size = problem.puzzle.sizes[0]
        layers = core_layers(size)
        cells = embedded_cells(size, layers)
        self._search, self._size = search, size
        self._moves = embedded_moves(size, layers)
        self._cube = CUBE.member(len(layers))
        labels = ranks(np.concatenate([problem.start[cells], problem.goal[cells]]))
        self._start, self._goal = np.split(labels.astype(np.uint16), 2)
        whole = len(layers) == size
        self._wildcards = problem.wildcards if whole else self._fewest_wrong(problem.wildcards)
        cube = layout(size)
        self.cost = Axes(cube.axes, cube.orders, problem.puzzle.inverses, search.metric).cost
        self._puzzle, self._holding = self._cube, NOTHING
        self._words = self._moves[:, None].tolist()
        if search.metric:
            self._take_cheap_turns()

    def _fewest_wrong(self, wildcards: int) -> int:
        """Wildcards save more in the other orbits, so the core takes only those that it must."""
        for wrong in range(wildcards + 1):
            problem = Problem(self._cube, self._start, self._goal, wrong)
            if not obstacle(problem, self._search.budget):
                return wrong
        raise Exhausted("no word solves the corners and the middle layers")

    def _take_cheap_turns(self) -> None:
        """Unless the faces differ in cost, or the core cannot be solved by those turns alone.

        Where its middle layers are among them, they are so many that a narrow beam loses its way.
        """
        cube, size = self._cube, self._cube.sizes[0]
        words = [[move] * times for move in range(cube.moves) for times in (1, 2)[: 2 - move % 2]]
        words = [word for word in words if self.cost(self._moves[word]) == 1]
        if not 2 * FACES <= len(words) <= 3 * FACES:
            return
        rows = np.stack([self._permutation(np.array(word, np.int32)) for word in words])
        puzzle = Puzzle(cube.name, tuple(map(str, words)), rows)
        views = (self._permutation(_whole([axis], size)) for axis in range(AXES))
        if not all(len(_renamed(puzzle, view)) for view in views):
            return
        for axes in (it for count in range(5) for it in product(range(AXES), repeat=count)):
            start = self._start[self._permutation(_whole(axes, size))]
            problem = Problem(puzzle, start, self._goal, self._wildcards)
            if not obstacle(problem, self._search.budget):
                self._puzzle, self._start, self._holding = puzzle, start, _whole(axes, self._size)
                self._words = [self._moves[word].tolist() for word in words]
                return

    def solve(self, width: int, rotated: bool = False) -> Word:
        """On a copy that is `rotated` at random, the beam's tables lead it to another word."""
        random = self._search.random
        axes = random.integers(AXES, size=TUMBLES + int(random.integers(2)) if rotated else 0)
        view = self._permutation(_whole(axes, self._cube.sizes[0]))
        problem = Problem(self._puzzle, self._start[view], self._goal[view], self._wildcards)
        work = Work()
        if self._search.incumbent.path is not None:  # the first path has paid for the tables
            work.sharers = sys.maxsize
        word = subsolve(replace(self._search, work=work, metric=None), problem, width)
        self._search.work.spend(work.spent)
        turns = join(self._words, _renamed(self._puzzle, view)[word])
        return np.concatenate([self._holding, turns])

    def _permutation(self, word: Word) -> Permutation:
        return self._cube.play(np.arange(self._cube.cells, dtype=np.uint16), word)


def _whole(axes: ArrayLike, size: int) -> Word:
    """A quarter turn of the whole cube about each of the axes."""
    layers = size * np.array(axes, np.int32)[:, None] + np.arange(size)
    return 2 * layers.ravel().astype(np.int32)


def _renamed(puzzle: Puzzle, view: Permutation) -> Word:
    """What each move is on a rotated cube, or nothing if one of them is no move there."""
    moves = puzzle.moves_like(np.ascontiguousarray(view[puzzle.generators[:, view.argsort()]]))
    return moves if moves.min() >= 0 else NOTHING
