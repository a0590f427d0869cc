"""A member's moves by axis. A *run* turns any layers of one axis, or is a lone move."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Permutation, Word
from cayleyd.native.permutations import cycle_lengths, orbit_roots
from cayleyd.puzzles.puzzle import Puzzle


class Runs(NamedTuple):
    axes: Indices
    """The number of each run's axis or, for a lone move, `~move`."""
    amounts: Indices
    """A padded row each, of how far its layers turn."""


class Axis:
    """Layers of one order that share no cell, such as the rows of a globe."""

    def __init__(self, member: Puzzle, layers: Word) -> None:
        self.layers = layers
        self._cells = cells = np.arange(member.cells, dtype=np.uint16)
        whole = member.play(cells, layers)
        self.order = int(cycle_lengths(whole).max())
        firsts = np.flatnonzero((orbit_roots(whole[None]) == cells) & (whole != cells))
        self._cycles = np.tile(firsts, (self.order, 1))
        for step in range(1, self.order):
            self._cycles[step] = whole[self._cycles[step - 1]]
        self._layer_of = (member.generators[np.ix_(layers, firsts)] != firsts).argmax(axis=0)
        self._samples = self._cycles[:, np.unique(self._layer_of, return_index=True)[1]]

    def permutation(self, amounts: Indices) -> Permutation:
        steps = (np.arange(self.order)[:, None] + amounts[self._layer_of]) % self.order
        turned = self._cells.copy()
        turned[self._cycles] = np.take_along_axis(self._cycles, steps, axis=0)
        return turned

    def amounts(self, permutation: Permutation) -> Indices | None:
        """None unless the permutation is a run on this axis."""
        amounts: Indices = (self._samples == permutation[self._samples[0]]).argmax(axis=0)
        return amounts if np.array_equal(self.permutation(amounts), permutation) else None


class MemberAxes:
    """A member lists the layers of an axis one after another, each before its inverse."""

    def __init__(self, member: Puzzle) -> None:
        self.member, inverses, groups = member, member.inverses, self._groups(member)
        self.firsts = np.where(
            inverses < 0, np.arange(member.moves, dtype=np.int32), inverses[inverses]
        )
        """For each move, the first that does the same."""
        self.axes = [Axis(member, np.array(layers, np.int32)) for layers in groups]
        self.widest = max(map(len, groups), default=1)
        self._axis_of = ~self.firsts.astype(np.int64)
        self._layer_of, self._step_of = np.zeros((2, member.moves), np.int64)
        for number, axis in enumerate(self.axes):
            for moves, step in (axis.layers, 1), (inverses[axis.layers], axis.order - 1):
                self._axis_of[moves], self._step_of[moves] = number, step
                self._layer_of[moves] = np.arange(len(moves))

    @staticmethod
    def _groups(member: Puzzle) -> list[list[int]]:
        groups, taken = list[list[int]](), np.ones(member.cells, np.bool_)
        for move in np.flatnonzero(np.arange(member.moves) < member.inverses).tolist():
            moved = member.generators[move] != np.arange(member.cells)
            if (moved & taken).any():
                groups.append([])
                taken[:] = False
            groups[-1].append(move)
            taken |= moved
        return groups

    @property
    def lone(self) -> NDArray[np.bool_]:
        """Which moves lie on no axis."""
        return self._axis_of < 0

    def runs(self, word: Word, merged: bool = True) -> Runs:
        """Unless `merged`, each move is a run."""
        axes, begins = self._axis_of[word], np.ones(len(word), np.bool_)
        if merged:
            begins[1:] = (axes[1:] != axes[:-1]) | (axes[1:] < 0)
        runs = Runs(axes[begins], np.zeros((begins.sum(), self.widest), np.int64))
        np.add.at(runs.amounts, (begins.cumsum() - 1, self._layer_of[word]), self._step_of[word])
        for number, axis in enumerate(self.axes):
            runs.amounts[runs.axes == number] %= axis.order
        return runs

    def permutation(self, axis: int, amounts: Indices) -> Permutation:
        if axis < 0:
            return self.member.generators[~axis, :]
        return self.axes[axis].permutation(amounts)

    def counted(self, axis: int, amounts: Indices) -> tuple[Word, Indices]:
        """The member's moves that make a run, and how often each is played."""
        if axis < 0:
            return np.array([~axis], np.int32), np.ones(1, np.int64)
        layers, order = self.axes[axis].layers, self.axes[axis].order
        amounts = amounts[: len(layers)]
        moves = np.where(2 * amounts <= order, layers, self.member.inverses[layers])
        return moves[amounts > 0], np.minimum(amounts, order - amounts)[amounts > 0]


class Unaligned(MemberAxes):
    """Of a member whose moves are all lone, so that a user must have each as it is."""

    @staticmethod
    def _groups(member: Puzzle) -> list[list[int]]:
        return []
