"""All the short paths of a problem: its distance is proved, and then each length is searched."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cayleyd import limits
from cayleyd.arrays import Word
from cayleyd.engine import goals
from cayleyd.engine.solver import Solver
from cayleyd.errors import Exhausted
from cayleyd.events import Bound, Outcome, Progress, Result
from cayleyd.native.budget import Budget
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.reachability import obstacle
from cayleyd.schedule.incumbent import Incumbent
from cayleyd.schedule.task import Search
from cayleyd.schedule.work import Work
from cayleyd.search.exact import listing

LAST_LOOK = 0.1
"""The work that goes on past the limit, in case the list turns out to be complete."""


@dataclass(frozen=True)
class Alternatives:
    paths: Word
    """One a row."""


@dataclass(frozen=True)
class Listing:
    result: Result
    """Its `reason` says why the list is not complete."""
    paths: int
    complete: bool


def all_paths(
    solver: Solver, problems: Sequence[Problem], slack: int, limit: float, budget: Budget
) -> Iterator[Progress | Bound | Alternatives | Listing]:
    """The shorter come first."""
    limits.SLACK.check(slack)
    listing.check(problems[0])
    for event in goals.solve(solver, problems, Incumbent(), budget):
        if isinstance(event, Progress | Bound):
            yield event
    assert isinstance(event, Result)
    result, count, reason, work = event, 0, event.reason, Work()
    if result.outcome is Outcome.SOLVED:
        reason = "the budget ran out before the distance was proved"
    elif result.outcome is Outcome.OPTIMAL:
        lengths, full_at = range(result.lower_bound, result.lower_bound + slack + 1), math.inf
        _open(work, solver, result.work, budget)
        try:
            for found in _paths(solver, problems, lengths, work, budget):
                if isinstance(found, Progress):
                    yield found
                    continue
                if len(taken := found[: int(min(len(found), limit - count))]):
                    count += len(taken)
                    full_at = work.spent if count == limit else math.inf
                    yield Alternatives(taken)
                if len(taken) < len(found) or work.spent > full_at + LAST_LOOK:
                    raise Exhausted(f"the limit of {count:,} was reached")
        except Exhausted as met:
            reason = str(met)
    result = replace(result, seconds=budget.elapsed, reason=reason, work=result.work + work.spent)
    yield Listing(result, count, not reason or result.outcome is Outcome.UNREACHABLE)


def _open(work: Work, solver: Solver, spent: float, budget: Budget) -> None:
    """One slice, of all that is left."""
    timed = solver.work is None
    work.outlook = budget.remaining * budget.threads if solver.work is None else solver.work - spent
    work.open(min(work.outlook, 1e9), 0, budget.threads if timed else None)


def _paths(
    solver: Solver, problems: Sequence[Problem], lengths: range, work: Work, budget: Budget
) -> Iterator[Word | Progress]:
    context, random = solver.context, np.random.default_rng(0)
    if len(problems) > 1:
        problems = [it for it in problems if not obstacle(it, budget)]
    if not lengths.start:
        yield np.empty((1, 0), np.int32)
    search = Search(problems[0], budget, random, context.tables, context.compute, Incumbent(), work)
    listers = [
        listing.Lister(
            replace(search, problem=it, repeatable=context.repeatable), problems[:number]
        )
        for number, it in enumerate(problems)
    ]
    for length in range(1, lengths.stop):
        yield Progress(f"paths of {length} moves")
        for lister in listers:
            yield from lister.paths(length)
