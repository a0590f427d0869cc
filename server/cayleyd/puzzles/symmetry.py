"""Symmetries: renamings of the cells that take moves to moves and the goal to itself, relabelled.

They are found as a graph's automorphisms are. Cells and moves get colours that no symmetry can
change; one of a colour is singled out, and tried against each of the others.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Permutation, State

MOST_SYMMETRIES = 256
MOST_REFINEMENTS = 400
"""Bounds the search. A symmetry that is missed costs memory, never a result."""

Colours: TypeAlias = NDArray[np.uint64]
"""One for each move, and then one for each cell."""


@dataclass(frozen=True, eq=False)
class Symmetry:
    moves: Indices
    cells: Indices
    """The image of each."""

    def then(self, other: "Symmetry") -> "Symmetry":
        return Symmetry(other.moves[self.moves], other.cells[self.cells])

    @staticmethod
    def identity(generators: Permutation) -> "Symmetry":
        return Symmetry(np.arange(len(generators)), np.arange(generators.shape[1]))


def symmetries(generators: Permutation, goal: State) -> list[Symmetry]:
    """One symmetry for each way of renaming the moves, the identity first."""
    search = _Search(generators, goal)
    found: list[Symmetry] = []
    group = [Symmetry.identity(generators)]
    for level, (colours, base) in reversed(list(enumerate(search.levels))):
        if base >= len(generators):
            continue
        for image in np.flatnonzero(colours == colours[base]).tolist():
            if any(symmetry.moves[base] == image for symmetry in group):
                continue
            if (symmetry := search.match(level + 1, search.single_out(colours, image))) is None:
                continue
            found.append(symmetry)
            if len(larger := _closure(group, found)) > MOST_SYMMETRIES:
                return group
            group = larger
    return group


def _closure(group: list[Symmetry], generators: list[Symmetry]) -> list[Symmetry]:
    elements, seen = list(group), {symmetry.moves.tobytes() for symmetry in group}
    for element in elements:
        for product in map(element.then, generators):
            if len(seen) <= MOST_SYMMETRIES and product.moves.tobytes() not in seen:
                seen.add(product.moves.tobytes())
                elements.append(product)
    return elements


class _Search:
    def __init__(self, generators: Permutation, goal: State) -> None:
        self._generators, self._goal, self._moves = generators, goal, len(generators)
        self._still = (generators == np.arange(len(goal))).astype(np.uint64)
        self._relations = _relations(generators)
        self._refinements = 0
        self.levels: list[tuple[Colours, int]] = []
        """The colours before each choice, and the move or cell that was then singled out."""
        colours = self._refine((np.arange(self._moves + len(goal)) < self._moves).astype(np.uint64))
        while (base := _first_shared(colours)) is not None:
            self.levels.append((colours, base))
            colours = self.single_out(colours, base)
        self._final = colours

    def single_out(self, colours: Colours, index: int) -> Colours:
        return self._refine(colours + (np.arange(len(colours)) == index))

    def match(self, level: int, colours: Colours) -> Symmetry | None:
        """A symmetry that takes the colours of that level to these."""
        wanted = self.levels[level][0] if level < len(self.levels) else self._final
        if not np.array_equal(np.sort(wanted), np.sort(colours)):
            return None
        if level == len(self.levels):
            return self._checked(colours.argsort()[wanted.argsort().argsort()])
        for image in np.flatnonzero(colours == wanted[self.levels[level][1]]).tolist():
            if self._refinements > MOST_REFINEMENTS:
                break
            if symmetry := self.match(level + 1, self.single_out(colours, image)):
                return symmetry
        return None

    def _checked(self, images: Indices) -> Symmetry | None:
        """Colours are hashes, and lower bounds will rest on this symmetry."""
        moves, cells = images[: self._moves], images[self._moves :] - self._moves
        renamed = np.zeros_like(self._goal)
        renamed[self._goal] = self._goal[cells]
        keeps_goal = np.array_equal(renamed[self._goal], self._goal[cells])
        keeps_moves = np.array_equal(self._generators[moves][:, cells], cells[self._generators])
        return Symmetry(moves, cells) if keeps_goal and keeps_moves else None

    def _refine(self, colours: Colours) -> Colours:
        """Mixes each colour with those around it, until that tells no more of them apart."""
        self._refinements += 1
        kinds = 0
        while kinds < (kinds := len(np.unique(colours))):
            moves, cells = np.split(_mix(colours), [self._moves])
            arrows = _mix(_mix(moves[:, None] + cells[self._generators]) + cells + self._still)
            alike = np.zeros_like(cells)
            np.add.at(alike, self._goal, _mix(cells))
            related = _mix(self._relations + moves).sum(1)
            colours = np.concatenate([arrows.sum(1) + related, arrows.sum(0) + alike[self._goal]])
        return colours


def _relations(generators: Permutation) -> Colours:
    """For two moves, a hash of how many cells their product and their commutator leave alone.

    Without it, a move that is singled out says little of which the others are.
    """
    products = generators[:, generators]
    fixed = (products == np.arange(generators.shape[1])).sum(2)
    commuting = (products == products.swapaxes(0, 1)).sum(2)
    return _mix((fixed << 16 | commuting).astype(np.uint64))


def _first_shared(colours: Colours) -> int | None:
    _, first, counts = np.unique(colours, return_index=True, return_counts=True)
    return int(first[counts > 1].min()) if (counts > 1).any() else None


def _mix(values: Colours) -> Colours:
    mixed: Colours = (values + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93)
    return mixed ^ mixed >> np.uint64(29)
