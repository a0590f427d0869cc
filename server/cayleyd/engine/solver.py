"""A request that has been checked, and the tasks and results that it gives its problems."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cayleyd.compute import Devices
from cayleyd.engine import methods, portfolio
from cayleyd.engine.modelled import Posed, pose
from cayleyd.errors import BadInput
from cayleyd.events import Bound, Event, Result, Solution
from cayleyd.native.budget import Budget
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.incumbent import GIVEN, Incumbent
from cayleyd.schedule.scheduler import Scheduler
from cayleyd.schedule.solving import Context
from cayleyd.schedule.task import Role, Search, Task
from cayleyd.search.beam.scored import Scorer
from cayleyd.search.method import Method, Modelled
from cayleyd.tables.cache import Tables


@dataclass(frozen=True)
class Request:
    method: str = "auto"
    seed: int = 0
    device: str = "auto"
    options: Mapping[str, str] = field(default_factory=dict)
    work: float | None = None
    """Units to spend. With them, the result owes nothing to the clock."""
    scorer: Scorer | None = None


class Solver:
    def __init__(
        self, request: Request, devices: Devices, tables: Tables, method: Method[Any] | None = None
    ) -> None:
        if request.scorer:
            method = methods.with_scorer(request.method, request.scorer)
        self.method = method or methods.named(request.method)
        self._options, self.work = methods.read_options(self.method, request.options), request.work
        if request.seed < 0:
            raise BadInput(f"the seed must not be negative, but is {request.seed}")
        if self.work is not None and not 0 < self.work < float("inf"):
            raise BadInput(f"the work must be positive and finite, but is {self.work}")
        compute = devices.choose(request.device)
        if compute.required and not self.method.vulkan:
            raise BadInput(f"method {self.method.name} does not run on the device {compute.name}")
        if self.work is not None and not compute.required:
            compute = devices.choose("cpu")  # `auto` would choose by the clock
        self.context = Context(self._tasks, tables, compute, request.seed, self.work is not None)

    def admit(self, problem: Problem) -> None:
        if (objection := self.method.objection(problem)) and not self._posed(problem):
            raise BadInput(f"method {self.method.name} does not apply: {objection}")

    def scheduler(self, budget: Budget, side_by_side: bool = True) -> Scheduler:
        return Scheduler(self.context, budget, self.work, side_by_side)

    def result(self, incumbent: Incumbent, seconds: float, work: float) -> Result:
        device = self.context.carded or self.context.compute.name
        return incumbent.result(self.method.name, device, seconds, work)

    def _tasks(self, problem: Problem, incumbent: Incumbent) -> list[Task]:
        tasks = [Task("start", self._at_start, Role.ONCE)]
        if self.method is methods.SHORTEN and incumbent.path is None:
            incumbent.limit = "there is no path to shorten"
            return tasks
        posed = self._posed(problem)
        own = list(self.method.tasks(solved := posed.problem if posed else problem, self._options))
        if portfolio.OBSTACLE not in own:
            own.insert(int(portfolio.GLANCE in own), portfolio.OBSTACLE)
        if incumbent.method == GIVEN and portfolio.GLANCE in own:
            own += portfolio.shorteners(solved)
        if posed:  # an obstacle is told in the user's own cells
            own = [it if it is portfolio.OBSTACLE else posed.task(it) for it in own]
        return tasks + own

    def _posed(self, problem: Problem) -> Posed | None:
        """The member's problem, if the method is to solve that in its place."""
        when = self.method.modelled
        if when is Modelled.NEVER or (posed := pose(problem)) is None:
            return None
        suits = posed.exact or when is Modelled.ALWAYS
        return posed if suits and not self.method.objection(posed.problem) else None

    def _at_start(self, search: Search) -> Iterator[Event]:
        solved = search.problem.solved_by(nothing := np.empty(0, np.int32))
        yield Solution(nothing, self.method.name) if solved else Bound(1)
