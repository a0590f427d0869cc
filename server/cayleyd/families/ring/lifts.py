"""The ways to sort a ring by swaps of neighbours, one for each offset at which the goal may lie.

A *lift* says where each token ends on the ring unrolled, and so which way round it goes. It takes a
swap for each pair that is then out of order. Those are fewest if no two debts differ by more than a
lap (Jerrum, "The complexity of finding minimum-length generator sequences"). From one offset to the
next, the token with the greatest debt d goes the other way, which adds n - 1 - 2d such pairs.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from cayleyd.arrays import Indices, State
from cayleyd.families.ring.debts import MATCHINGS, match


class Lifts:
    """In lift t, the first t tokens of `order` go backward."""

    def __init__(self, places: Indices, ties: Indices | None = None) -> None:
        """`places` has each token's in the goal. Of equal debts, the lesser tie turns first."""
        self.n = n = len(places)
        self._cells = cells = np.arange(n)
        self._ahead = (places - cells) % n
        self.order = np.lexsort([cells if ties is None else ties, -self._ahead])
        self._offsets = cells - self._ahead.sum() // n
        self.homes: Indices = self._offsets % n
        """By lift, the cell where the goal begins."""
        self.greatest: Indices = self._ahead[self.order] + self._offsets
        """By lift, the debt of the token that is next to turn."""
        self.excess: Indices = np.r_[0, np.cumsum(n - 1 - 2 * self.greatest)[:-1]]
        """By lift, how many more swaps it takes than the first."""

    def ends(self, lift: int) -> Indices:
        ends: Indices = self._cells + self._ahead + self._offsets[lift]
        ends[self.order[:lift]] -= self.n
        return ends

    @cached_property
    def swaps(self) -> Indices:
        """By lift."""
        ends, n = self.ends(0), self.n
        step = max(1, (1 << 16) // n)
        gaps = (ends - ends[at : at + step, None] for at in range(0, n, step))
        laps = (np.triu(it // n, at * step + 1) for at, it in enumerate(gaps))
        return sum(int(np.abs(it).sum()) for it in laps) + self.excess


def placings(start: State, goal: State) -> Iterator[Indices]:
    """A place in the goal for each token, in a few ways if labels repeat."""
    if int(goal.max()) + 1 == len(goal):
        yield goal.argsort()[start]
        return
    random = np.random.default_rng(0)
    for _ in range(MATCHINGS):
        places = match(start, goal, 2, random)
        assert places is not None, "swaps mix all cells"
        yield places


def least_swaps(start: State, goal: State) -> int:
    """The fewest that bring distinct labels to the goal at some offset."""
    return int(Lifts(goal.argsort()[start]).swaps.min())
