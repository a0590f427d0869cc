"""A problem as its orbits see it: which piece is where, and what is left to do."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Word
from cayleyd.native.orbits import survey
from cayleyd.puzzles.group import is_odd, matching
from cayleyd.puzzles.problem import Problem
from cayleyd.search.insertion.plan import Layout

Labels: TypeAlias = NDArray[Any]
"""Bytes, unless the layout is wide."""


class Survey(NamedTuple):
    """One entry an orbit."""

    wrong: Indices
    """The cells of its wrong pieces."""
    needs: Indices
    """The 3-cycles that would solve it."""
    odd: NDArray[np.bool_]
    """Whether its pieces all differ and lie in an odd order, which no 3-cycle changes."""


class Pieces:
    """Each array has one padded row an orbit, with the labels of its pieces counted from 0."""

    def __init__(self, problem: Problem, layout: Layout) -> None:
        self.problem = problem
        orbits = layout.orbits
        self.sizes = np.array([len(orbit.cells) for orbit in orbits], np.int64)
        self.stickers = np.array([orbit.cells.shape[1] for orbit in orbits], np.int64)
        self.twists = np.array([orbit.kind.twists for orbit in orbits], np.int64)
        shape = len(orbits), int(self.sizes.max(initial=0))
        self._wide = layout.wide
        self.goal: Labels = np.zeros(shape, np.uint16 if self._wide else np.uint8)
        self._strangers = 0
        self._outside = np.ones(problem.puzzle.cells, np.bool_)
        self._cells = np.zeros(shape, np.int64)
        self._start, self._goal = np.zeros((2, problem.puzzle.cells), np.uint16)
        for number, orbit in enumerate(orbits):
            have, goal = self._name(orbit.cells)
            self.goal[number, : len(goal)] = goal
            self._cells[number, : len(goal)] = orbit.cells[:, 0]
            self._start[orbit.cells[:, 0]], self._goal[orbit.cells[:, 0]] = have, goal
            self._outside[orbit.cells] = False
        self.labels = self.goal.max(axis=1, initial=0).astype(np.int64) + 1

    def _name(self, cells: Indices) -> tuple[Indices, Indices]:
        """A piece that the goal has no place for stands in for one that is missing."""
        problem = self.problem
        places = problem.labels ** np.arange(min(3, cells.shape[1]))
        have, goal = (state[cells[:, :3]] @ places for state in (problem.start, problem.goal))
        if not np.array_equal(np.sort(have), np.sort(goal)):
            missing = goal.tolist()
            strangers = []
            for piece, label in enumerate(have.tolist()):
                if label in missing:
                    missing.remove(label)
                else:
                    strangers.append(piece)
            have[strangers] = missing
            self._strangers += cells[strangers].size
        names = np.unique(goal)
        return names.searchsorted(have), names.searchsorted(goal)

    def after(self, word: Word) -> Labels:
        """The label in each place once `word` is played."""
        return self.problem.puzzle.play(self._start, word)[self._cells].astype(self.goal.dtype)

    def around(self, parts: Sequence[Word]) -> Iterator[Labels]:
        """For each part of a word, the labels before it, and those that must come after it."""
        puzzle = self.problem.puzzle
        ahead = self._start
        behind = puzzle.play(self._goal, puzzle.inverses[np.concatenate(parts)[::-1]])
        for part in parts:
            behind = puzzle.play(behind, part)
            yield np.stack([ahead[self._cells], behind[self._cells]]).astype(self.goal.dtype)
            ahead = puzzle.play(ahead, part)

    def outside(self, word: Word) -> int:
        """How many cells may be wrong after `word` that no 3-cycle can solve."""
        wrong = self.problem.puzzle.play(self.problem.start, word) != self.problem.goal
        return int(np.count_nonzero(wrong & self._outside)) + self._strangers

    def survey(self, word: Word) -> Survey:
        count = _roughly if self._wide else survey
        wrong, needs, odd = count(self.sizes, self.twists, self.after(word), self.goal)
        return Survey(wrong * self.stickers, needs, odd > 0)

    def odd(self, word: Word) -> NDArray[np.bool_]:
        return self.survey(word).odd

    def needs(self, word: Word) -> Indices:
        return self.survey(word).needs


def _roughly(sizes: Indices, twists: Indices, have: Labels, want: Labels) -> Indices:
    """As the kernel `survey`, but as if each 3-cycle solved two pieces."""
    found = []
    for size, flags, *rows in zip(sizes, twists, have, want, strict=True):
        start, goal = (row[:size].reshape(-1, flags) for row in rows)
        wrong, kinds = np.count_nonzero(start[:, 0] != goal[:, 0]), goal.min(axis=1)
        odd = len(np.unique(kinds)) == len(kinds) and is_odd(matching(start.min(axis=1), kinds))
        found.append((wrong, wrong // 2, odd))
    return np.array(found, np.int64).T
