"""The one scheduler. A batch is many problems under it, and a solve is a batch of one.

Every problem first gets some path. The rest of the budget goes in *epochs*, each five times the
last and the last ending with the budget, so whoever stops early has lost little. An epoch is cut
into a slice for each open problem, by the moves that it is likely to save.

Under `--work`, an epoch's slices follow from the epochs before it and from nothing else. So the
result is the same whichever of them run side by side.
"""

import math
import queue
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import filterfalse

from cayleyd.errors import DeviceError, OutOfTime
from cayleyd.events import DeviceChange, Progress, Solution
from cayleyd.native.budget import Budget
from cayleyd.puzzles.puzzle import Puzzle
from cayleyd.schedule.cards import Cards
from cayleyd.schedule.gains import Gains
from cayleyd.schedule.slices import SHORTEST_SLICE, Epoch, Slices
from cayleyd.schedule.solving import Context, News, Solving

GROWTH = 5
"""From one epoch to the next. More wastes less on rounds that the next outdoes, and loses more of
the work if the user stops early."""
FIRST_SLICE = 0.02
"""The mean slice of the first epoch is at least this."""
FIRST_PATH_PASSES = 3
"""After these, problems that still have no path no longer hold up the others."""
LONGEST = 1e7
"""Seconds. A job with no deadline is planned this far ahead."""
IDLE = 0.02
"""If a last epoch uses less than this part of itself, the tasks have no use for the rest."""


class Scheduler:
    def __init__(
        self, context: Context, budget: Budget, work: float | None, side_by_side: bool = True
    ) -> None:
        """With `work`, that many units are spent, unless the budget ends first."""
        self._context, self._budget, self._work = context, budget.share(math.inf), work
        self._cores = budget.threads
        self._lanes = self._cores if side_by_side else 1
        self._gains: dict[tuple[Puzzle, bytes], Gains] = {}
        self._problems: Sequence[Solving] = ()
        self._slices: Slices | None = None
        self._cards = Cards(context, self._budget)
        self._open = 0

    @property
    def spent(self) -> float:
        return sum(it.work for it in self._problems)

    @property
    def progress(self) -> Progress:
        """How far the epoch has come."""
        slices = self._slices
        phase = "shorter paths" if slices and not slices.epoch.first_only else "first paths"
        return Progress(phase, slices.begun, slices.count) if slices else Progress(phase)

    @property
    def _left(self) -> float:
        """In units or, with no `work`, in core-seconds."""
        if self._work is None or self._budget.expired:
            return min(LONGEST, self._budget.remaining) * self._cores
        return self._work - self.spent

    def run(self, problems: Sequence[Solving], eager: int | None = None) -> Iterator[News]:
        """The first `eager` problems, by default all, get a path before any gets a shorter one."""
        self._problems = problems
        try:
            for _ in range(FIRST_PATH_PASSES):
                unsolved = [it for it in problems[:eager] if it.seeks_first_path]
                if unsolved and not self._budget.expired:
                    left = max(SHORTEST_SLICE, self._left)
                    yield from self._epoch(unsolved, Epoch(left, left, first_only=True))
            yield from self._epochs()
        finally:
            for problem in problems:
                if problem.open and problem.incumbent.path is None:
                    problem.incumbent.limit = self._limit(problem.incumbent.limit)
                problem.close()

    def _limit(self, met: str) -> str:
        if self._budget.cancelled:
            return "cancelled"
        counted = self._work is not None and not self._budget.expired
        return met or f"the {'work' if counted else 'time'} budget ran out"

    def _epochs(self) -> Iterator[News]:
        size = 0.0
        while (left := self._left) > SHORTEST_SLICE:
            if not (problems := [it for it in self._problems if it.open]):
                return
            least = max(2 * size, FIRST_SLICE * len(problems))
            size = left
            while size / GROWTH >= least:
                size /= GROWTH
            yield from self._epoch(problems, epoch := Epoch(size, left))
            if epoch.last and self._left > (1 - IDLE) * left:
                return

    def _epoch(self, problems: list[Solving], epoch: Epoch) -> Iterator[News]:
        pooled = self._pool(problems)
        lengths = [it.incumbent.length for it in problems]
        claims = [1.0] * len(problems) if epoch.first_only else _claims(problems)
        whole = sum(claims)
        shares = [(it, claim / whole) for it, claim in zip(problems, claims, strict=True)]
        if epoch.first_only:
            shares.sort(key=lambda pair: pair[0].problem.puzzle.cells)
        else:
            # Long slices go first, so that no core waits for one at the end. But where not all
            # can have one, short paths do, which are soonest proved.
            crowded = epoch.size < FIRST_SLICE * len(problems) and epoch.last
            shares.sort(key=lambda pair: pair[1], reverse=not crowded)
        timed = self._work is None
        slices = self._slices = Slices(shares, epoch, self._cores, self._lanes, timed)
        cards = self._cards.lanes(shares, epoch) if timed and not epoch.first_only else []
        if slices.lanes == 1 and not cards:
            yield from self._serve(slices)
        else:
            cores = [self._serve(slices) for _ in range(slices.lanes)]
            yield from self._side_by_side(cores + cards, quiet=slices.lanes > 1)
        for problem, before in zip(problems, lengths, strict=True):
            assert problem.gains is not None
            problem.gains.note(before, problem.incumbent.length, problem.finder)
        for gains in pooled:
            gains.conclude()

    def _pool(self, problems: list[Solving]) -> set[Gains]:
        self._open = len(problems)
        for gains in self._gains.values():
            gains.open = 0
        for it in problems:
            if it.gains is None:
                key = it.problem.puzzle, it.problem.goal.tobytes()
                it.gains = self._gains.get(key) or self._gains.setdefault(key, Gains())
            it.gains.open += 1
            it.crowd = self._crowd
        return {gains for gains in self._gains.values() if gains.open}

    def _crowd(self) -> int:
        """Under `--work`, problems that close within an epoch still count until its end."""
        return max(1, self._open)

    def _serve(self, slices: Slices) -> Iterator[News]:
        """The work of one lane."""
        while not self._budget.expired and (taken := slices.take()):
            problem, grant = taken
            problem.budget = problem.budget or self._budget.share(math.inf)
            slices.begin(problem.budget, grant)
            try:
                if problem.open:
                    for event in problem.advance(self._context, grant, slices.epoch.first_only):
                        yield problem, event
            except OutOfTime:
                pass
            except DeviceError:
                raise
            except Exception as fault:  # one problem's fault must not cost the others their paths
                problem.fault = fault
            finally:
                slices.end(problem.budget)
                self._open -= self._work is None and not problem.open
            yield problem, None

    def _side_by_side(self, served: list[Iterator[News]], quiet: bool) -> Iterator[News]:
        """If `quiet`, it passes on only paths, changes of device, and the ends of slices."""
        news: queue.SimpleQueue[News | None] = queue.SimpleQueue()

        def serve(lane: Iterator[News]) -> None:
            try:
                for item in lane:
                    if not quiet or isinstance(item[1], Solution | DeviceChange | None):
                        news.put(item)
            except BaseException:
                self._budget.cancel()
                raise
            finally:
                news.put(None)

        with ThreadPoolExecutor(len(served), "lane") as threads:
            lanes = [threads.submit(serve, lane) for lane in served]
            try:
                for _ in lanes:
                    yield from filterfalse(self._overtaken, iter(news.get, None))
            except GeneratorExit:
                self._budget.cancel()
                raise
        for lane in lanes:
            lane.result()

    def _overtaken(self, item: News) -> bool:
        """If a card and a core both find a path, the shorter may be told first."""
        problem, event = item
        stale = isinstance(event, Solution) and event.path is not problem.incumbent.path
        return stale and bool(self._context.carded)


def _claims(problems: list[Solving]) -> list[float]:
    """The moves that each is likely to save. Those with no path share as much as all the others."""
    claims = [
        it.priority * it.gains.claim(it.incumbent.length) if it.gains else 0 for it in problems
    ]
    unsolved = claims.count(0)
    claim = sum(claims) / max(1, unsolved) or 1.0
    return [own or it.priority * claim for it, own in zip(problems, claims, strict=True)]
