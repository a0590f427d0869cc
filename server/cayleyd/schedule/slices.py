"""Cuts an epoch into slices, and gives each its cores."""

import math
import threading
from collections import deque
from itertools import accumulate
from time import monotonic
from typing import NamedTuple

from cayleyd.native.budget import Budget
from cayleyd.schedule.solving import Grant, Solving

SHORTEST_SLICE = 0.002
FIRST_PATH_SLICES = 8
"""A first path may take this many even slices of the budget, since most need far less."""
LOAN = 16
"""A proof that is in reach may take this many of its problem's slices at once."""
EARLY_REACH, LAST_REACH = 0.7, 1.3
"""And this much of all that the problem can expect. A step that finds the path ends early."""


class Epoch(NamedTuple):
    size: float
    left: float
    """Of the whole budget, as it begins."""
    first_only: bool = False

    @property
    def last(self) -> bool:
        return self.size >= self.left and not self.first_only


class Slices:
    """One epoch's slices, which the lanes take one at a time. A lane is a thread that runs tasks.

    A problem whose share is several cores has them all through the epoch. Under the clock, what a
    slice leaves unused goes to those that begin later.
    """

    def __init__(
        self, shares: list[tuple[Solving, float]], epoch: Epoch, cores: int, lanes: int, timed: bool
    ) -> None:
        self.epoch, self._cores, self._timed = epoch, cores, timed
        self._alone = lanes == 1
        if epoch.first_only:
            shares = [(it, min(1.0, FIRST_PATH_SLICES * share)) for it, share in shares]
        elif not timed:
            sizes = accumulate(max(SHORTEST_SLICE, share * epoch.size) for _, share in shares)
            within = 1 + sum(size <= epoch.size for size in sizes)
            shares = shares[:within] if epoch.last else shares
        still = list(accumulate(share for _, share in reversed(shares)))[::-1]
        self._waiting = deque(zip(shares, still, strict=True))
        self.count = len(shares)
        helpers = 0 if epoch.first_only else sum(max(0, int(cores * it) - 1) for _, it in shares)
        self.lanes = max(1, min(lanes, len(shares), cores - helpers))
        self._end = monotonic() + epoch.size / cores
        self._running: dict[Budget, tuple[float, float]] = {}
        self._lock = threading.Lock()

    @property
    def begun(self) -> int:
        return self.count - len(self._waiting)

    def take(self) -> tuple[Solving, Grant] | None:
        with self._lock:
            if not self._waiting:
                for budget in self._running:  # a lane that has nothing to do lends them its core
                    budget.width = self._cores
                return None
            (problem, share), still = self._waiting.popleft()
            return problem, self._grant(share, still)

    def _grant(self, share: float, still: float) -> Grant:
        epoch = self.epoch
        cores = self._cores / self.lanes if epoch.first_only else max(1, self._cores * share)
        cores = self._cores if self._alone else cores
        size, last = share * epoch.size, False
        if self._timed:
            now = monotonic()
            span = max(0, self._end - now)
            taken = sum(width * max(0, end - now) for end, width in self._running.values())
            fair = (span * self._cores - taken) * share / still
            if epoch.first_only:
                size = span * min(cores, FIRST_PATH_SLICES * self._cores * share / still)
            else:
                size = max(min(fair, span * cores), 0 if epoch.last else size / 2)
                last = epoch.last and size >= 0.9 * span * cores
        size, outlook = max(SHORTEST_SLICE, size), share * epoch.left
        reach = min(LOAN * size, (LAST_REACH if epoch.last else EARLY_REACH) * outlook)
        return Grant(size, max(size, reach), max(size, outlook), cores, last)

    def begin(self, budget: Budget, grant: Grant) -> None:
        with self._lock:
            budget.width = math.ceil(grant.cores)
            self._running[budget] = monotonic() + grant.size / grant.cores, grant.cores

    def end(self, budget: Budget) -> None:
        with self._lock:
            del self._running[budget]
