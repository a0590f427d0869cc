"""Finds globes: rows that turn side by side, and flips that swap half of each with its opposite."""

from collections.abc import Iterator

import numpy as np

from cayleyd.arrays import Indices, Permutation
from cayleyd.families.globe.moves import GLOBE
from cayleyd.families.guessing import MOST_TRIED, Dial, Generators, Guess
from cayleyd.native.permutations import cycle_lengths, orbit_roots
from cayleyd.puzzles.pieces import ranks


def guesses(generators: Generators) -> Iterator[Guess]:
    if not (sets := generators.commuting(np.flatnonzero(generators.orders > 2))):
        return
    row_of = ranks(orbit_roots(generators.rows[sets[0]]))
    count, width = len(widths := np.bincount(row_of)), int(widths[0])
    if count < 2 or width % 2 or (widths != width).any():
        return
    halves = [
        it for it in generators.involutions() if generators.supports[it] == count // 2 * width
    ]
    flips = [flip for flip in generators.rows[halves] if (row_of[flip] != row_of).any()]
    rows = _rows(generators, sets[0], row_of) if flips else []
    for flip in flips[:MOST_TRIED] if rows else ():
        if (grid := _grid(rows, row_of, flip, flips)) is not None:
            yield generators.as_member(GLOBE.member(count - 1, width // 2), grid.ravel())


def _rows(generators: Generators, turns: list[int], row_of: Indices) -> list[Dial]:
    """None at all, unless each is one cycle of some turn."""
    _, firsts, widths = np.unique(row_of, return_index=True, return_counts=True)
    through = np.stack([cycle_lengths(generators.rows[it])[firsts] for it in turns]) == widths
    if not through.any(axis=0).all():
        return []
    return list(map(generators.dial, np.take(turns, through.argmax(axis=0)), firsts.tolist()))


def _grid(
    rows: list[Dial], row_of: Indices, flip: Permutation, flips: list[Permutation]
) -> Indices | None:
    """The cells by row and column, with `flip` on the first half of the columns.

    Each pair of rows is read in the direction in which the other flips move the same columns.
    """
    half = len(rows[0].cells) // 2
    north, equator, south = list[Indices](), list[Indices](), list[Indices]()

    def columns(cells: Indices) -> bytes:
        return b"".join((it[cells] != cells).tobytes() for it in flips)

    for number, row in enumerate(rows):
        if (opposite := row_of[flip[row.cells]]).min() < number:
            continue
        if opposite.max() == number:
            equator.append(row.cells)
            continue
        pairs = (
            (upper, lower)
            for upper in row.arcs(flip)
            for lower in rows[opposite.max()].arcs(flip)
            if np.array_equal(flip[upper[:half]], lower[:half][::-1])
            and (not north or columns(upper) == columns(north[0]))
        )
        if (pair := next(pairs, None)) is None:
            return None
        north.append(pair[0])
        south.insert(0, pair[1])
    grid = np.array(north + equator + south)
    return grid if len(equator) < 2 and len(np.unique(grid)) == grid.size == len(flip) else None
