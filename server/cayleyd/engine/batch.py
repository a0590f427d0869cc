"""Many rows under one budget."""

import logging
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from cayleyd.arrays import Word
from cayleyd.engine import portfolio
from cayleyd.engine.solver import Solver
from cayleyd.errors import BadInput, Exhausted
from cayleyd.events import DeviceChange, Progress, Result, Solution
from cayleyd.native.budget import Budget
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.puzzle import Puzzle
from cayleyd.schedule.incumbent import GIVEN, Incumbent
from cayleyd.schedule.slices import FIRST_PATH_SLICES
from cayleyd.schedule.solving import Solving
from cayleyd.search import stabiliser
from cayleyd.search.stabiliser import bulk

PRESSED = 0.05
"""With less work a row, a long first path is taken before a search is tried for a short one."""
UNTOLD_SECONDS = 3.0
"""Telling of a cheap path costs more than finding it, so it waits this long for the other rows'."""
TIMED_ROWS = 8
"""Of a puzzle's rows, so many show what its cheapest paths cost."""
BULK_SECONDS, BULK_ROWS, BULK_SHARE = 40e-6, 256, 0.25
"""The others get longer paths in bulk if that is quicker, they are many enough to pay for its
table, and they would else take more than this share of their time."""

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Row:
    problem: Problem
    known: Word | None = None
    """A path from an earlier run. It is ignored unless it solves the problem."""


@dataclass(slots=True)
class RowResult:
    index: int
    result: Result


class Batch:
    def __init__(self, rows: Sequence[Row], solver: Solver, budget: Budget) -> None:
        self._rows, self._solver, self._budget = rows, solver, budget
        self._problems = [Solving(row.problem, Incumbent(), at) for at, row in enumerate(rows)]
        self._told: list[object] = [None] * len(rows)
        self._told_work = [0.0] * len(rows)
        for row in rows:
            solver.admit(row.problem)

    def run(self) -> Iterator[RowResult | Progress | DeviceChange]:
        pairs = zip(self._problems, self._rows, strict=True)
        yield from self._cheapest_paths([it for it, row in pairs if row.known is None])
        wrong = []
        for problem, row in zip(self._problems, self._rows, strict=True):
            if row.known is not None and row.problem.solved_by(row.known):
                problem.incumbent = Incumbent(row.known, GIVEN)
                yield self._report(problem)
            elif row.known is not None:
                wrong.append(problem)
        yield from self._cheapest_paths(wrong)
        scheduler = self._solver.scheduler(self._budget)
        for problem, event in scheduler.run(self._problems):
            if isinstance(event, DeviceChange):
                yield event
            elif event is None or isinstance(event, Solution):
                if self._has_news(problem):
                    yield self._report(problem)
                yield scheduler.progress
        for problem in self._problems:
            if self._has_news(problem) or problem.work > self._told_work[problem.index]:
                yield self._report(problem)

    def _cheapest_paths(self, problems: list[Solving]) -> Iterator[RowResult | Progress]:
        """Gives rows the paths that need no search, those of small puzzles first."""
        rows: dict[Puzzle, list[Solving]] = defaultdict(list)
        for problem in problems:
            rows[problem.problem.puzzle].append(problem)
        work, left, found = self._solver.work, len(problems), list[Solving]()
        told_at = self._budget.elapsed
        for puzzle in sorted(rows, key=lambda it: it.cells):
            a_row = (work or self._budget.remaining) / left
            seconds = math.inf if work else FIRST_PATH_SLICES * a_row * len(rows[puzzle])
            yield Progress("first paths", len(problems) - left, len(problems))
            with suppress(Exhausted):
                for it, path in self._cheapest(rows[puzzle], a_row, self._budget.share(seconds)):
                    if path and it.incumbent.absorb(path, it.problem):
                        found.append(it)
                    if self._budget.elapsed > told_at + UNTOLD_SECONDS:
                        yield from map(self._report, found)
                        found, told_at = [], self._budget.elapsed
            left -= len(rows[puzzle])
        yield from map(self._report, found)

    def _cheapest(
        self, rows: list[Solving], a_row: float, budget: Budget
    ) -> Iterator[tuple[Solving, Solution | None]]:
        """For rows of one puzzle, each of which has `a_row` of the budget."""
        solver, pace = self._solver, math.inf
        cheapest, tables = solver.method.cheapest, solver.context.tables
        timed, rest = rows[:TIMED_ROWS], rows[TIMED_ROWS:]
        for row in timed:
            budget.check()
            began = budget.elapsed
            found = cheapest(row.problem, tables, budget, a_row < PRESSED)
            pace = min(pace, budget.elapsed - began) if found and len(found.path) else pace
            yield row, found
        slow = pace > max(BULK_SECONDS, BULK_SHARE * a_row) and a_row < PRESSED
        if slow and len(rest) >= BULK_ROWS and cheapest is portfolio.cheapest and not solver.work:
            paths = bulk.paths([row.problem for row in rest], tables, budget)
            for row, path in zip(rest, paths, strict=False):
                yield row, None if path is None else Solution(path, stabiliser.NAME)
        for row in rest:
            if row.incumbent.path is None:
                budget.check()
                yield row, cheapest(row.problem, tables, budget, a_row < PRESSED)

    def _has_news(self, problem: Solving) -> bool:
        incumbent, fault = problem.incumbent, problem.fault
        if fault and not isinstance(fault, BadInput) and not incumbent.limit.endswith(str(fault)):
            log.error("row %d failed", problem.index, exc_info=fault)
        if fault:
            incumbent.limit = "internal error: " * (not isinstance(fault, BadInput)) + str(fault)
        return self._told[problem.index] != _gist(incumbent)

    def _report(self, problem: Solving) -> RowResult:
        index, incumbent = problem.index, problem.incumbent
        self._told[index], self._told_work[index] = _gist(incumbent), problem.work
        return RowResult(index, self._solver.result(incumbent, problem.seconds, problem.work))


def _gist(incumbent: Incumbent) -> object:
    if (path := incumbent.path) is None:
        return incumbent.lower_bound, incumbent.unreachable, incumbent.limit
    return len(path), incumbent.lower_bound
