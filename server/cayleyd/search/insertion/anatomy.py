"""A puzzle's orbits with their twists, and all that no 3-cycle can change.

A *flag* is one of the ways in which a piece can lie, named by the cell of one of its stickers.
"""

from dataclasses import dataclass

import numpy as np

from cayleyd.arrays import Indices, Permutation, State
from cayleyd.native.permutations import parities
from cayleyd.puzzles.group import is_odd, matching
from cayleyd.puzzles.pieces import companions, orbit_numbers, pieces
from cayleyd.puzzles.puzzle import Puzzle, per_puzzle

FEWEST_PIECES = 5
"""A smaller orbit is easier to hold than to cycle, unless there is no other."""


@dataclass(frozen=True, eq=False)
class Flags:
    cells: Indices
    """One row a piece. Each column is twisted once more than the last."""
    stickers: Indices
    """For each flag in that order, the cells of its piece as seen from it."""

    @staticmethod
    def of(puzzle: Puzzle, kind: Indices) -> "Flags | None":
        """None unless one sticker shows how its piece lies, and one twist gives all the others."""
        orbit_of, seen = orbit_numbers(puzzle), companions(puzzle)
        column = int(np.bincount(orbit_of)[orbit_of[kind[0]]].argmax())
        first = kind[0, column]
        if set(seen[first].tolist()) != set(kind[0].tolist()):
            return None
        own = kind[0, orbit_of[kind[0]] == orbit_of[first]]
        for twist in seen.T:
            columns = [kind[:, column]]
            while len(columns) < len(own):
                columns.append(twist[columns[-1]])
            if np.array_equal(np.sort((cells := np.stack(columns, axis=1))[0]), own):
                stickers = seen[cells.ravel(), : kind.shape[1]]
                order = np.argsort(stickers[0] != first, kind="stable")
                return Flags(cells, stickers[:, order])
        return None

    @property
    def pieces(self) -> int:
        return len(self.cells)

    @property
    def twists(self) -> int:
        return int(self.cells.shape[1])

    def invariants(self, generators: Permutation) -> Indices:
        """The moves on two cells that show its parity, and on one for each sum of twists."""
        places = np.zeros(generators.shape[1], np.uint16)
        places[self.cells.ravel()] = np.arange(self.cells.size)
        sources, twists = np.divmod(places[generators[:, self.cells[:, 0]]], self.twists)
        odd = parities(np.ascontiguousarray(sources), np.zeros(self.pieces, np.int64), 1)
        sums = (np.arange(self.twists) + twists.sum(axis=1, dtype=np.int64)[:, None]) % self.twists
        return np.hstack([np.arange(2) ^ odd, 2 + sums])

    def periods(self, labels: State) -> Indices:
        """For each piece, after how many twists it looks the same again."""
        periods: Indices = self.twists // (labels[self.cells] == labels[self.cells[:, :1]]).sum(1)
        return periods

    def labels(self, start: State, goal: State) -> Indices:
        """Of the invariants' cells, in two rows. Each label tells its whole piece."""
        have, want = start[self.cells], goal[self.cells]
        kinds = have.min(axis=1), want.min(axis=1)
        parity = np.zeros((2, 2), np.int64)
        if len(np.unique(kinds[1])) == self.pieces:  # two like pieces would trade it
            parity[0, int(is_odd(matching(*kinds)))] = parity[1, 0] = 1
        sums = np.c_[[have.argmin(axis=1).sum(), want.argmin(axis=1).sum()]]
        return np.hstack([parity, (np.arange(self.twists) - sums) % self.periods(goal).min()])


class Anatomy:
    def __init__(self, puzzle: Puzzle) -> None:
        sizes = np.bincount(orbit_numbers(puzzle))[orbit_numbers(puzzle)]
        kinds = [kind for kind in pieces(puzzle) if sizes[kind[0]].max() > 1]
        all_small = all(len(kind) < FEWEST_PIECES for kind in kinds)
        self.orbits: list[Flags] = []
        """Those in which 3-cycles are looked for."""
        others = []
        for kind in kinds:
            flags = Flags.of(puzzle, kind)
            fewest = 3 if all_small and flags and flags.twists == 1 else FEWEST_PIECES
            if flags and len(kind) >= fewest:
                self.orbits.append(flags)
            else:
                others.append((flags.cells if flags else kind).ravel())
        columns, cells = [puzzle.generators.astype(np.int64)], puzzle.cells
        for flags in self.orbits:
            columns.append(cells + flags.invariants(puzzle.generators))
            cells += columns[-1].shape[1]
        self.marked = Puzzle(puzzle.name, puzzle.move_names, np.hstack(columns).astype(np.uint16))
        """The puzzle's cells, and then those of each orbit's invariants."""
        invariants = np.arange(puzzle.cells, cells)
        moved = (self.marked.generators[:, invariants] != invariants).any(axis=0)
        self.held = np.concatenate([*others, invariants[moved]])

    def cells(self, orbits: list[int]) -> Indices:
        """Their flags, and then the cells that are always held."""
        return np.concatenate([*(self.orbits[it].cells.ravel() for it in orbits), self.held])

    def twists(self, orbits: list[int]) -> Indices:
        """For each of those cells, the flags of its piece."""
        twists = [np.full(self.orbits[it].cells.size, self.orbits[it].twists) for it in orbits]
        return np.concatenate([*twists, np.ones_like(self.held)])

    def piece_of(self, orbits: list[int]) -> Indices:
        """For each of those cells, the place among them of its piece's first flag."""
        twisted = [np.indices(self.orbits[it].cells.shape)[1].ravel() for it in orbits]
        lags = np.concatenate([*twisted, np.zeros_like(self.held)])
        return np.asarray(np.arange(len(lags)) - lags)


anatomy_of = per_puzzle(Anatomy)
