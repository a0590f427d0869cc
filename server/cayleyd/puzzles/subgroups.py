"""The subgroups that subsets of the moves generate, as a goal's labels see them.

Like labels may change places at no cost, so an orbit that has any counts as freely permuted. That
can make a group larger than what its moves reach. Nothing here is a proof.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import TypeAlias

import numpy as np

from cayleyd.arrays import Indices, Permutation, State, Word
from cayleyd.native.budget import Budget
from cayleyd.native.permutations import Mixer, orbit_roots
from cayleyd.native.schreier_sims import Chain
from cayleyd.puzzles.group import CHAIN_BYTES
from cayleyd.puzzles.parts import different_moves
from cayleyd.puzzles.pieces import members, ranks
from cayleyd.puzzles.puzzle import Puzzle
from cayleyd.puzzles.sequences import Sequences, canonical_sequences
from cayleyd.puzzles.symmetry import Symmetry, symmetries

Moves: TypeAlias = tuple[int, ...]
"""Indices into `Lattice.moves`, in rising order."""


@dataclass(frozen=True, eq=False)
class Subgroup:
    moves: Moves
    generators: Permutation
    """Those of the moves, and then those of the free orbits."""
    orbits: Indices
    """For each cell, the number of its orbit."""
    labels: Indices
    """Equal for the cells of a free orbit, and different for all others."""
    chain: Chain
    """Of what the moves do to the other cells."""

    @cached_property
    def nats(self) -> float:
        """The logarithm of its order."""
        free = sum(math.lgamma(size + 1) for size in np.bincount(self.labels).tolist())
        return round(free + math.log(math.prod(self.chain.orbit_sizes)), 6)

    @cached_property
    def sequences(self) -> Sequences:
        return canonical_sequences(self.generators[: len(self.moves)].argsort().astype(np.uint16))

    def contains(self, permutation: Permutation) -> bool:
        keeps_orbits = np.array_equal(self.orbits[permutation], self.orbits)
        return keeps_orbits and self.chain.contains(_bound(permutation[None], self.labels)[0])

    def elements(self, count: int) -> Permutation:
        """Nearly uniform ones, and always the same."""
        mixer = _mixed(self.generators)
        return np.stack([mixer.next(4) for _ in range(count)])


class Lattice:
    """No label of `goal` may appear in two orbits."""

    def __init__(self, puzzle: Puzzle, goal: State) -> None:
        self.puzzle, self.goal = puzzle, goal
        self.moves: Word = different_moves(puzzle.generators)
        self.generators: Permutation = puzzle.generators[self.moves]
        self.every_move: Moves = tuple(range(len(self.moves)))

    @cached_property
    def symmetries(self) -> list[Symmetry]:
        return symmetries(self.generators, self.goal)

    def keeping(self, *subsets: Moves) -> list[Symmetry]:
        """The symmetries that take each of these to itself."""
        kept = np.ones(len(self.symmetries), np.bool_)
        for moves in map(list, subsets):
            kept &= (np.sort(self._renamings[:, moves]) == moves).all(axis=1)
        return list(compress(self.symmetries, kept))

    def images(self, moves: Moves) -> set[Moves]:
        """Its symmetric copies."""
        return set(map(tuple, np.sort(self._renamings[:, list(moves)]).tolist()))

    def subgroup(self, moves: Iterable[int], budget: Budget) -> Subgroup:
        moves = tuple(sorted(moves))
        generators = self.generators[list(moves)]
        orbits = ranks(orbit_roots(np.vstack([generators, _symmetric(self.goal)])))
        free = np.isin(orbits, orbits[np.bincount(self.goal)[self.goal] > 1])
        labels = ranks(np.where(free, -1 - orbits, np.arange(len(free))))
        generators = np.vstack([generators, _symmetric(labels)])
        bound = _bound(generators, labels)
        mixer = _mixed(bound)
        chain = Chain(np.vstack([*(mixer.next(20) for _ in range(3)), bound]), CHAIN_BYTES)
        chain.verify(budget)
        return Subgroup(moves, generators, orbits, labels, chain)

    @cached_property
    def _renamings(self) -> Indices:
        return np.stack([symmetry.moves for symmetry in self.symmetries])


def _symmetric(labels: Indices | State) -> Permutation:
    """Generators of every permutation that keeps the labels, the identity among them."""
    rows = [cells := np.arange(len(labels), dtype=np.uint16)]
    for alike in (it for it in members(labels.astype(np.int64)) if len(it) > 1):
        for cycle in alike[:2], alike:
            rows.append(cells.copy())
            rows[-1][cycle] = np.roll(cycle, 1)
    return np.stack(rows)


def _bound(permutations: Permutation, labels: Indices) -> Permutation:
    """With the cells of the free orbits left where they are."""
    free = np.bincount(labels)[labels] > 1
    return np.where(free, np.arange(len(labels), dtype=np.uint16), permutations)


def _mixed(generators: Permutation) -> Mixer:
    mixer = Mixer(generators, seed=0)
    mixer.next(40 * generators.shape[1].bit_length() + 10 * len(generators))
    return mixer
