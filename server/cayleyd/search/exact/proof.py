"""The method `optimal`: the cheapest proof among bidirectional search, the goal ball and IDA*."""

import math

from cayleyd.errors import OutOfMemory
from cayleyd.events import Bound
from cayleyd.puzzles.group import is_odd, order
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.puzzle import Puzzle, per_puzzle
from cayleyd.schedule.incumbent import Incumbent
from cayleyd.schedule.task import PAUSE, Search, Steps
from cayleyd.search.exact import checkpoints, pacing
from cayleyd.search.exact.bidirectional import breadth_first
from cayleyd.search.exact.goal_ball import GoalBall
from cayleyd.search.exact.iterations import Iterations
from cayleyd.search.exact.provers import NAME, Meeting, Prover
from cayleyd.search.exact.pruning import Pruning
from cayleyd.tables import balls, patterns

SIDE_STEP = 0.05
"""Early layers forecast too much. So bidirectional search also takes any step that costs less
than this part of its rival's or of all so far, and of the memory. Only it can exhaust a graph."""
SURPRISE = 12
"""A forecast of the distance is dropped once the bound has passed it by this much."""
CROWDING = 16
"""In a batch, the proofs that are not forecast to end hold about one such part of the memory."""
FARTHEST = 10**7
ORDER_SECONDS, ORDER_CELLS = 0.5, 256
"""The group's order sharpens the forecast. On more cells it only says that there is no hope."""
FAR, SET_UP_WORK = 4, 0.4
"""Once the path is so many times the bound, only a slice this large pays for the group's order and
for designing pattern tables. It must grow with the path from there."""


def prove(search: Search) -> Steps:
    """Raises the lower bound until it meets a path."""
    problem = search.problem
    if not problem.puzzle.listed:
        return
    if problem.wildcards > 1 and balls.goal_work(problem) > balls.MOST_GOAL_WORDS:
        yield from breadth_first(
            search, NAME, lambda it: _far(search) and it.nbytes > _room(search)
        )
        return
    refined = patterns.refined(problem) if problem.wildcards <= 1 else None
    parity = _parity(refined or problem)
    ball = GoalBall(refined or problem.canonical, search)
    try:
        for event in _race(search, refined, ball, parity is not None):
            if event is PAUSE:
                ball.pause()
            elif parity is not None and isinstance(event, Bound):
                event = Bound(event.length + (event.length - parity) % 2)
            yield event
    finally:
        ball.release()


def _race(search: Search, refined: Problem | None, ball: GoalBall, by_twos: bool) -> Steps:
    """Takes each step with the prover that is forecast to finish first."""
    problem, work, incumbent = refined or search.problem.canonical, search.work, search.incumbent
    while not work.affords(problem.puzzle.generators.size * balls.WORK_A_WORD / 4):
        yield PAUSE
    meeting = Meeting(search, problem, ball, False)
    pruning = Pruning(search, problem, bool(refined))
    rivals: list[Iterations] = []
    yield from meeting.step(work.spent)
    states, hopeful = problem.arrangements, False
    crowded_out = 0
    while not incumbent.settled:
        if work.crowd() < crowded_out:
            meeting, crowded_out = Meeting(search, problem, ball, False), 0
            yield from meeting.step(work.spent)
        if not hopeful and (hopeful := _has_hope(search) or math.isinf(_step_work(meeting))):
            states = min(states, _order(problem.puzzle, search) or states)
        target = _target(incumbent, by_twos, meeting.likely_bound(states))
        provers: list[Prover] = [meeting, *rivals]
        forecasts = [it.work_to(target) for it in provers]
        step = min(it.work_to(incumbent.lower_bound + 1) for it in provers)
        if hopeful and (yield from pruning.suit(min(forecasts), forecasts[-1], step, work.slice)):
            if not rivals and (saved := checkpoints.load(search, problem)):
                yield Bound(saved.length)
            rivals = [Iterations(search, problem, pruning, ball)]
            continue
        prover = min(provers, key=lambda it: it.work_to(target))
        if (rest := prover.work_to(target)) > work.reach.left:
            prover = min(provers, key=lambda it: it.work_to(incumbent.lower_bound + 1))
        small = meeting.next_bytes < SIDE_STEP * search.budget.memory.limit
        if (
            small
            and not pruning.large
            and _step_work(meeting) < SIDE_STEP * max(_step_work(prover), work.spent)
        ):
            prover = meeting
        if math.isinf(step := _step_work(prover)) and crowded_out <= 1:
            raise OutOfMemory("the memory budget cannot hold the next layer of the search")
        hopeless = rest > max(work.reach.left, work.outlook - work.spent)
        hoards = prover is meeting and hopeless and meeting.next_bytes > _room(search)
        promised = rest if prover is meeting else step  # IDA* holds nothing while it pauses
        if hoards or math.isinf(step) or not pacing.worth_beginning(work, step, promised):
            yield PAUSE
            continue
        try:
            yield from prover.step(work.spent + rest)
        except OutOfMemory:
            if prover is not meeting:  # which IDA* may yet stand in for
                raise
            meeting, crowded_out = Meeting(search, problem, ball, True), work.crowd()
            ball.release()


def _step_work(prover: Prover) -> float:
    return prover.work_to(prover.next_bound)


def _target(incumbent: Incumbent, by_twos: bool, likely: float) -> int:
    """The bound at which the proof is expected to end."""
    known = FARTHEST if incumbent.path is None else len(incumbent.path) - by_twos
    trusted = incumbent.lower_bound <= likely + SURPRISE
    return max(incumbent.lower_bound + 1, int(min(known, likely if trusted else known)))


def _has_hope(search: Search) -> bool:
    incumbent = search.incumbent
    needed = SET_UP_WORK * incumbent.length / (FAR * max(1, incumbent.lower_bound))
    return not _far(search) or search.work.slice.size >= needed


def _far(search: Search) -> bool:
    return search.incumbent.length > FAR * search.incumbent.lower_bound


def _room(search: Search) -> float:
    """The bytes that a step may store if the proof is not forecast to end."""
    return search.budget.memory.limit / (1 + CROWDING * (search.work.crowd() - 1))


def _order(puzzle: Puzzle, search: Search) -> int | None:
    budget = search.budget.share(math.inf if search.repeatable else ORDER_SECONDS)
    return order(puzzle, budget) if puzzle.cells <= ORDER_CELLS else None


def _parity(problem: Problem) -> int | None:
    """That of every path's length, where each move is odd and the goal is one arrangement."""
    if not problem.distinct or problem.wildcards > 1 or not _all_odd(problem.puzzle):
        return None
    return int(is_odd(problem.start) != is_odd(problem.goal))


@per_puzzle
def _all_odd(puzzle: Puzzle) -> bool:
    return all(map(is_odd, puzzle.generators))
