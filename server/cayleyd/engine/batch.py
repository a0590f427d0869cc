"""Shares one budget among the rows of a batch.

Rows are visited in rounds. The first rounds only look for a path, so no row waits unsolved while
another is polished. Each later round is longer than the last, and is divided among the rows that
are not yet settled by the moves that each is likely to save.
"""

import logging
import math
import queue
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from cayleyd.arrays import Word
from cayleyd.engine.attempt import Solver
from cayleyd.errors import BadInput, DeviceError, Exhausted
from cayleyd.events import DeviceChange, Progress, Result, Solution
from cayleyd.methods.method import GIVEN, Record, Search
from cayleyd.methods.portfolio import WrongPath
from cayleyd.native.budget import Budget
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.puzzle import Puzzle
from cayleyd.tables.cache import Tables

MEASURING_SHARES = (0.04, 0.13)
"""Of the time that is left, what the rounds take that measure where time pays. The next takes all,
and repeats while settled rows leave time over."""
TELLING_VISIT = 0.02
"""A measuring round is left out if its visits would be shorter than this."""
FIRST_PATH_SHARES = 8
"""A first path may take this many even shares of the time, since most rows need far less."""
WARMING_SHARE = 0.3
"""Of the time that the rows of one goal can expect, the most that goes into their tables."""
SHORTEST_VISIT = 0.002
PRESSED_SECONDS = 0.05
"""With less time a row, a long first path is taken before a search is tried for a short one."""
SIDE_BY_SIDE = 8
"""With this many rows a thread, each row gets one thread, which wastes least on waiting."""
SAVING_PRIOR = 0.004
"""The part of a path that more time is assumed to save, beside what was measured."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Row:
    problem: Problem
    known: Word | None = None
    """A path from an earlier run. It is ignored unless it solves the problem."""


@dataclass(frozen=True)
class RowResult:
    index: int
    result: Result


@dataclass(eq=False, slots=True)
class _Entry:
    index: int
    problem: Problem
    record: Record
    visits: int = 0
    seconds: float = 0.0
    saved: int = 0
    """Moves saved by the last visit."""
    done: bool = False
    """Whether the method has nothing more to try."""
    reported: bool = False

    @property
    def open(self) -> bool:
        return not (self.done or self.record.settled)

    @property
    def length(self) -> int:
        return 0 if self.record.path is None else len(self.record.path)


class Batch:
    def __init__(self, rows: Sequence[Row], solver: Solver, tables: Tables, budget: Budget) -> None:
        self._solver, self._tables = solver, tables
        self._budget = budget.share(math.inf)
        self._failure: DeviceError | None = None
        self._entries = [_Entry(i, row.problem, _record(row)) for i, row in enumerate(rows)]
        for row in rows:
            solver.admit(row.problem)

    def run(self) -> Iterator[RowResult | Progress | DeviceChange]:
        yield from self._cheapest_paths()
        while unsolved := [e for e in self._entries if e.open and e.record.path is None]:
            if self._budget.remaining < SHORTEST_VISIT:
                break
            yield from self._round("first paths", unsolved, [1.0] * len(unsolved), 1.0, hurry=True)
        yield from self._warm()
        rounds = 0
        for share in MEASURING_SHARES if self._solver.method.anytime else ():
            seconds = share * self._budget.remaining * self._budget.threads
            if (solved := self._to_polish()) and seconds >= TELLING_VISIT * len(solved):
                yield from self._polish(solved, share, measured=False)
                rounds += 1
        while (solved := self._to_polish()) and self._budget.remaining > TELLING_VISIT:
            yield from self._polish(solved, 1.0, measured=rounds >= len(MEASURING_SHARES))
            rounds += 1
        for entry in self._entries:
            if not entry.reported:
                entry.record.limit = "the time budget ran out"
                yield self._report(entry)

    def _cheapest_paths(self) -> Iterator[RowResult | Progress]:
        """Gives rows the paths that need no search, those of small puzzles first."""
        rows: dict[Puzzle, list[_Entry]] = defaultdict(list)
        for entry in self._entries:
            if entry.record.path is None:
                rows[entry.problem.puzzle].append(entry)
        left = total = sum(map(len, rows.values()))
        for puzzle in sorted(rows, key=lambda it: it.cells):
            a_row = self._budget.remaining / left
            budget = self._budget.share(FIRST_PATH_SHARES * a_row * len(rows[puzzle]))
            yield Progress("first paths", total - left, total)
            with suppress(Exhausted):
                for entry in rows[puzzle]:
                    budget.check()
                    yield from self._cheapest_path(entry, budget, a_row < PRESSED_SECONDS)
            left -= len(rows[puzzle])

    def _cheapest_path(self, entry: _Entry, budget: Budget, pressed: bool) -> Iterator[RowResult]:
        found = self._solver.method.cheapest(entry.problem, self._tables, budget, pressed)
        if found is not None:
            if not entry.problem.solved_by(found.path):
                raise WrongPath(f"{found.method} offered a path that does not solve the problem")
            entry.record.path, entry.record.method = found.path, found.method
            yield self._report(entry)

    def _to_polish(self) -> list[_Entry]:
        return [entry for entry in self._entries if entry.open and entry.record.path is not None]

    def _polish(
        self, entries: list[_Entry], share: float, measured: bool
    ) -> Iterator[RowResult | Progress | DeviceChange]:
        """Until time is measured, short paths come first: they settle, and leave their time to the
        rest. After that the longest visits do, so that no core waits for one at the end."""
        weights = dict(zip(entries, _likely_savings(entries, measured), strict=True))
        entries = sorted(entries, key=weights.__getitem__, reverse=measured)
        return self._round("shorter paths", entries, [weights[e] for e in entries], share, False)

    def _warm(self) -> Iterator[Progress]:
        """Builds tables that no one row has the time for, but that pay for all rows of a goal."""
        rows: dict[tuple[Puzzle, bytes], list[_Entry]] = defaultdict(list)
        for entry in self._to_polish():
            rows[entry.problem.puzzle, entry.problem.goal.tobytes()].append(entry)
        seconds = WARMING_SHARE * self._budget.remaining / max(1, sum(map(len, rows.values())))
        for alike in rows.values():
            if len(alike) > 1 and not self._budget.expired:
                search = self._search(alike[0], self._budget.share(seconds * len(alike)))
                with suppress(Exhausted):
                    yield from self._solver.method.warm(search)

    def _round(
        self, phase: str, entries: list[_Entry], weights: list[float], share: float, hurry: bool
    ) -> Iterator[RowResult | Progress | DeviceChange]:
        """Visits each entry once. Time that a visit leaves unused goes to the later ones."""
        threads = self._budget.threads
        workers = threads if len(entries) >= SIDE_BY_SIDE * threads else 1
        clock = self._budget.share(share * self._budget.remaining)
        eager = FIRST_PATH_SHARES if hurry and self._solver.method.anytime else 1
        portions = np.array(weights) / np.cumsum(weights[::-1])[::-1]
        waiting = deque(zip(entries, np.minimum(1, portions * workers * eager), strict=True))
        news: queue.SimpleQueue[RowResult | DeviceChange | None] = queue.SimpleQueue()

        def work() -> None:
            try:
                while clock.remaining > 0:
                    entry, portion = waiting.popleft()
                    seconds = max(SHORTEST_VISIT, portion * clock.remaining)
                    budget = self._budget.share(seconds, threads // workers)
                    self._visit(entry, budget, hurry, news.put)
            except IndexError:
                pass  # no entry is waiting
            finally:
                news.put(None)

        with ThreadPoolExecutor(workers, "batch") as pool:
            try:
                for _ in range(workers):
                    pool.submit(work)
                for _ in range(workers):
                    for result in iter(news.get, None):
                        yield result
                        yield Progress(phase, len(entries) - len(waiting), len(entries))
            except GeneratorExit:
                self._budget.cancel()
                raise
        if self._failure:
            raise self._failure

    def _visit(
        self,
        entry: _Entry,
        budget: Budget,
        hurry: bool,
        report: Callable[[RowResult | DeviceChange], None],
    ) -> None:
        before, solver = entry.length, self._solver
        search = self._search(entry, budget)
        try:
            for event in solver.attempt(replace(search, hurry=hurry)):
                if isinstance(event, DeviceChange):
                    self._solver = replace(solver, compute=solver.compute.recover()[0])
                    report(event)
                if isinstance(event, Solution):
                    if hurry and solver.method.anytime:
                        break
                    report(self._report(entry))
        except DeviceError as failure:
            self._failure = failure
            self._budget.cancel()
        except BadInput as refusal:
            entry.record.limit, entry.done = str(refusal), True
        except Exception as fault:  # one row's fault must not cost the others their paths
            log.exception("row %d failed", entry.index)
            entry.record.limit, entry.done = f"internal error: {fault}", True
        else:
            polishes = solver.method.anytime and entry.record.path is not None
            entry.done = not (budget.expired or polishes) or (
                entry.record.path is not None and not solver.method.anytime
            )
        entry.visits += 1
        entry.seconds += budget.elapsed
        entry.saved = max(0, before - entry.length)
        report(self._report(entry))

    def _search(self, entry: _Entry, budget: Budget) -> Search:
        solver = self._solver
        random = np.random.default_rng([solver.seed, entry.visits] if entry.visits else solver.seed)
        return Search(entry.problem, budget, random, self._tables, solver.compute, entry.record)

    def _report(self, entry: _Entry) -> RowResult:
        entry.reported = True
        return RowResult(entry.index, self._solver.result(entry.record, entry.seconds))


def _record(row: Row) -> Record:
    known = row.known is not None and row.problem.solved_by(row.known)
    return Record(row.known, GIVEN) if known else Record()


def _likely_savings(entries: list[_Entry], measured: bool) -> list[float]:
    """A weight for each entry: its length, times the part that its puzzle's rows last lost.

    Lengths fall about evenly with each doubling of time, so time is best shared in proportion to
    that fall. One row's luck says little, which is why the rows of a puzzle are pooled.
    """
    saved: dict[Puzzle, int] = defaultdict(int)
    length: dict[Puzzle, int] = defaultdict(int)
    for entry in entries:
        saved[entry.problem.puzzle] += entry.saved if measured else 0
        length[entry.problem.puzzle] += entry.length
    weights = []
    for entry in entries:
        rate = SAVING_PRIOR + min(0.1, saved[entry.problem.puzzle] / length[entry.problem.puzzle])
        weights.append(rate * (entry.length if measured else math.sqrt(entry.length)))
    return weights
