"""A ring sorted by a head that goes to and fro, and swaps the nearest pair that is out of order."""

from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

import numpy as np

from cayleyd import limits
from cayleyd.arrays import Indices
from cayleyd.families.ring.lifts import Lifts
from cayleyd.native.budget import Budget
from cayleyd.native.swaps import shaker_sort

MOST_STEPS = 1e8
"""Of all the lifts that are tried: trades time for the choice among many that are nearly alike."""


class Tour(NamedTuple):
    stops: Indices
    """The edges at which the head swaps, and then its home, on the ring unrolled."""

    @property
    def steps(self) -> Indices:
        return np.diff(self.stops, prepend=0)

    @property
    def length(self) -> int:
        return int(np.abs(self.steps).sum()) + len(self.stops) - 1


def ended(edges: Indices, home: int, n: int) -> Tour:
    """The head goes home the shorter way."""
    last = int(edges[-1]) if len(edges) else 0
    return Tour(np.append(edges, last + (home - last + n // 2) % n - n // 2))


def shaken(placings: Iterable[Indices], budget: Budget) -> Tour | None:
    """The shortest from the lifts that take about the fewest swaps. None past the longest path."""
    best, most, steps = None, limits.PATH_MOVES.value, 0
    for places in placings:
        lifts = Lifts(places)
        excess = lifts.excess - lifts.excess.min()
        near = excess.argsort(kind="stable")[: np.count_nonzero(2 * excess <= lifts.n)]
        for lift, direction in product(near.tolist(), (1, -1)):
            budget.check()
            edges = shaker_sort(lifts.ends(lift), direction, most)
            if edges is not None:
                tour = ended(edges.astype(np.int64), int(lifts.homes[lift]), lifts.n)
                if tour.length <= most:
                    best, most = tour, tour.length - 1
            if (steps := steps + most) > MOST_STEPS:
                return best
    return best
