"""The tokens of a goal: what pattern tables track.

A token is named by its home: the j-th cell that holds a label in some state is the token whose
home is the j-th cell that holds it in the goal. Any home of its label will do for it.
"""

import itertools
from functools import cached_property

import numpy as np

from cayleyd.arrays import Indices, Permutation, State, Word
from cayleyd.native.scorer import PAGE_MOVES
from cayleyd.puzzles import pieces
from cayleyd.puzzles.parts import different_moves
from cayleyd.puzzles.puzzle import Puzzle
from cayleyd.puzzles.symmetry import Symmetry, symmetries


class Tokens:
    """No label of `goal` may appear in two orbits."""

    def __init__(self, puzzle: Puzzle, goal: State) -> None:
        self.puzzle, self.goal = puzzle, goal
        self.moves: Word = different_moves(puzzle.generators)
        self.generators: Permutation = puzzle.generators[self.moves]
        self.places = np.empty(puzzle.cells, np.int64)
        """For each cell, its place in its orbit."""
        for orbit in pieces.orbits(puzzle):
            self.places[orbit] = np.arange(len(orbit))
        self.numbers = goal.argsort(kind="stable").argsort()
        """For each home, the number that a scorer gives its token."""
        self.first_numbers = np.searchsorted(np.sort(goal), np.arange(goal.max() + 1))
        self._speakers = self._choose_speakers()
        self.tracked = np.flatnonzero(self._speakers[goal] == goal)
        """The homes of one token of each piece that can be out of place."""

    def orbit(self, cell: int) -> Indices:
        return pieces.orbits(self.puzzle)[int(pieces.orbit_numbers(self.puzzle)[cell])]

    def image(self, homes: Indices, symmetry: Symmetry) -> Indices:
        """The numbers of the tokens that stand for these under a symmetry."""
        occurrences = self.numbers[homes] - self.first_numbers[self.goal[homes]]
        numbers: Indices = self.first_numbers[self.goal[symmetry.cells[homes]]] + occurrences
        return numbers

    @cached_property
    def symmetries(self) -> list[Symmetry]:
        if len(self.moves) > PAGE_MOVES:
            return [Symmetry.identity(self.generators)]
        return symmetries(self.generators, self.goal)

    @cached_property
    def tracked_for(self) -> Indices:
        """For each token's number, the index in `tracked` of a token on a piece like its own."""
        labels = np.sort(self.goal)
        occurrences = np.arange(len(labels)) - self.first_numbers[labels]
        numbers = self.first_numbers[self._speakers[labels]] + occurrences
        homes = self.numbers.argsort().take(numbers, mode="clip")
        return np.minimum(np.searchsorted(self.tracked, homes), len(self.tracked) - 1)

    @cached_property
    def undoing(self) -> Word:
        """For each of `moves`, the index of the one that undoes it, or -1."""
        inverses = self.puzzle.inverses[self.moves]
        return np.where(inverses < 0, -1, np.searchsorted(self.moves, inverses)).astype(np.int32)

    def _choose_speakers(self) -> Indices:
        """For each label, the label that is tracked for its piece, or -1 if it is always home."""
        speakers = np.full(len(self.first_numbers), -1)
        for piece in itertools.chain(*pieces.pieces(self.puzzle)):
            labels = self.goal[piece]
            strays = (self.goal[self.orbit(piece[0])] != labels[0]).any()
            if strays and (speakers[labels] < 0).all():
                speakers[labels] = labels[0]
        return speakers
