"""The method `optimal`: the cheapest proof among bidirectional search, the goal ball and IDA*."""

import math
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from cayleyd.errors import OutOfMemory
from cayleyd.events import Bound, Event
from cayleyd.methods import exact
from cayleyd.methods.beam import gaps
from cayleyd.methods.method import Record, Search
from cayleyd.methods.optimal.provers import NAME, Iterations, Meeting, Prover
from cayleyd.methods.portfolio import for_share
from cayleyd.native.budget import Budget
from cayleyd.puzzles.group import is_odd, order
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.puzzle import Puzzle, per_puzzle
from cayleyd.tables import balls, patterns

__all__ = ["NAME", "prove"]

TABLE_SHARE, TABLES_AFTER = 0.3, 0.05
"""Pattern tables may take this part of the time, once a proof without them needs these seconds."""
IN_REACH = 1.3
"""A proof is in reach if its forecast is within this many times the time left. A step that finds
the path ends early, and what the goal ball grows by is kept."""
OPEN_ENDED_SHARE = 0.5
"""Of the time, what a proof with only a rough forecast gets when it is only being tried."""
SIDE_STEP = 0.05
"""Early layers forecast too much. So bidirectional search also takes any step that costs less
than this part of its rival's."""
SURPRISE = 12
"""A forecast of the distance is dropped once the bound has passed it by this much."""
FARTHEST = 10**7
ORDER_SECONDS = 0.5
SWEEP_SECONDS_A_WORD = 1e-7


def prove(search: Search, trial: float = math.inf) -> Iterator[Event]:
    """Raises the lower bound until it meets a path.

    After `trial` seconds, it goes on only while the proof looks to be in reach.
    """
    if _has_own_proof(search):
        if math.isfinite(trial):
            if gaps.in_reach(search):
                yield from for_share(OPEN_ENDED_SHARE, search, gaps.prove)
            return
        yield from gaps.prove(search)  # this ends unsettled only in rare cases
    problem = search.problem
    if problem.wildcards > 1 and balls.goal_work(problem) > balls.MOST_GOAL_WORDS:
        words = problem.puzzle.compiled(problem.labels).words
        states = trial * search.budget.threads / (SWEEP_SECONDS_A_WORD * words)
        with suppress(exact.TooFar):
            path = yield from exact.sweep(problem, search.budget, states)
            yield from exact.conclude(path, NAME)
        return
    refined = patterns.refined(problem) if problem.wildcards <= 1 else None
    parity = _parity(refined or problem)
    for event in _race(search, refined, parity is not None, trial):
        if parity is not None and isinstance(event, Bound):
            event = Bound(event.length + (event.length - parity) % 2)
        yield event


def _race(search: Search, refined: Problem | None, by_twos: bool, trial: float) -> Iterator[Event]:
    """Takes each step with the prover that is forecast to finish first."""
    problem, budget, record = refined or search.problem.canonical, search.budget, search.record
    end_of_trial = budget.elapsed + trial
    with balls.goal_ball(problem, search.tables, budget) as ball:
        meeting = Meeting(search, problem, ball)
        provers: list[Prover] = [meeting]
        yield from meeting.step()
        states = _states(problem, budget.share(min(trial, ORDER_SECONDS)))
        while not record.settled:
            onward = record.lower_bound + 1
            target = _target(record, by_twos, meeting.likely_bound(states))
            if refined and len(provers) == 1:
                provers += _iterations(search, refined, ball, meeting.seconds_to(target), trial)
            prover = min(provers, key=lambda it: it.seconds_to(target))
            if prover.seconds_to(target) > IN_REACH * budget.remaining:
                prover = min(provers, key=lambda it: it.seconds_to(onward))
                if budget.elapsed + _step_seconds(prover) > end_of_trial:
                    return
            if _step_seconds(meeting) < SIDE_STEP * _step_seconds(prover):
                prover = meeting
            if math.isinf(_step_seconds(prover)):
                raise OutOfMemory("the memory budget cannot hold the next layer of the search")
            try:
                yield from prover.step()
            except OutOfMemory:
                if prover is not meeting:  # which IDA* may yet stand in for
                    raise


def _step_seconds(prover: Prover) -> float:
    return prover.seconds_to(prover.next_bound)


def _target(record: Record, by_twos: bool, likely: float) -> int:
    """The bound at which the proof is expected to end."""
    known = FARTHEST if record.path is None else len(record.path) - by_twos
    trusted = record.lower_bound <= likely + SURPRISE
    return max(record.lower_bound + 1, int(min(known, likely if trusted else known)))


def _iterations(
    search: Search, problem: Problem, ball: balls.Ball, forecast: float, trial: float
) -> list[Prover]:
    """IDA*, on tables whose cost suits the forecast without them, unless that is low."""
    tables, budget = search.tables, search.budget
    if forecast < patterns.AT_ONCE / 10:
        return []
    if not (catalogue := patterns.catalogue(problem, tables, budget)).designs:
        return []
    seconds = min(4 * forecast, trial, TABLE_SHARE * budget.remaining)
    if forecast > TABLES_AFTER and math.isinf(trial):
        catalogue.finish_later(tables, budget.threads)
    return [Iterations(search, problem, catalogue.best(seconds, tables, budget), ball.layers)]


def _states(problem: Problem, budget: Budget) -> int:
    """No more states than this can be reached."""
    counts = np.bincount(problem.goal).tolist()
    arrangements = math.factorial(problem.puzzle.cells) // math.prod(map(math.factorial, counts))
    return min(arrangements, order(problem.puzzle, budget) or arrangements)


def _has_own_proof(search: Search) -> bool:
    return next(gaps.prove(search), None) is not None


def _parity(problem: Problem) -> int | None:
    """That of every path's length, where each move is odd and the goal is one arrangement."""
    if not problem.distinct or problem.wildcards > 1 or not _all_odd(problem.puzzle):
        return None
    return int(is_odd(problem.start) != is_odd(problem.goal))


@per_puzzle
def _all_odd(puzzle: Puzzle) -> bool:
    return all(map(is_odd, puzzle.generators))
