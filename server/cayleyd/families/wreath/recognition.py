"""Finds two rings that cross once or twice."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from cayleyd.arrays import Indices
from cayleyd.families.guessing import Dial, Generators, Guess
from cayleyd.families.wreath.moves import RINGS, WREATH, crossing_of


def guesses(generators: Generators) -> Iterator[Guess]:
    for left, right in combinations(generators.dials(), 2):
        shared = np.intersect1d(left.cells, right.cells)
        a, b = len(left.cells), len(right.cells)
        if len(shared) not in (1, 2) or a + b - len(shared) != generators.cells:
            continue
        lefts, rights = _by_crossing(left, shared), _by_crossing(right, shared)
        i = crossing_of(a)
        for one, other in (lefts, rights), (rights, lefts):
            if a == b and i in one and b - i - 1 in other:
                yield generators.as_member(WREATH.member(a), _joined(one[i], other[b - i - 1]))
        i, j = min(lefts), max(rights)
        yield generators.as_member(RINGS.member(a, i, b, -j % b), _joined(lefts[i], rights[j]))


def _by_crossing(ring: Dial, shared: Indices) -> dict[int, Indices]:
    """The readings of a ring from its first crossing, by the place of the last in them."""
    readings = (np.roll(it, -(it == shared[0]).argmax()) for it in ring.readings())
    return {int((it == shared[-1]).argmax()): it for it in readings}


def _joined(left: Indices, right: Indices) -> Indices:
    return np.concatenate([left, right[~np.isin(right, left)]])
