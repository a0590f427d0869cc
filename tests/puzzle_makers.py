"""Puzzles of no built-in family."""

from itertools import product

import numpy as np

from disguises import of_rows


def torus(rows, columns, amounts=(1, -1)):
    """Each row and each column slides round."""
    grid, moves = np.arange(rows * columns).reshape(rows, columns), []
    for line, amount in product([*grid, *grid.T], amounts):
        moves.append(move := np.arange(grid.size))
        move[line] = np.roll(line, amount)
    return of_rows(moves)


def cuboid(*sizes):
    """Square layers make quarter turns, and the others half turns."""
    stickers = [
        (*place, *np.eye(3, dtype=int)[axis] * side)
        for axis, side in product(range(3), (-1, 1))
        for place in product(*(range(1 - size, size, 2) for size in sizes))
        if place[axis] == side * (sizes[axis] - 1)
    ]
    numbers, moves = {sticker: number for number, sticker in enumerate(stickers)}, []
    for axis in range(3):
        u, v, turn = (axis + 1) % 3, (axis + 2) % 3, np.eye(3, dtype=int)
        turn[[u, u, v, v], [u, v, u, v]] = 0, -1, 1, 0
        turns = [turn, turn.T] if sizes[u] == sizes[v] else [turn @ turn]
        for turn, layer in product(turns, range(1 - sizes[axis], sizes[axis], 2)):
            both = np.kron(np.eye(2, dtype=int), turn)
            moves.append(
                [numbers[tuple(both @ it) if it[axis] == layer else it] for it in stickers]
            )
    return of_rows(moves)


def sparse(pieces, seed, twists=1, inverses=True):
    """Overlapping short cycles of pieces, which twist them at random."""
    random, moves = np.random.default_rng(seed), []
    for first in range(0, pieces - 1, 3):
        ring = np.union1d(np.arange(first, first + 4) % pieces, random.integers(pieces, size=1))
        move, turned = np.arange(pieces * twists).reshape(pieces, -1), random.integers(99, size=5)
        turned[0] -= turned[: len(ring)].sum() * (seed % 2)
        move[ring] = [
            np.roll(it, by) for it, by in zip(move[np.roll(ring, 1)], turned, strict=False)
        ]
        moves += [move.ravel(), move.ravel().argsort()][: 1 + inverses]
    return of_rows(moves)


def edge_turning_cube():
    """A deep cut: each move turns half of the 24 quarters of faces about an edge's axis."""
    units = np.vstack([np.eye(3, dtype=int), -np.eye(3, dtype=int)])
    places = [tuple(2 * a + b) for a, b in product(units, units) if a @ b == 0]
    axes = [a + b for a, b in product(units, units) if a @ b == 0 and tuple(a) > tuple(b)]
    return of_rows(
        [
            [places.index(tuple((it @ axis) * axis - it) if it @ axis > 0 else it) for it in places]
            for axis in axes
            if tuple(axis) > (0, 0, 0)
        ]
    )
