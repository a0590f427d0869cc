"""A model: the family's member that a user's puzzle is, in other cells and moves.

A guess says what the user's moves do in the member. It is confirmed by tying each orbit of the
user's cells to one of the member's, by a map that commutes with all those moves. Labels cross by
these ties, so whatever solves the member's problem solves the user's.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from cayleyd.arrays import Indices, Permutation
from cayleyd.families.guessing import Guess
from cayleyd.families.spelling import Spelling
from cayleyd.memory import allocating
from cayleyd.native.permutations import orbit_roots, transport
from cayleyd.puzzles.parts import part
from cayleyd.puzzles.pieces import members, pieces, random_marks, ranks
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.puzzle import Puzzle

MOST_TWISTS = 4
"""A user's piece may have so many cells where the member's has one, as a centre that turns has."""


class Tie(NamedTuple):
    """Pairs of cells. One side lists an orbit, and the other its images, which may repeat."""

    own: Indices
    model: Indices


class Model:
    def __init__(
        self, puzzle: Puzzle, spelling: Spelling, ties: list[Tie], orbits: Indices
    ) -> None:
        """`orbits` numbers the member's cells by their orbits under the user's moves."""
        self.member, self.spelling = spelling.axes.member, spelling
        self.whole = spelling.covers(puzzle)
        """Whether the user has no move that the member cannot make."""
        self._orbits, self._sheets = orbits, [np.full(self.member.cells, -1)]
        twins = []
        for tie in ties:
            if (sheet := next((it for it in self._sheets if it[tie.model[0]] < 0), None)) is None:
                self._sheets.append(sheet := np.full(self.member.cells, -1))
            sheet[tie.model] = tie.own
            twins.append(sheet[tie.model])
        own, model = (np.concatenate(side) for side in zip(*ties, strict=True))
        differ = own != (twin := np.concatenate(twins))
        self._twins = own[differ], twin[differ]
        self._still = np.setdiff1d(np.arange(puzzle.cells), own)
        self._weight = int(np.bincount(model).max())
        self._same_cells = len(np.unique(own)) == len(own) and self._weight == 1
        self._anchored = bool(np.bincount(orbits).min() == 1) and not spelling.one_to_one

    def is_exact(self, problem: Problem) -> bool:
        """Whether the posed problem has just the same paths, so that its proofs hold too."""
        same_cells = self._same_cells or not problem.wildcards
        return self.whole and self.spelling.one_to_one and same_cells

    def pose(self, problem: Problem) -> Problem | None:
        """The member's problem, unless the labels tell apart what the member cannot."""
        ends = np.stack([problem.start, problem.goal])
        spare = problem.wildcards - int(np.sum(ends[0, self._still] != ends[1, self._still]))
        if spare < 0 or not np.array_equal(ends[:, self._twins[0]], ends[:, self._twins[1]]):
            return None
        first, *others = self._sheets
        labels = np.where(first < 0, problem.labels + self._orbits, ends[:, first])
        for sheet in others:
            labels = ranks(labels.ravel()).reshape(2, -1) * problem.labels
            labels += ends[:, sheet] * (sheet >= 0)
        start, goal = ranks(labels.ravel()).reshape(2, -1).astype(np.uint16)
        if not np.array_equal(np.bincount(start), np.bincount(goal)):
            return None
        # Cells that the user's moves leave still say how the member is held, so none may be wrong.
        return Problem(self.member, start, goal, 0 if self._anchored else spare // self._weight)


def confirmed(puzzle: Puzzle, guess: Guess, spelling: type[Spelling]) -> Model | None:
    if not (spelled := spelling(guess)).complete:
        return None
    with allocating(2 * len(guess.moves) * (puzzle.cells + 2 * guess.axes.member.cells)):
        own = puzzle.generators[guess.moves]
        action = np.stack([guess.axes.permutation(*run) for run in zip(*guess.runs, strict=True)])
        if (ties := _ties(own, action)) is None:
            return None
        model = Model(puzzle, spelled, ties, ranks(orbit_roots(action)))
        return model if model.whole or _keeps_pieces(puzzle, guess.moves) else None


def _keeps_pieces(puzzle: Puzzle, moves: Indices) -> bool:
    """Whether the other moves leave the pieces as these have them. Else it is another puzzle."""
    fewer, _ = part(puzzle, np.arange(puzzle.cells), moves.astype(np.int32))
    return sum(map(len, pieces(fewer))) == sum(map(len, pieces(puzzle)))


def _ties(own: Permutation, model: Permutation) -> list[Tie] | None:
    """For each orbit that moves. It gets one of the member's to itself, while there is one."""
    alike, marks = defaultdict(list), random_marks(own)
    for cell, mark in enumerate(random_marks(model).tolist()):
        alike[mark].append(cell)
    own_orbits, model_orbits = (members(ranks(orbit_roots(it))) for it in (own, model))
    ties, taken = [], np.zeros(model.shape[1], np.bool_)
    for orbit in (it for it in own_orbits if len(it) > 1):
        cell = int(orbit[0])
        likely = sorted(alike[int(marks[cell])], key=lambda it: (taken[it], it != cell))
        same = (Tie(*pairs) for it in likely if (pairs := transport(own, model, cell, it)))
        unequal = (tie for it in model_orbits for tie in _unequal(own, orbit, model, it))
        if (tie := next(chain(same, unequal), None)) is None:
            return None
        taken[tie.model] = True
        ties.append(tie)
    return ties


def _unequal(own: Permutation, orbit: Indices, model: Permutation, other: Indices) -> Iterator[Tie]:
    """Ties of two orbits of which one shows how its pieces are twisted, and the other does not."""
    if len(other) > len(orbit):
        yield from (Tie(images, cells) for cells, images in _onto(model, other, own, orbit))
    elif len(other) < len(orbit) <= MOST_TWISTS * len(other):
        yield from (Tie(*pairs) for pairs in _onto(own, orbit, model, other))


def _onto(
    moves: Permutation, orbit: Indices, others: Permutation, smaller: Indices
) -> Iterator[tuple[Indices, Indices]]:
    if len(orbit) % len(smaller) == 0:
        still = others[np.ix_(moves[:, orbit[0]] == orbit[0], smaller)] == smaller
        for image in smaller[still.all(axis=0)].tolist():
            if pairs := transport(moves, others, orbit[0], image):
                yield pairs
