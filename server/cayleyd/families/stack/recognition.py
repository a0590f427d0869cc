"""Finds stacks. Flipping all but the last piece, and then all, takes each cell to the next."""

import math
from collections.abc import Iterator
from itertools import permutations

import numpy as np

from cayleyd.arrays import Indices
from cayleyd.families.guessing import MOST_TRIED, Generators, Guess, cycle
from cayleyd.families.stack.moves import BURNT_PANCAKE, PANCAKE, REVERSALS

WIDEST_REVERSALS = 6
"""So many reversals of a row move all of its cells but two, or more."""


def guesses(generators: Generators) -> Iterator[Guess]:
    size, flips = generators.cells, generators.involutions()
    forms = [
        (REVERSALS, size, size * (size - 1) // 2),
        (PANCAKE, size, size - 1),
        (BURNT_PANCAKE, size // 2, size // 2 if size % 2 == 0 else math.inf),
    ]
    for form, pieces, moves in forms:
        for cells in _orders(generators, flips) if len(flips) >= moves else ():
            if len((guess := generators.as_member(form.member(pieces), cells)).moves) >= moves:
                yield guess


def _orders(generators: Generators, flips: Indices) -> Iterator[Indices]:
    for whole, most in permutations(flips[::-1][: WIDEST_REVERSALS + MOST_TRIED], 2):
        flip, lasts = generators.rows[whole], np.flatnonzero(~generators.moved(most))
        for first in flip[lasts].tolist() if len(lasts) <= 2 else ():
            cells = cycle(flip[generators.rows[most]], first)
            if len(cells) == generators.cells and np.array_equal(flip[cells], cells[::-1]):
                yield cells
