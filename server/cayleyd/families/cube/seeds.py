"""Finds the short commutators that cycle three pieces of one orbit of a cube."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices
from cayleyd.families.cube.moves import CUBE
from cayleyd.search.insertion.plan import Turn

AMOUNTS = 1, 2, -1
LONGEST = 12
"""Longer seeds seldom cancel enough to pay, and slow both the tables and the scans."""


def commutators(size: int, cells: Indices) -> Iterator[list[Turn]]:
    """Every `x b x' b'` that does so, with `b` one of `y z y'` and `y z y' z'`.

    In a word this short, faces that leave the corners be cancel outright. So the word is just as
    clean on a larger cube.
    """
    turns = list(product(range(3 * size), AMOUNTS))
    forward = CUBE.member(size).generators[::2].astype(np.uint8)
    half = np.take_along_axis(forward, forward, axis=1)
    moves = np.stack([forward, half, forward.argsort().astype(np.uint8)], axis=1)
    moves = moves.reshape(len(turns), -1)
    undo = moves.argsort().astype(np.uint8)
    axes = np.arange(len(turns)) // (len(AMOUNTS) * size)
    y, z = np.nonzero(axes[:, None] != axes)
    conjugates = _then(_then(moves[y], moves[z]), undo[y])
    in_orbit = np.isin(np.arange(moves.shape[1]), cells)
    for length, inner in (3, conjugates), (4, _then(conjugates, undo[z])):
        for x, move in enumerate(moves):
            # x b and b x differ in just as many cells as their commutator moves.
            moved = move.take(inner) != inner.take(move, axis=1)
            found = np.flatnonzero(moved.sum(axis=1, dtype=np.uint8) == 3 * cells.shape[1])
            found = found[~moved[found][:, ~in_orbit].any(axis=1)]
            if length == 4:  # with x on the axis of y or z, this is a shorter word in disguise
                found = found[(axes[y[found]] != axes[x]) & (axes[z[found]] != axes[x])]
            for i in found:
                pair = [turns[y[i]], turns[z[i]]]
                b = (pair + [(layer, -amount) for layer, amount in pair])[:length]
                if 2 * sum(abs(amount) for _, amount in [turns[x], *b]) <= LONGEST:
                    yield [turns[x], *b, *_undone([turns[x]]), *_undone(b)]


def _then(first: NDArray[np.uint8], second: NDArray[np.uint8]) -> NDArray[np.uint8]:
    return np.take_along_axis(first, second, axis=1)


def _undone(turns: list[Turn]) -> list[Turn]:
    return [(layer, -amount) for layer, amount in reversed(turns)]
