"""The patterns of a goal: labellings of its cells that tell less than its own labels do.

A labelling is written as the least cell of each cell's class. All those made here keep like labels
alike, and tell a cell's orbit. Unless there are wildcards, they also tell the rest of its piece.
"""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Permutation, State
from cayleyd.native.budget import Budget
from cayleyd.native.permutations import Mixer, orbit_roots
from cayleyd.native.schreier_sims import Chain
from cayleyd.puzzles import pieces
from cayleyd.puzzles.group import CHAIN_BYTES
from cayleyd.puzzles.parts import different_moves
from cayleyd.puzzles.puzzle import Puzzle
from cayleyd.puzzles.symmetry import Symmetry, symmetries

Labelling: TypeAlias = State

MOST_CELLS, MOST_MOVES = 256, 256
SYMMETRIC_MOVES = 128
"""With more, no symmetries are looked for."""
SUBGROUP_CHAINS, PROBES = 24, 48


def least_cells(labels: NDArray[Any]) -> Labelling:
    _, firsts, classes = np.unique(labels, return_index=True, return_inverse=True)
    return firsts[classes].astype(np.uint16)


def meet(one: Labelling, other: Labelling) -> Labelling:
    """The coarsest that tells all that they do."""
    return least_cells(one * np.uint16(MOST_CELLS) + other)


def refines(fine: Labelling, coarse: Labelling) -> bool:
    return np.array_equal(coarse[fine], coarse)


def different(labellings: Iterable[Labelling]) -> list[Labelling]:
    return list({it.tobytes(): it for it in labellings}.values())


def chain_of(generators: Permutation, budget: Budget) -> Chain:
    mixer = Mixer(generators, seed=0)
    chain = Chain(np.vstack([*(mixer.next(60) for _ in range(3)), generators]), CHAIN_BYTES)
    chain.verify(budget)
    return chain


class Labellings:
    """No label of `goal` may appear in two orbits. If `whole`, each label tells its whole piece."""

    def __init__(self, puzzle: Puzzle, goal: State, whole: bool, budget: Budget) -> None:
        self.puzzle, self.goal, self.whole = puzzle, goal, whole
        self.moves = different_moves(puzzle.generators)
        self.generators = puzzle.generators[self.moves]
        self.blank, self.finest = least_cells(pieces.orbit_numbers(puzzle)), least_cells(goal)
        self._chain = chain_of(self.generators, budget)
        self._order = math.prod(self._chain.orbit_sizes)
        self._weights = np.random.default_rng(0).integers(2**63, size=len(self.symmetries))

    @cached_property
    def symmetries(self) -> list[Symmetry]:
        if len(self.moves) > SYMMETRIC_MOVES:
            return [Symmetry.identity(self.generators)]
        return symmetries(self.generators, self.goal)

    @cached_property
    def images(self) -> Indices:
        """Of the cells, under each symmetry."""
        return np.stack([it.cells for it in self.symmetries])

    @cached_property
    def kinds(self) -> list[Indices]:
        """The orbits of pieces that can be out of place, as in `pieces.pieces`."""
        stray = self.finest != self.blank
        return [kind for kind in pieces.pieces(self.puzzle) if stray[kind].any()]

    def states(self, labelling: Labelling) -> float:
        """About how many the moves reach."""
        return self._order / self._chain.stabiliser_order(labelling, PROBES)

    def keeping(self, labelling: Labelling) -> Indices:
        """The numbers of the symmetries that take its classes to its classes."""
        moved = labelling[self.images]
        return np.flatnonzero((moved[:, labelling] == moved).all(axis=1))

    def symmetrised(self, labelling: Labelling, group: Indices) -> Labelling:
        """The meet of its images. It goes by a hash, so only `keeping` says what keeps it."""
        return least_cells(self._weights[: len(group)] @ labelling[self.images[group]])

    def only(self, labelling: Labelling, kinds: Iterable[Indices]) -> Labelling:
        """With the other kinds of piece blank."""
        kept = self.blank.copy()
        for kind in kinds:
            kept[kind] = labelling[kind]
        return kept

    @cached_property
    def singles(self) -> list[Labelling]:
        """Each marks one piece, and any that are like it, with its twist or without."""
        return different(it for kind in self.kinds for it in self._singles(kind))

    @cached_property
    def features(self) -> list[Labelling]:
        """What patterns are made of: singles, and what a subgroup leaves unchanged in one kind of
        piece. A 3x3x3's flips, twists and slices are those of its subgroups with half turns."""
        found = different(
            self._closed(self.only(labelling, [kind]))
            for orbits in different(self._subgroup_orbits())
            for labelling in (orbits, self._untwisted(orbits))
            for kind in self.kinds
        )
        return [it for it in different([*self.singles, *found]) if (it != self.blank).any()]

    def _singles(self, kind: Indices) -> Iterator[Labelling]:
        for piece in kind:
            marked = np.isin(self.finest, self.finest[piece])
            yield self._closed(np.where(marked, self.finest, self.blank + MOST_CELLS))
            yield self._closed(self.blank + MOST_CELLS * marked)

    def _subgroup_orbits(self) -> Iterator[Labelling]:
        """Along random chains of the subgroups that moves and their squares generate."""
        squares = np.take_along_axis(self.generators, self.generators, axis=1)
        elements, random = np.vstack([self.generators, squares]), np.random.default_rng(0)
        for _ in range(SUBGROUP_CHAINS):
            taken, last = [_cycling(self.finest)], self.finest
            for element in random.permutation(elements):
                orbits = orbit_roots(np.stack([*taken, element])).astype(np.uint16)
                if (orbits != self.blank).any() and (orbits != last).any():
                    taken.append(element)
                    yield (last := orbits)

    def _untwisted(self, labelling: Labelling) -> Labelling:
        joined = orbit_roots(np.stack([_cycling(labelling), self._twisting]))
        return joined.astype(np.uint16)

    @cached_property
    def _twisting(self) -> Permutation:
        piece_of = np.empty(self.puzzle.cells, np.int64)
        for kind in pieces.pieces(self.puzzle):
            piece_of[kind] = kind[:, :1]
        return _cycling(piece_of)

    def _closed(self, labels: NDArray[Any]) -> Labelling:
        labelling = meet(least_cells(labels), self.blank)
        seen = labelling
        for mates in pieces.companions(self.puzzle).T if self.whole else ():
            seen = meet(seen, labelling[mates])
        return seen


def _cycling(labels: NDArray[Any]) -> Permutation:
    """One whose cycles are the classes."""
    order = labels.argsort(kind="stable")
    ends = np.r_[labels[order[1:]] != labels[order[:-1]], True]
    cycling = np.empty(len(labels), np.uint16)
    cycling[order] = np.where(ends, least_cells(labels)[order], np.roll(order, -1))
    return cycling
