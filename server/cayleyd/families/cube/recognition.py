"""Finds cubes: three sets of quarter turns that commute, and the layers that they tell apart."""

from collections.abc import Iterator

import numpy as np

from cayleyd import limits
from cayleyd.arrays import Indices, Permutation
from cayleyd.families.cube.layout import AXES, QUARTERS
from cayleyd.families.cube.moves import CUBE
from cayleyd.families.guessing import Generators, Guess
from cayleyd.families.runs import MemberAxes, Runs
from cayleyd.native.permutations import orbit_roots

CORNER_QUARTERS = np.array([[0, 1], [3, 2]])
"""How far round its layer a piece is, by the faces that it touches on the next two axes."""


def guesses(generators: Generators) -> Iterator[Guess]:
    sets = generators.commuting(np.flatnonzero(generators.orders == QUARTERS))[:AXES]
    if len(sets) < AXES:
        return
    turns = [generators.rows[moves] for moves in sets]
    if (places := _coordinates(turns)) is None:
        return
    size = int(places.max()) + 1
    if 6 * size * size > limits.CELLS.value or (samples := _samples(places, size)) is None:
        return
    outer = places // (size - 1) % 2
    moves, axes, amounts = [], [], []
    for axis, cells in enumerate(samples):
        around = CORNER_QUARTERS[outer[(axis + 1) % AXES], outer[(axis + 2) % AXES]]
        images = generators.rows[:, cells]
        quarters = (around[images] - around[cells]) % QUARTERS
        layers = np.zeros((len(images), size), np.int64)
        layers[:, places[axis, cells]] = quarters
        fits = (layers[:, places[axis, cells]] == quarters).all(axis=1) & quarters.any(axis=1)
        fits &= (places[axis, images] == places[axis, cells]).all(axis=1)
        for move in np.flatnonzero(fits).tolist():
            if generators.commute(move, sets[axis][0]):
                moves.append(move)
                axes.append(axis)
                amounts.append(layers[move])
    if moves:
        runs = Runs(np.array(axes), np.array(amounts))
        yield Guess(MemberAxes(CUBE.member(size)), np.array(moves), runs)


def _samples(places: Indices, size: int) -> list[Indices] | None:
    """For each axis, the cells of the four edges along it, unless some layer has none."""
    on_face = (places == 0) | (places == size - 1)
    samples = [np.flatnonzero(np.delete(on_face, axis, 0).all(axis=0)) for axis in range(AXES)]
    crossed = (np.unique(places[axis, cells]).tolist() for axis, cells in enumerate(samples))
    return samples if all(layers == list(range(size)) for layers in crossed) else None


def _layers(turns: Permutation, orbit_of: Indices) -> Indices | None:
    """Numbers the sets of cells that the same turns move. The two that hold corners come first."""
    layers = np.zeros(turns.shape[1], np.int64)
    for moved in turns != np.arange(turns.shape[1]):
        halves = 2 * layers + moved
        layers = (np.cumsum(np.bincount(halves) > 0) - 1)[halves]
    count = layers.max() + 1
    met = np.bincount(np.unique(orbit_of * count + layers) // count)
    sizes = np.bincount(orbit_of) * (met == 2)  # centres can lie in two layers too, but are fewer
    faces = np.isin(np.arange(count), layers[orbit_of == sizes.argmax()])
    return (~faces).argsort(kind="stable").argsort()[layers] if sizes.any() else None


def _coordinates(turns: list[Permutation]) -> Indices | None:
    """The layer of each cell on each axis, as a cube numbers them. -1 for some centres.

    A quarter turn of a face takes the edge along the first axis to an edge along another, which
    carries the numbering over. A second turn takes each layer to its opposite.
    """
    orbit_of = orbit_roots(np.vstack(turns)).astype(np.int64)
    layers = [found for it in turns if (found := _layers(it, orbit_of)) is not None]
    if len(layers) < AXES:
        return None
    places = np.empty((AXES, len(layers[0])), np.int64)
    numbers = None
    for axis, about in (1, 2), (2, 1):
        edges = np.flatnonzero((layers[axis] < 2) & (layers[about] < 2))
        for turn in turns[about]:
            if len(edge := edges[turn[turn[edges]] != edges]):
                break
        else:
            return None
        edge = edge[layers[about][edge] == layers[about][edge[0]]]
        if numbers is None:
            numbers = _numbered(layers[0], turns[0], edge, turn[turn[edge]])
            places[0] = numbers[layers[0]]
        carried = np.full(layers[axis].max() + 1, -1)
        carried[layers[axis][turn[edge]]] = places[0, edge]
        places[axis] = carried[layers[axis]]
    return places if places.max() > 0 else None


def _numbered(layers: Indices, turns: Permutation, edge: Indices, opposite: Indices) -> Indices:
    """A number for each layer. Those that turn with a face in many blocks come nearest to it."""
    count = layers.max() + 1
    mirror, cells = np.full(count, -1), np.zeros(count, np.int64)
    mirror[layers[edge]], cells[layers[edge]] = layers[opposite], edge
    if not np.array_equal(mirror[:2], [1, 0]):
        return np.full(count, -1)
    moved = (turns[:, cells] != cells).astype(np.int64)
    pull = (moved[:, 0] - moved[:, 1]) @ moved
    real = np.flatnonzero(mirror >= 0)
    ties = np.sign(real - mirror[real]) * (count - np.minimum(real, mirror[real]))
    numbers = np.full(count, -1)
    numbers[real[np.lexsort((ties, pull[mirror[real]] - pull[real]))]] = np.arange(len(real))
    return numbers
