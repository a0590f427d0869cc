"""Finds TopSpin: a move that turns all cells as a ring, and one that reverses an arc of it."""

from collections.abc import Iterator

import numpy as np

from cayleyd.families.guessing import MOST_TRIED, Generators, Guess
from cayleyd.families.ring.moves import LRX, TOPSPIN


def guesses(generators: Generators) -> Iterator[Guess]:
    size = generators.cells
    for ring in (dial for dial in generators.dials() if len(dial.cells) == size):
        for move in generators.involutions()[:MOST_TRIED]:
            flip, moved = generators.rows[move], int(generators.supports[move])
            for cells in ring.arcs(flip):
                for width in moved, moved + 1:
                    if width <= size and np.array_equal(flip[cells[:width]], cells[:width][::-1]):
                        member = LRX.member(size) if width == 2 else TOPSPIN.member(size, width)
                        yield generators.as_member(member, cells)
