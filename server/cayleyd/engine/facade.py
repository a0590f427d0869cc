"""The engine: all that the daemon can do, with the tables and devices that it keeps warm."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cayleyd import limits, machine
from cayleyd.arrays import State, Word
from cayleyd.compute import Devices
from cayleyd.descriptions import Description
from cayleyd.engine import goals, methods, portfolio
from cayleyd.engine.batch import Batch, Row, RowResult
from cayleyd.engine.distances import Comparison, DistanceBlock, distances
from cayleyd.engine.doctor import Check, examine
from cayleyd.engine.growth import Growth, growth
from cayleyd.engine.layers import Shell, Wanted, listed_layers
from cayleyd.engine.listing import Alternatives, Listing, all_paths
from cayleyd.engine.methods import MethodInfo
from cayleyd.engine.solver import Request, Solver
from cayleyd.errors import BadInput, OutOfTime, PastLimit
from cayleyd.events import Bound, DeviceChange, Event, Progress, Result, Solution
from cayleyd.families.recognise import member_name
from cayleyd.memory import Memory, ProcessMemory
from cayleyd.native.budget import Budget
from cayleyd.puzzles import group, pieces, scramble
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.puzzle import Puzzle
from cayleyd.puzzles.walks import walks
from cayleyd.schedule.incumbent import GIVEN, Incumbent
from cayleyd.schedule.solving import Solving
from cayleyd.schedule.task import Search
from cayleyd.tables.cache import Tables
from cayleyd.tables.disk import Disk

MEMORY_SHARE = 0.45
"""Of the machine's memory, what the budget is by default."""
SCRAMBLE_CELLS = 1 << 20
"""Scrambles are made, and sent, this many cells or moves at a time."""
WARMING_WALK = 10_000
WARMING_WORK = 4
"""For each thread."""


@dataclass(frozen=True)
class Info:
    cells: int
    moves: int
    orbits: tuple[int, ...]
    """The number of cells in each."""
    order: int | None
    """None if it could not be established in the time."""
    family: str
    """The member that the puzzle is, or is recognised as."""


@dataclass(frozen=True)
class TableStatus:
    description: str
    nbytes: int


@dataclass(frozen=True)
class Status:
    threads: int
    memory_used: int
    memory_limit: int
    tables: tuple[TableStatus, ...]
    devices: tuple[str, ...]
    residents: tuple[TableStatus, ...]
    """What stays on the devices."""


class Engine:
    """Any number of threads may use one engine at once."""

    def __init__(
        self,
        cache: Path | None = None,
        memory: int | None = None,
        threads: int | None = None,
        *,
        whole_process: bool = False,
    ) -> None:
        """With `whole_process`, all that the process grows by counts against the memory."""
        self._threads = threads or machine.usable_cores()
        limit = memory or int(MEMORY_SHARE * machine.usable_memory())
        self._memory = ProcessMemory(limit) if whole_process else Memory(limit)
        self._tables = Tables(self._memory, Disk(cache))
        self._devices = Devices()

    def close(self) -> None:
        self._tables.close()
        self._devices.close()

    def tidy(self) -> None:
        """Brings the memory back within its budget. Call it a few times a second."""
        self._memory.shed()

    def budget(self, seconds: float) -> Budget:
        if not seconds > 0:
            raise BadInput(f"the time must be positive, but is {seconds}")
        return Budget(seconds, self._threads, self._memory)

    def _solver(self, request: Request, problems: Iterable[Problem]) -> Solver:
        solver = Solver(request, self._devices, self._tables)
        for problem in problems:
            solver.admit(problem)
        return solver

    def check(self, request: Request, problems: Iterable[Problem]) -> None:
        """Raises what a search would for a request that is wrong, ahead of that search."""
        self._solver(request, problems)

    def solve(
        self,
        problem: Problem,
        request: Request,
        budget: Budget,
        others: Sequence[Problem] = (),
        known: Word | None = None,
    ) -> Iterator[Event | Result]:
        """`others` differ from the problem only in their goals, and any of them will do.

        The search goes on from a `known` path, which must be valid.
        """
        if request.method.lower() == "shorten" and known is None:
            raise BadInput("method shorten needs a path to start from")
        problems, solver = [problem, *others], self._solver(request, [problem, *others])
        if known is None:
            return goals.solve(solver, problems, Incumbent(), budget)
        end = problem.puzzle.play(problem.start, known, budget)
        problems.sort(key=lambda it: np.count_nonzero(end != it.goal))
        if (wrong := np.count_nonzero(end != problems[0].goal)) > problem.wildcards:
            raise BadInput(f"the path does not solve the puzzle: {wrong} cells are left wrong")
        return goals.solve(solver, problems, Incumbent(known, GIVEN), budget)

    def shorten(
        self,
        problem: Problem,
        path: Word,
        request: Request,
        budget: Budget,
        others: Sequence[Problem] = (),
    ) -> Iterator[Event | Result]:
        if request.method.lower() == "auto" and not others:
            request = replace(request, method="shorten")
        return self.solve(problem, request, budget, others, path)

    def all_paths(
        self,
        problems: Sequence[Problem],
        request: Request,
        slack: int,
        limit: int | None,
        budget: Budget,
    ) -> Iterator[Progress | Bound | Alternatives | Listing]:
        """The problems differ only in their goals, and any of them will do."""
        if methods.named(request.method).name not in ("auto", "optimal"):
            raise BadInput(f"method {request.method} cannot list all paths: use auto or optimal")
        if not (puzzle := problems[0].puzzle).listed:
            raise PastLimit(f"{puzzle.name} has too many moves to list all paths")
        if limit == 0:
            raise BadInput("the limit must be at least 1")
        solver = self._solver(replace(request, method="optimal"), problems)
        return all_paths(solver, problems, slack, limit or math.inf, budget)

    def unfinished(self, request: Request, path: Word | None, reason: str) -> Result:
        """The result of a search that was cut off before it could give one."""
        incumbent = Incumbent(path, GIVEN * (path is not None), limit=reason)
        return self._solver(request, ()).result(incumbent, 0.0, 0.0)

    def batch(
        self, rows: Sequence[Row], request: Request, budget: Budget
    ) -> Iterator[RowResult | Progress | DeviceChange]:
        """Reports a row whenever it improves. Each row is reported, and its last report stands."""
        limits.BATCH_ROWS.check(len(rows))
        return Batch(rows, self._solver(request, ()), budget).run()

    def scramble(
        self,
        puzzle: Puzzle,
        goal: State,
        length: int | None,
        count: int,
        seed: int,
        budget: Budget,
    ) -> Iterator[State]:
        """Walks of `length` moves from `goal`, or uniformly random states if it is None."""
        for name, value in ("length", length or 0), ("count", count), ("seed", seed):
            if value < 0:
                raise BadInput(f"the {name} must not be negative, but is {value}")
        limits.PATH_MOVES.check(length or 0)
        limits.BATCH_ROWS.check(count)
        random = np.random.default_rng(seed)
        at_once = max(1, SCRAMBLE_CELLS // max(puzzle.cells, length or 0))
        for done in range(0, count, at_once):
            budget.check()
            some = min(at_once, count - done)
            if length is None:
                yield scramble.uniform(puzzle, goal, some, random, budget)
            else:
                yield scramble.walks(puzzle, goal, length, some, random, budget)

    def walks(
        self,
        puzzle: Puzzle,
        goal: State,
        count: int,
        length: int,
        backtracking: bool,
        seed: int,
        budget: Budget,
    ) -> Iterator[NDArray[np.unsignedinteger[Any]]]:
        limits.PATH_MOVES.check(length)
        limits.WALKED_CELLS.check(count * (length + 1) * puzzle.cells)
        return walks(puzzle, goal, count, length, backtracking, seed, budget)

    def distances(self, asked: Comparison, device: str, budget: Budget) -> Iterator[DistanceBlock]:
        return distances(asked, self._devices.choose(device), self._prove, budget)

    def _prove(self, problem: Problem, budget: Budget) -> Result:
        solver = Solver(Request(device="cpu"), self._devices, self._tables, methods.PROOF)
        *_, result = goals.solve(solver, [problem], Incumbent(), budget)
        assert isinstance(result, Result)
        return result

    def growth(
        self, puzzle: Puzzle, origins: State, budget: Budget, device: str = "auto"
    ) -> Iterator[Progress | Growth]:
        compute = self._devices.choose(device)
        return growth(puzzle, origins, compute, self._tables.disk.scratch(), budget)

    def layers(
        self, puzzle: Puzzle, origins: State, wanted: Wanted, toward: bool, budget: Budget
    ) -> Iterator[Progress | Shell]:
        return listed_layers(puzzle, origins, wanted, toward, self._tables.disk.scratch(), budget)

    def info(self, puzzle: Puzzle, budget: Budget) -> Info:
        if not puzzle.listed:
            cells = puzzle.cells
            return Info(cells, puzzle.moves, (cells,), math.factorial(cells), member_name(puzzle))
        orbits = tuple(len(orbit) for orbit in pieces.orbits(puzzle))
        family = member_name(puzzle)
        return Info(puzzle.cells, puzzle.moves, orbits, group.order(puzzle, budget), family)

    def warm(
        self, puzzle: Puzzle, goal: State, budget: Budget, thorough: bool = False
    ) -> Iterator[Progress]:
        """Builds the tables that `auto` would use for this goal, in a search of some seconds.

        If `thorough`, they are the largest that the time and the memory allow.
        """
        random = np.random.default_rng(0)
        start = scramble.walks(puzzle, goal, WARMING_WALK, 1, random, budget)[0]
        problem, solver = Problem(puzzle, start, goal), self._solver(Request(), ())
        search = Search(problem, budget, random, self._tables, solver.context.compute, Incumbent())
        yield Progress("what a first path needs")
        for _, event in solver.scheduler(budget).run([Solving(problem, Incumbent())]):
            if isinstance(event, Progress):
                yield event
            elif isinstance(event, Solution):
                break
        budget.check()
        seconds = budget.remaining if thorough else min(WARMING_WORK, budget.remaining)
        search.work.open(seconds * budget.threads, 0, None)
        try:
            yield from portfolio.warm(search)
        except OutOfTime:
            if budget.cancelled or not thorough:
                raise

    def methods(self) -> list[MethodInfo]:
        return [methods.describe(method) for method in methods.LISTED]

    def status(self, shown: Callable[[str], str] = str) -> Status:
        """`shown` gives what to call a puzzle of some name."""

        def listed(description: Description, nbytes: int) -> TableStatus:
            return TableStatus(description.naming(shown(description.puzzle)), nbytes)

        tables = tuple(listed(it.description, it.nbytes) for it in self._tables.held())
        residents = tuple(listed(*resident) for resident in self._devices.residents())
        memory, devices = self._memory, tuple(self._devices.describe())
        return Status(self._threads, memory.held, memory.limit, tables, devices, residents)

    def doctor(self, budget: Budget, benchmark: bool = False) -> Iterator[Check]:
        return examine(self._devices, budget, self._tables if benchmark else None)
