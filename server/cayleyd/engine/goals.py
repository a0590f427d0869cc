"""One start and several goals, any of which will do.

Each goal is a problem with a record of its own. They take turns, in ever longer slices, until
none can still hold a path that is shorter than the best.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from cayleyd.engine.attempt import Solver
from cayleyd.events import Bound, Event, Solution, Unreachable
from cayleyd.methods.method import Record, Search
from cayleyd.puzzles.problem import Problem

FIRST_SLICE = 0.02
"""Seconds. Shorter finds a near goal sooner, and cuts off more searches that have barely begun."""
NEAREST_SECONDS = 0.4
"""For the goal with the fewest wrong cells, whose turn also prepares the puzzle for the rest."""
GROWTH = 4
"""Of the slices, each round. A search that is cut off starts again, so larger wastes less."""


def any_goal(solver: Solver, whole: Search, others: Sequence[Problem]) -> Iterator[Event]:
    """Keeps in the record the shortest path to any goal, and a bound that holds for them all."""
    best, budget, seconds = whole.record, whole.budget, FIRST_SLICE
    waiting = [replace(whole, record=replace(best))]
    waiting += [replace(whole, problem=problem, record=Record()) for problem in others]
    waiting.sort(key=lambda it: np.count_nonzero(it.problem.start != it.problem.goal))
    records = [search.record for search in waiting]
    while waiting and not budget.expired:
        waiting.sort(key=lambda search: _promise(search.record))
        last = len(waiting) == 1 or budget.remaining < GROWTH * seconds * len(waiting)
        cut_off = []
        for place, search in enumerate(waiting):
            if _may_beat(search.record, best) and not budget.expired:
                allowed = budget.remaining / (len(waiting) - place) if last else seconds
                if place == 0 and best.path is None and seconds == FIRST_SLICE:
                    allowed = max(allowed, min(NEAREST_SECONDS, budget.remaining / 2))
                share = budget.share(allowed)
                turn = replace(search, budget=share, random=np.random.default_rng(solver.seed))
                yield from _visit(solver, turn, records, best)
                if share.expired or (search.record.limit and not last):
                    cut_off.append(search)
        waiting = [search for search in cut_off if _may_beat(search.record, best)]
        seconds *= GROWTH
    if all(record.unreachable for record in records):
        best.unreachable = f"no goal can be reached; as for the first, {records[0].unreachable}"
    limits = (record.limit for record in records if not record.unreachable)
    best.limit = next(filter(None, limits), "time ran out" * budget.expired)


def _promise(record: Record) -> tuple[float, int]:
    return np.inf if record.path is None else len(record.path), record.lower_bound


def _may_beat(record: Record, best: Record) -> bool:
    return not record.unreachable and (best.path is None or record.lower_bound < len(best.path))


def _visit(
    solver: Solver, search: Search, records: Sequence[Record], best: Record
) -> Iterator[Event]:
    search.record.limit = ""
    for event in solver.attempt(search):
        if isinstance(event, Solution):
            if best.path is None or len(event.path) < len(best.path):
                best.path, best.method = event.path, event.method
                yield event
        elif not isinstance(event, Bound | Unreachable):
            yield event
        bound = min((it.lower_bound for it in records if not it.unreachable), default=0)
        if bound > best.lower_bound:
            best.lower_bound = bound
            yield Bound(bound)
        if not _may_beat(search.record, best):
            return
