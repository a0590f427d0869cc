"""What families share in guessing which member a user's generators are. A guess may be wrong."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import gcd
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Permutation
from cayleyd.families.runs import MemberAxes, Runs
from cayleyd.native.words import orders
from cayleyd.puzzles.puzzle import Puzzle

MOST_TRIED = 6
"""Of moves that might play one part, such as a flip: trades time for finding a family among
more moves that are not its own."""


class Guess(NamedTuple):
    axes: MemberAxes
    moves: Indices
    """Those of the user's moves that are runs of the member."""
    runs: Runs


@dataclass(frozen=True, eq=False)
class Dial:
    """A cycle of cells, and the amounts by which moves turn it."""

    cells: Indices
    steps: list[int]
    """Only those that go through every cell, each with its negative."""

    def readings(self) -> Iterator[Indices]:
        """The cells in each order that some move, or its undoing, takes them through."""
        size = len(self.cells)
        return (self.cells[step * np.arange(size) % size] for step in self.steps)

    def arcs(self, flip: Permutation) -> Iterator[Indices]:
        """The readings that begin with an arc that `flip` moves, if it moves one or two."""
        for cells in self.readings():
            moved = flip[cells] != cells
            if len(starts := np.flatnonzero(moved & ~np.roll(moved, 1))) <= 2:
                yield from (np.roll(cells, -start) for start in starts)


class Generators:
    """A user's generators, with what every family asks of them."""

    def __init__(self, rows: Permutation) -> None:
        self.rows, self.cells = rows, int(rows.shape[1])
        self.orders = orders(rows)
        self.supports = np.array([np.count_nonzero(self.moved(it)) for it in range(len(rows))])

    def moved(self, move: int) -> NDArray[np.bool_]:
        return np.asarray(self.rows[move] != np.arange(self.cells, dtype=np.uint16))

    def involutions(self) -> Indices:
        """From the one that moves fewest cells."""
        moves = np.flatnonzero(self.orders == 2)
        return moves[self.supports[moves].argsort(kind="stable")]

    def dial(self, move: int, cell: int) -> Dial:
        """The cycle of `move` through `cell`."""
        cells = cycle(self.rows[move], cell)
        size, places = len(cells), np.zeros(self.cells, np.int64)
        places[cells] = np.arange(size)
        steps, twice = dict[int, None](), np.tile(cells, 2)
        for other, step in enumerate(places[self.rows[:, cell]].tolist()):
            if gcd(step, size) == 1 and np.array_equal(
                self.rows[other, cells], twice[step:][:size]
            ):
                steps |= dict.fromkeys([step, size - step])
        return Dial(cells, list(steps))

    def dials(self) -> list[Dial]:
        """Of the moves that are one cycle, the longest first."""
        waiting = np.flatnonzero((self.orders == self.supports) & (self.orders > 1)).tolist()
        found: list[Dial] = []
        while waiting and len(found) < MOST_TRIED:
            move = max(waiting, key=self.orders.__getitem__)
            found.append(self.dial(move, cell := int(self.moved(move).argmax())))
            waiting = [
                it for it in waiting if self.rows[it, cell] == cell or not self.commute(it, move)
            ]
        return found

    def commute(self, one: int, other: int) -> bool:
        return np.array_equal(self.rows[one][self.rows[other]], self.rows[other][self.rows[one]])

    def commuting(self, moves: Indices) -> list[list[int]]:
        """Sets of those moves that commute with the first of their set, the largest first."""
        sets: list[list[int]] = []
        for move in moves.tolist():
            if joined := next((it for it in sets if self.commute(it[0], move)), None):
                joined.append(move)
            elif len(sets) < 2 * MOST_TRIED:
                sets.append([move])
        return sorted(sets, key=len, reverse=True)

    def row(self) -> Indices | None:
        """The cells in order, if the swaps of two cells are those of neighbours in a row."""
        swaps = np.flatnonzero(self.supports == 2).tolist()
        links = {tuple(np.flatnonzero(self.moved(it)).tolist()) for it in swaps}
        neighbours: list[set[int]] = [set() for _ in range(self.cells)]
        for one, other in links:
            neighbours[one].add(other)
            neighbours[other].add(one)
        row = [min(range(self.cells), key=lambda it: len(neighbours[it]))]
        while len(onward := neighbours[row[-1]] - {*row[-2:]}) == 1 and len(row) < self.cells:
            row += onward
        return np.array(row) if len({*row}) == self.cells == len(links) + 1 else None

    def as_member(
        self, member: Puzzle, cells: Indices, kind: type[MemberAxes] = MemberAxes
    ) -> Guess:
        """`cells` has the user's cell for each of the member's."""
        axes, places = kind(member), cells.argsort().astype(np.uint16)
        renamed = places[self.rows.take(cells, axis=1)]
        same = member.moves_like(renamed)
        runs, known = axes.runs(same, merged=False), same >= 0
        for move in np.flatnonzero(~known & (self.supports > 0)).tolist():
            for number, axis in enumerate(axes.axes):
                if (amounts := axis.amounts(renamed[move])) is not None:
                    runs.axes[move], runs.amounts[move], known[move] = number, amounts, True
        return Guess(axes, np.flatnonzero(known), Runs(runs.axes[known], runs.amounts[known]))


def cycle(permutation: Permutation, cell: int) -> Indices:
    images, cells = permutation.tolist(), [cell]
    while (cell := images[cell]) != cells[0]:
        cells.append(cell)
    return np.array(cells)
