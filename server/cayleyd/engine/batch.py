"""Many rows under one budget."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from cayleyd.arrays import Word
from cayleyd.engine.solver import Solver
from cayleyd.errors import BadInput, Exhausted
from cayleyd.events import DeviceChange, Progress, Result, Solution
from cayleyd.native.budget import Budget
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.puzzle import Puzzle
from cayleyd.schedule.incumbent import GIVEN, Incumbent
from cayleyd.schedule.slices import FIRST_PATH_SLICES
from cayleyd.schedule.solving import Solving

PRESSED = 0.05
"""With less work a row, a long first path is taken before a search is tried for a short one."""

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


class Batch:
    def __init__(self, rows: Sequence[Row], solver: Solver, budget: Budget) -> None:
        self._rows, self._solver, self._budget = rows, solver, budget
        self._problems = [Solving(row.problem, Incumbent(), at) for at, row in enumerate(rows)]
        self._told: dict[int, object] = {}
        for row in rows:
            solver.admit(row.problem)

    def run(self) -> Iterator[RowResult | Progress | DeviceChange]:
        fresh = [
            it for it, row in zip(self._problems, self._rows, strict=True) if row.known is None
        ]
        yield from self._cheapest_paths(fresh)
        wrong = []
        for problem, row in zip(self._problems, self._rows, strict=True):
            if row.known is not None and row.problem.solved_by(row.known):
                problem.incumbent = Incumbent(row.known, GIVEN)
            elif row.known is not None:
                wrong.append(problem)
        yield from self._cheapest_paths(wrong)
        for problem, event in self._solver.scheduler(self._budget).run(self._problems):
            if isinstance(event, DeviceChange):
                yield event
            elif event is None or isinstance(event, Solution):
                yield from self._news(problem)
                yield Progress("searching", len(self._told), len(self._problems))
        for problem in self._problems:
            yield from self._news(problem)

    def _cheapest_paths(self, problems: list[Solving]) -> Iterator[RowResult | Progress]:
        """Gives rows the paths that need no search, those of small puzzles first."""
        rows: dict[Puzzle, list[Solving]] = defaultdict(list)
        for problem in problems:
            rows[problem.problem.puzzle].append(problem)
        solver, left = self._solver, len(problems)
        cheapest, tables = solver.method.cheapest, solver.context.tables
        for puzzle in sorted(rows, key=lambda it: it.cells):
            a_row = (solver.work or self._budget.remaining) / left
            seconds = float("inf") if solver.work else FIRST_PATH_SLICES * a_row * len(rows[puzzle])
            budget = self._budget.share(seconds)
            yield Progress("first paths", len(problems) - left, len(problems))
            with suppress(Exhausted):
                for problem in rows[puzzle]:
                    budget.check()
                    found = cheapest(problem.problem, tables, budget, a_row < PRESSED)
                    if found and problem.incumbent.absorb(found, problem.problem):
                        yield from self._news(problem)
            left -= len(rows[puzzle])

    def _news(self, problem: Solving) -> Iterator[RowResult]:
        """The row's result, unless it has been told."""
        incumbent, fault = problem.incumbent, problem.fault
        if fault and not isinstance(fault, BadInput) and not incumbent.limit.endswith(str(fault)):
            log.error("row %d failed", problem.index, exc_info=fault)
        if fault:
            incumbent.limit = "internal error: " * (not isinstance(fault, BadInput)) + str(fault)
        gist = incumbent.length, incumbent.settled, incumbent.lower_bound, incumbent.limit
        if self._told.get(problem.index) != gist:
            self._told[problem.index] = gist
            result = self._solver.result(incumbent, problem.seconds, problem.work)
            yield RowResult(problem.index, result)
