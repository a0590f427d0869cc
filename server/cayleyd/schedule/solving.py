"""One problem under the scheduler: its incumbent, and its tasks where they paused."""

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from time import monotonic
from typing import NamedTuple, TypeAlias

import numpy as np

from cayleyd.compute import Compute
from cayleyd.errors import DeviceLost, Exhausted, OutOfTime
from cayleyd.events import DeviceChange, Event, Solution
from cayleyd.native.budget import Budget
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.gains import Gains
from cayleyd.schedule.incumbent import Incumbent
from cayleyd.schedule.task import Pause, Role, Search, Steps, Task
from cayleyd.schedule.work import Work
from cayleyd.tables.cache import Tables

FIRST_PATH_PART = 0.8
"""Of a slice, what one way to a first path may take before the next is tried."""
LEAST_SLICE = 0.008
"""A task that would get less gets nothing, if it is an improver without the best odds."""
MOST_LOSSES = 2
"""A device that is lost more often in one problem is not tried again."""
_ABSORBING = [threading.Lock() for _ in range(256)]
"""Shared among problems, of which a batch may have a million."""


@dataclass
class Context:
    """What all problems of one request share."""

    tasks: Callable[[Problem, Incumbent], Sequence[Task]]
    tables: Tables
    compute: Compute
    seed: int
    repeatable: bool
    carded: str = ""
    """The name of the device, once a card has worked beside the cores."""


class Grant(NamedTuple):
    """One problem's slice. Sizes are in units if the request is repeatable, or in core-seconds."""

    size: float
    reach: float
    """What a proof may take, if it will then end."""
    outlook: float
    """What the problem can expect from now on."""
    cores: float
    last: bool = False
    """Whether the deadline ends it."""


@dataclass(eq=False)
class Run:
    task: Task
    number: int
    work: Work = field(default_factory=Work)
    steps: Steps | None = None


@dataclass(eq=False, slots=True)
class Solving:
    problem: Problem
    incumbent: Incumbent
    index: int = 0
    best: Incumbent | None = None
    """Where any of several problems will do, the best path of them all."""
    priority: float = 1.0
    work: float = 0.0
    seconds: float = 0.0
    fault: Exception | None = None
    finder: str = ""
    """The task that found the incumbent's path."""
    budget: Budget | None = None
    gains: Gains | None = None
    crowd: Callable[[], int] = lambda: 1
    _runs: list[Run] | None = None
    copies: dict[str, list[Run]] = field(default_factory=dict)
    _losses: int = 0

    @property
    def open(self) -> bool:
        best = self.best
        if best and best.path is not None and self.incumbent.lower_bound >= best.length:
            return False
        return not (self.incumbent.settled or self.fault or self._runs == [])

    @property
    def seeks_first_path(self) -> bool:
        fresh = self._runs is None or any(run.task.role is Role.FIRST for run in self._runs)
        return fresh and self.open and self.incumbent.path is None

    def close(self) -> None:
        """Frees what its paused tasks hold."""
        self._runs, self.copies = [], {}

    def copies_for(self, card: str, context: Context) -> list[Run]:
        """That card's copies of the tasks that suit it, but for those that have ended."""
        if card not in self.copies:
            tasks = enumerate(context.tasks(self.problem, self.incumbent) if self.open else ())
            self.copies[card] = [Run(task, number) for number, task in tasks if task.on_cards]
        return self.copies[card]

    def absorb(self, event: Event, finder: str) -> bool:
        """Says whether it is news. A card's lane may call it while a core's does."""
        with _ABSORBING[self.index % len(_ABSORBING)]:
            if (news := self.incumbent.absorb(event, self.problem)) and isinstance(event, Solution):
                self.finder = finder
            return news

    def advance(self, context: Context, grant: Grant, first_only: bool) -> Iterator[Event]:
        """Runs its tasks one after another. With `first_only`, it stops at the first path."""
        if self._runs is None:
            tasks = context.tasks(self.problem, self.incumbent)
            self._runs = [Run(task, number) for number, task in enumerate(tasks)]
        began, work_before = monotonic(), self.work

        def left() -> float:
            if context.repeatable:
                return grant.size - (self.work - work_before)
            return grant.size - (monotonic() - began) * grant.cores

        try:
            for run in [it for it in self._runs if it.task.role in (Role.ONCE, Role.FIRST)]:
                if run.task.role is Role.FIRST and self.incumbent.path is not None:
                    self._runs.remove(run)
                elif self.open:
                    part = grant._replace(size=FIRST_PATH_PART * max(0, left()), last=False)
                    yield from self._resume(run, context, part, run.task.role is Role.FIRST)
            if not first_only or self.incumbent.path is None:
                yield from self._improve(context, grant, left, first_only)
        finally:
            self.seconds += monotonic() - began
            if not self.open:
                self.close()

    def _improve(
        self, context: Context, grant: Grant, left: Callable[[], float], first_only: bool
    ) -> Iterator[Event]:
        """Tables are prepared first. The task with the best odds goes last, and so gets all that
        the others leave."""
        assert self._runs is not None and self.gains is not None
        runs = [it for it in self._runs if it.task.role not in (Role.ONCE, Role.FIRST)]
        ended = self.copies and not any(self.copies.values())
        left_to_card = context.compute.required and self.gains.on_cards and not ended
        if left_to_card:
            runs = [it for it in runs if not it.task.on_cards]
        odds = {run: self.gains.odds(run.task) for run in runs}
        whole = waiting = sum(odds.values())
        runs.sort(key=lambda run: (run.task.role is not Role.PREPARE, odds[run]))
        for run in runs:
            size, waiting = left() * odds[run] / waiting, max(1e-9, waiting - odds[run])
            if not self.open or (first_only and self.incumbent.path is not None):
                return
            proves, last = run.task.role is Role.PROVE, run is runs[-1]
            if size >= LEAST_SLICE or run.task.role is not Role.IMPROVE or (last and size > 0):
                reach, outlook = grant.reach * proves, grant.outlook * odds[run] / whole
                part = Grant(max(0, size), reach, outlook, grant.cores, grant.last and last)
                yield from self._resume(run, context, part, first_only)

    def _resume(
        self, run: Run, context: Context, grant: Grant, until_path: bool
    ) -> Iterator[Event]:
        assert self._runs is not None and self.gains is not None
        work, spent = run.work, run.work.spent
        work.open(grant.size, grant.reach, None if context.repeatable else grant.cores)
        work.outlook, work.last = spent + grant.outlook, grant.last
        work.sharers, work.crowd = self.gains.open, self.crowd
        work.forecasts = self.gains.forecasts
        try:
            for event in self._events(run, context):
                if isinstance(event, Pause):
                    return
                if self.absorb(event, run.task.name):
                    yield event
                    if not self.open or (isinstance(event, Solution) and until_path):
                        return
        except OutOfTime:
            raise
        except Exhausted as limit:
            self.incumbent.limit = str(limit)
        except MemoryError:
            self.incumbent.limit = "the system ran out of memory"
        finally:
            work.close()
            self.work += work.spent - spent
        self._runs.remove(run)
        if all(it.task.role is Role.PREPARE for it in self._runs):
            self.close()

    def _events(self, run: Run, context: Context) -> Steps:
        """A task whose device is lost begins again."""
        while True:
            run.steps = run.steps or iter(run.task.steps(self._search(run, context)))
            try:
                while (event := next(run.steps, None)) is not None:  # closing this leaves it paused
                    yield event
                return
            except DeviceLost as loss:
                if self._losses == MOST_LOSSES:
                    raise
                reason = str(loss)
            self._losses += 1
            context.compute, remedy = context.compute.recover()
            for other in self._runs or ():
                other.steps = None
            yield DeviceChange(context.compute.name, f"{reason}, and {remedy}")

    def _search(self, run: Run, context: Context) -> Search:
        assert self.budget is not None
        return Search(
            self.problem,
            self.budget,
            np.random.default_rng([context.seed, run.number]),
            context.tables,
            context.compute,
            self.incumbent,
            run.work,
            context.repeatable,
        )


News: TypeAlias = tuple[Solving, Event | None]
"""An event of a problem, or None at the end of its slice."""
