"""One start and one goal, or several of which any will do."""

from collections.abc import Iterator, Sequence

import numpy as np

from cayleyd.engine.solver import Solver
from cayleyd.events import Bound, Event, Result, Solution, Unreachable
from cayleyd.native.budget import Budget
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.incumbent import Incumbent
from cayleyd.schedule.solving import Solving


def solve(
    solver: Solver, problems: Sequence[Problem], known: Incumbent, budget: Budget
) -> Iterator[Event | Result]:
    """Each goal is a problem of its own, which is open while it may hold a path that is shorter
    than the best. A path that is `known` solves the first."""
    best = Incumbent(known.path, known.method)
    goals = [Solving(it, Incumbent(), best=best) for it in problems]
    goals[0].incumbent = known
    _rank(goals)
    for goal, event in solver.scheduler(budget, side_by_side=False).run(goals, eager=1):
        if goal.fault:
            raise goal.fault
        if isinstance(event, Solution):
            if best.path is None or len(event.path) < len(best.path):
                best.path, best.method = event.path, event.method
                yield event
        elif event is None:
            _rank(goals.copy())
        elif not isinstance(event, Bound | Unreachable):
            yield event
        reachable = [it.incumbent for it in goals if not it.incumbent.unreachable]
        if (bound := min((it.lower_bound for it in reachable), default=0)) > best.lower_bound:
            best.lower_bound = bound
            yield Bound(bound)
    if all(it.incumbent.unreachable for it in goals):
        several = "no goal can be reached; as for the first, " * (len(goals) > 1)
        best.unreachable = several + known.unreachable
    limits = (it.incumbent.limit for it in goals if not it.incumbent.unreachable)
    best.limit = next(filter(None, limits), "")
    yield solver.result(best, budget.elapsed, sum(it.work for it in goals))


def _rank(goals: list[Solving]) -> None:
    """Puts first, and favours, the goals with the shortest paths or else the fewest wrong cells."""

    def promise(goal: Solving) -> tuple[float, int]:
        wrong = int(np.count_nonzero(goal.problem.start != goal.problem.goal))
        return goal.incumbent.length or np.inf, wrong

    if len(goals) > 1:
        goals.sort(key=promise)
        for place, goal in enumerate(goals, 1):
            goal.priority = 1 / place
