"""One phase: by the moves of a group, into a subgroup.

A state is its *places*: for each cell of the goal, the cell in which its token now is.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cayleyd.arrays import Indices, Permutation, Word
from cayleyd.compute.lessons import WalkRules
from cayleyd.native.fitting import Walks
from cayleyd.native.phases import MOST_MOVES, Cosets
from cayleyd.puzzles.pieces import members, pieces
from cayleyd.puzzles.puzzle import Puzzle
from cayleyd.puzzles.subgroups import Lattice, Subgroup
from cayleyd.puzzles.symmetry import Symmetry

POOL = 256
"""Elements of a group, whose products of three stand for all of it."""


@dataclass(frozen=True, eq=False)
class Phase:
    lattice: Lattice
    source: Subgroup
    target: Subgroup

    @cached_property
    def actions(self) -> Word:
        return np.array(self.source.moves, np.int32)

    @cached_property
    def steps(self) -> Permutation:
        """Where each of its moves takes the token in each cell."""
        return self.lattice.generators[self.actions].argsort().astype(np.uint16)

    @property
    def depth(self) -> float:
        """About the fewest moves that a random state can take."""
        nats = self.source.nats - self.target.nats
        return nats / math.log(max(1.5, self.source.sequences.branching))

    @cached_property
    def symmetries(self) -> list[Symmetry]:
        return self.lattice.keeping(self.source.moves, self.target.moves)

    def lanes(self, symmetry: Symmetry) -> list[int]:
        """For each of its moves, the one that the symmetry takes there."""
        return list(map(int, self.actions.searchsorted(symmetry.moves.argsort()[self.actions])))

    def orbit(self, cell: int) -> Indices:
        return self._orbits[int(self.source.orbits[cell])]

    @cached_property
    def _orbits(self) -> list[Indices]:
        return members(self.source.orbits)

    @cached_property
    def pieces(self) -> Indices:
        """For each cell, the one that stands for its piece, or -1 if it is never out of place."""
        generators, goal = self.source.generators, self.lattice.goal
        group = Puzzle("", tuple(map(str, range(len(generators)))), generators)
        firsts = np.full(len(goal), -1)
        for kind in pieces(group):
            if len(set(goal[self.orbit(kind[0, 0])].tolist())) > 1:
                firsts[kind] = kind[:, :1]
        return firsts

    @cached_property
    def walks(self) -> Walks:
        return Walks(*self.rules(self.target))

    @cached_property
    def scrambles(self) -> Walks:
        """From anywhere in the source."""
        return Walks(*self.rules(self.source))

    def rules(self, origin: Subgroup) -> WalkRules:
        """For walks backward from it, with all canonical sequences equally likely."""
        odds = (self.source.sequences.shares.cumsum(2).round(9) * (2**32 - 1)).astype(np.uint32)
        pool = origin.elements(POOL if origin.nats else 1)
        return WalkRules(self.lattice.generators[self.actions], odds, pool)

    @cached_property
    def barred(self) -> list[int]:
        """After each action, a bit for each lane that undoes it, or makes one move of the two."""
        generators = self.lattice.generators
        short = {it.tobytes() for it in generators[self.actions]}
        short.add(np.arange(generators.shape[1], dtype=np.uint16).tobytes())
        barred = [0] * (MOST_MOVES + 1)
        for action in self.actions.tolist():
            products = generators[action][generators[self.actions]]
            barred[action] = sum(1 << at for at, it in enumerate(products) if it.tobytes() in short)
        return barred

    @cached_property
    def cosets(self) -> Cosets:
        labels, orbits = (it.astype(np.uint8) for it in (self.target.labels, self.target.orbits))
        return Cosets(self.target.chain.transversals(), labels, orbits)
