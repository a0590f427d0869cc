"""A cube's orbits: an embedded 2x2x2 or 3x3x3, its *core*, and orbits of 24 wings or centres.

An orbit is disturbed only by the faces and by the slices at one or two depths. So it behaves as
in the smallest cube that has its kind, and four kinds cover every size.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cayleyd.arrays import Indices, Word
from cayleyd.families.cube.moves import CUBE
from cayleyd.families.cube.seeds import commutators
from cayleyd.memo import memoised
from cayleyd.puzzles.pieces import pieces
from cayleyd.search.insertion.plan import Kind, Layout, Orbit, Turn

AXES = 3
QUARTERS = 4


@dataclass(frozen=True)
class Model:
    """The smallest cube with an orbit of one kind, and the orbit's place on its first face."""

    name: str
    size: int
    row: int
    column: int

    def cells(self) -> Indices:
        return _model_cells(self.size, self.row * self.size + self.column)

    def seeds(self) -> Iterator[list[Turn]]:
        return commutators(self.size, self.cells())

    def orbit(self, size: int, depths: list[int]) -> Orbit:
        """The orbit of a larger cube that its slices at `depths` cross."""
        layers = spanned(size, depths)
        kind = Kind(("cube", self.name), self.seeds)
        return Orbit(
            kind, embedded_cells(size, layers)[self.cells()], embedded_moves(size, layers)[::2]
        )


WINGS = Model("wings", 4, 0, 1)
DIAGONAL = Model("diagonal centres", 4, 1, 1)
STRAIGHT = Model("straight centres", 5, 1, 2)
OBLIQUE = Model("oblique centres", 6, 1, 2)


@memoised
def _model_cells(size: int, cell: int) -> Indices:
    return next(kind for kind in pieces(CUBE.member(size)) if cell in kind)


def spanned(size: int, depths: list[int]) -> Indices:
    """The layers of one axis that lie at the faces and at `depths` from either face."""
    near = [0, *depths]
    return np.array(list(dict.fromkeys(near + [size - 1 - depth for depth in reversed(near)])))


def embedded_cells(size: int, layers: Indices) -> Indices:
    """The cells of the small cube that `layers` cut from a large one."""
    return ((np.arange(6)[:, None, None] * size + layers[:, None]) * size + layers).ravel()


def embedded_moves(size: int, layers: Indices) -> Word:
    forward = 2 * (np.arange(AXES)[:, None] * size + layers)
    return (forward[:, :, None] + np.arange(2)).ravel().astype(np.int32)


def core_layers(size: int) -> Indices:
    return spanned(size, [size // 2] * (size % 2))


def core_orbits(size: int) -> list[Indices]:
    """The cells of the corners, and of the middle edges and centres if there are any."""
    layers = core_layers(size)
    outer = np.isin(layers, [0, size - 1]).astype(np.int64)
    sides = np.tile((outer[:, None] + outer).ravel(), 6)
    return [embedded_cells(size, layers)[sides == count] for count in np.unique(sides)]


@memoised
def layout(size: int) -> Layout:
    """The wings come first, from the outermost in."""
    depths = range(1, size // 2)
    orbits = [model.orbit(size, [depth]) for model in (WINGS, DIAGONAL) for depth in depths]
    orbits += [STRAIGHT.orbit(size, [depth, size // 2]) for depth in depths if size % 2]
    orbits += [OBLIQUE.orbit(size, [i, j]) for i in depths for j in depths if i != j]
    axes = np.arange(AXES, dtype=np.int32).repeat(2 * size)
    return Layout(axes, np.full_like(axes, QUARTERS), orbits)
