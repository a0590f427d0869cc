"""One run of one method on one problem, from its request to its outcome."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from cayleyd.arrays import Word
from cayleyd.compute import Compute, Devices
from cayleyd.errors import BadInput, DeviceLost, Exhausted
from cayleyd.events import Bound, DeviceChange, Event, Outcome, Result, Solution, Unreachable
from cayleyd.methods import exact, registry
from cayleyd.methods.method import GIVEN, Method, Options, Record, Search
from cayleyd.methods.portfolio import recorded
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.reachability import obstacle

OBSTACLE_SHARE = 0.25
OBSTACLE_SECONDS = 2.0
"""The most time that goes into ruling a problem out before it is searched."""
MOST_LOSSES = 2
"""A device that is lost more often in one attempt is not tried again."""


@dataclass(frozen=True)
class Request:
    method: str = "auto"
    seed: int = 0
    device: str = "auto"
    options: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Solver:
    """A request that has been checked: its method, with its options and its device."""

    method: Method[Any]
    options: Options
    compute: Compute
    seed: int

    @staticmethod
    def of(request: Request, devices: Devices) -> "Solver":
        method = registry.named(request.method)
        options = registry.read_options(method, request.options)
        if request.seed < 0:
            raise BadInput(f"the seed must not be negative, but is {request.seed}")
        compute = devices.choose(request.device)
        if compute.required and not method.vulkan:
            raise BadInput(f"method {method.name} does not run on the device {compute.name}")
        return Solver(method, options, compute, request.seed)

    def admit(self, problem: Problem) -> None:
        if objection := self.method.objection(problem):
            raise BadInput(f"method {self.method.name} does not apply: {objection}")

    def attempt(self, search: Search) -> Iterator[Event]:
        """Runs until the problem is settled, the method ends or a limit is met."""
        try:
            yield from recorded(self._surviving(search), search)
        except Exhausted as limit:
            search.record.limit = str(limit)
        except MemoryError:
            search.record.limit = "the system ran out of memory"
        if search.record.unreachable:
            search.record.unreachable = search.problem.explained(search.record.unreachable)

    def _surviving(self, search: Search) -> Iterator[Event]:
        for _ in range(MOST_LOSSES):
            try:
                yield from self._events(search)
                return
            except DeviceLost as loss:
                reason = str(loss)
            compute, remedy = search.compute.recover()
            search = replace(search, compute=compute)
            yield DeviceChange(compute.name, f"{reason}, and {remedy}")
        yield from self._events(search)

    def _events(self, search: Search) -> Iterator[Event]:
        if search.problem.solved_by(nothing := np.empty(0, np.int32)):
            yield Solution(nothing, self.method.name)
            return
        first_look = not search.record.lower_bound
        yield Bound(1)
        if self.method.glances and first_look:
            yield from exact.glance(search)
        if search.record.path is None:
            budget = search.budget
            seconds = min(OBSTACLE_SECONDS, OBSTACLE_SHARE * budget.remaining)
            if reason := obstacle(search.problem, budget.share(seconds)):
                yield Unreachable(reason)
        yield from self.method.run(search, self.options)

    def result(self, record: Record, seconds: float) -> Result:
        if record.path is not None:
            outcome, reason = Outcome.OPTIMAL if record.settled else Outcome.SOLVED, ""
        elif record.unreachable:
            outcome, reason = Outcome.UNREACHABLE, record.unreachable
        else:
            outcome, reason = Outcome.GAVE_UP, record.limit or "the method found no path"
        method = record.method or self.method.name
        return Result(
            outcome, record.path, record.lower_bound, method, self.compute.name, seconds, reason
        )


def starting_from(problem: Problem, path: Word) -> Record:
    """The record of a path that a user brought."""
    if (wrong := problem.wrong_cells(path)) > problem.wildcards:
        raise BadInput(f"the path does not solve the puzzle: {wrong} cells are left wrong")
    return Record(path, GIVEN)
