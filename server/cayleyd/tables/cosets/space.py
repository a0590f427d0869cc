"""Builds the coset space of a pattern, and says how states of the whole puzzle are read for it."""

import math
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Permutation
from cayleyd.native.budget import Budget
from cayleyd.native.coset_tables import Bounds
from cayleyd.native.cosets import Collision, CosetSpace, Orbit
from cayleyd.native.permutations import Mixer, orbit_roots
from cayleyd.native.schreier_sims import Chain
from cayleyd.puzzles import pieces
from cayleyd.puzzles.parts import action
from cayleyd.puzzles.symmetry import Symmetry
from cayleyd.tables.cosets.labellings import MOST_CELLS, Labellings, chain_of
from cayleyd.tables.cosets.split import Split

FRUGAL_SEEDS, MOST_SEEDS = 3, 20
"""With the first few, one cell of each piece is read. After them all are."""
MOST_EXPECTED = 1 << 25


class Space:
    """Its *part* is the cells in which the pattern can change. All else here is numbered by that.

    Its edges are those of the moves or, if `backward`, of their undoing.
    """

    def __init__(
        self, labellings: Labellings, split: Split, backward: bool, budget: Budget
    ) -> None:
        self._labellings, self._split, self._budget = labellings, split, budget
        blank = labellings.blank
        self._part = part = np.flatnonzero(np.isin(blank, blank[split.pattern != blank]))
        moves = action(labellings.puzzle, part, labellings.moves)
        self._moves = moves.argsort().astype(np.uint16) if backward else moves
        self._images = np.searchsorted(part, labellings.images[split.group][:, part])

        self._base_labels = labels = pieces.ranks(split.base[part])
        stirred = np.flatnonzero(np.isin(blank[part], blank[split.base != blank]))
        renamings, expected = _renamings(labels, self._images), split.base_states
        base, self._base_read = self._orbit(
            labels, self._moves, self._images, renamings, stirred, part[stirred], expected
        )

        stabiliser, pattern = self._stabiliser(base), split.pattern[part]
        roots = orbit_roots(stabiliser)
        self._cells = cells = np.flatnonzero(np.isin(roots, roots[pattern != pattern[roots]]))
        if not len(cells):
            self._cells = cells = np.arange(len(part))
        self._fibre_labels = labels = pieces.ranks(pattern[cells])
        within, plain = np.searchsorted(cells, stabiliser[:, cells]), np.arange(len(cells))[None]
        expected = labellings.states(split.pattern) / base.states
        fibre, _ = self._orbit(labels, within, plain, plain, plain[0], part[cells], expected)

        inner = np.searchsorted(cells, self._images[:, cells])
        self._renamings = _renamings(labels, inner)
        self.cosets = CosetSpace(
            base,
            fibre,
            cells.tolist(),
            _bytes(np.vstack([self._moves, self._images]).argsort()),
            _bytes(np.vstack([plain.repeat(len(moves), 0), inner])),
            _bytes(self._renamings),
            chain_of(within.astype(np.uint16), budget).transversals(),
            budget,
        )

    @property
    def states(self) -> int:
        return self.cosets.base.states * self.cosets.fibre.states

    def shape(self, bits: int) -> tuple[int, int]:
        """Of a table, in words."""
        return self.cosets.base.classes, self.cosets.row_entries * bits // 64

    def fibre(self, number: int) -> NDArray[np.uint8]:
        """The states that share the representative of a class. The pattern must be the finest."""
        goal, cells = _bytes(self._labellings.goal), self._part[self._cells]
        labels = np.zeros(len(cells), np.uint8)
        labels[self._fibre_labels] = goal[cells]
        states = np.tile(goal, (self.cosets.fibre.states, 1))
        states[:, cells] = labels[self.cosets.fibre.representatives]
        sources = np.arange(len(goal))
        for move in self.cosets.base.word(number):
            sources[self._part] = sources[self._part][self._moves[move]]
        return states.take(sources, axis=1)

    def images(self, states: NDArray[np.uint8], number: int) -> NDArray[np.uint8]:
        """Of those of that fibre, in each fibre of its class."""
        goal, base = self._labellings.goal, self.cosets.base.representatives[number]
        whole = self._labellings.images[self._split.group]
        bases = np.take_along_axis(
            _renamings(self._base_labels, self._images), base[self._images].astype(np.int64), 1
        )
        chosen = whole[np.unique(bases, axis=0, return_index=True)[1]]
        pairs = zip(_bytes(_renamings(goal.astype(np.int64), chosen)), chosen, strict=True)
        return np.concatenate([renaming[states[:, cells]] for renaming, cells in pairs])

    def add_view(self, bounds: Bounds, symmetry: Symmetry, inverse: bool, stirring: int) -> None:
        """One that looks up the image of a state under any symmetry of the goal."""
        cells, goal = symmetry.cells[self._part], self._labellings.goal
        base_labels, fibre_labels = np.zeros((2, MOST_CELLS), np.int64)
        base_labels[goal[cells]] = self._base_labels
        fibre_labels[goal[cells[self._cells]]] = self._fibre_labels
        fibre_cells = np.pad(cells[self._images], ((0, 0), (0, MOST_CELLS - len(cells))))
        bounds.add_view(
            cells[self._base_read],
            base_labels,
            fibre_cells,
            self._renamings[:, fibre_labels],
            inverse,
            stirring,
        )

    def _orbit(
        self,
        labels: Indices,
        generators: Permutation | Indices,
        images: Indices,
        renamings: Indices,
        read: Indices,
        cells: Indices,
        expected: float,
    ) -> tuple[Orbit, Indices]:
        """With the part of `read` that it reads. Those are these `cells` of the whole puzzle."""
        firsts = np.concatenate([kind[:, 0] for kind in self._labellings.kinds])
        frugal = read[np.isin(cells, firsts)] if self._labellings.whole else read
        listed = partial(
            Orbit, _bytes(labels), _bytes(generators), _bytes(images), _bytes(renamings)
        )
        room, seed = int(min(MOST_EXPECTED, expected)), 0
        while True:
            chosen = frugal if seed < FRUGAL_SEEDS and len(frugal) else read
            try:
                return listed(chosen.tolist(), room, seed, self._budget), chosen
            except Collision:
                seed += 1
                if seed == MOST_SEEDS:
                    raise

    def _stabiliser(self, base: Orbit) -> Permutation:
        """Generators of that of the base labelling: random ones, until it has its order."""
        moves, budget, random = self._moves, self._budget, np.random.default_rng(0)
        mixer, element, found = Mixer(moves, seed=1), moves[0], list[Permutation]()
        order = _order(chain_of(moves, budget)) // base.states
        while len(found) < 3 or _order(chain_of(np.stack(found), budget)) < order:
            budget.check()
            # With many moves, a mixer alone may keep to a subgroup.
            for factor in mixer.next(60), *moves[random.random(len(moves)) < 0.5]:
                element = element[factor]
            place = base.find(_bytes(self._base_labels[element]))
            assert place is not None
            there, image = np.arange(len(self._part)), self._images[place[1]]
            for move in base.word(place[0]):
                there = there[self._moves[move]]
            found.append(image.argsort()[element[image]][there.argsort()].astype(np.uint16))
        return np.stack(found)


def _order(chain: Chain) -> int:
    return math.prod(chain.orbit_sizes)


def _bytes(array: NDArray[Any]) -> NDArray[np.uint8]:
    return np.ascontiguousarray(array, np.uint8)


def _renamings(labels: Indices, images: Indices) -> Indices:
    """For each symmetry, the permutation of the labels with which it keeps them."""
    renamings = np.tile(np.arange(len(labels)), (len(images), 1))
    np.put_along_axis(renamings, labels[images], labels[None], axis=1)
    return renamings
