"""Where each recorded state lies, and the word that leads to it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Word
from cayleyd.memory import Lease
from cayleyd.puzzles.puzzle import Puzzle


@dataclass(frozen=True, eq=False)
class Route:
    """A word that is kept as a chain of segments, so that routes share their beginnings."""

    before: "Route | None"
    segment: Word
    uses: Indices
    """How often the whole route plays each of the three kinds of move."""

    @property
    def length(self) -> int:
        return int(self.uses.sum())

    @property
    def counts(self) -> tuple[int, int, int]:
        left, right, flips = self.uses.tolist()
        return left, right, flips

    def word(self) -> Word:
        segments, route = [self.segment], self.before
        while route is not None:
            segments.append(route.segment)
            route = route.before
        return np.concatenate(segments[::-1])


class MoveCounter:
    """Extends the routes of one side, and counts their moves as (nL, nR, nX).

    A move that undoes itself is an X. Of a move and its inverse, the one listed first is an L and
    the other an R, and a move with no inverse is an L. Played backward, L and R change places.
    """

    def __init__(self, puzzle: Puzzle, backward: bool) -> None:
        self.inverses = inverses = puzzle.inverses
        first = (inverses < 0) | (inverses > np.arange(puzzle.moves))
        own_inverse = (puzzle.generators == puzzle.backward).all(axis=1)
        self._kinds = np.where(own_inverse, 2, first == backward)

    def extend(self, route: Route | None, segment: Word) -> Route:
        uses = np.bincount(self._kinds[segment], minlength=3)
        return Route(route, segment, uses if route is None else uses + route.uses)


class Sweep(NamedTuple):
    """The cycles of one side's round. Their states are numbered in rows, cycle after cycle."""

    origin: Route
    words: Word
    bounds: Indices
    """The first row of each cycle, and then the number of rows."""
    closed: NDArray[np.bool_]
    """Whether each cycle came back to the origin before it was cut off."""
    lease: Lease

    def cycles_of(self, rows: Indices) -> Indices:
        return self.bounds.searchsorted(rows, side="right") - 1

    def route_to(self, row: int, counter: MoveCounter) -> Route:
        """Goes the shorter way round the cycle, where its moves can be undone."""
        cycle = int(self.bounds.searchsorted(row, side="right")) - 1
        first, last = self.bounds[cycle : cycle + 2].tolist()
        word = self.words[cycle]
        undo = counter.inverses[word]
        if self.closed[cycle] and last - row < row - first and undo.min() >= 0:
            steps = np.arange(last - first - 1, row - first - 1, -1)
            return counter.extend(self.origin, undo[steps % len(word)])
        return counter.extend(self.origin, word[np.arange(row - first) % len(word)])
