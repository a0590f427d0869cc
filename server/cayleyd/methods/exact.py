"""Breadth-first and bidirectional search. Both prove what they find."""

import math
from collections.abc import Generator, Iterator
from contextlib import suppress

import numpy as np

from cayleyd.arrays import Word
from cayleyd.errors import Exhausted, OutOfMemory
from cayleyd.events import Bound, Event, Progress, Solution, Unreachable
from cayleyd.methods.method import Method, Options, Search
from cayleyd.native.budget import Budget
from cayleyd.native.layers import Layers, Near
from cayleyd.puzzles.problem import Problem
from cayleyd.tables import balls
from cayleyd.tables.balls import Ball

BALL_BIAS = 2
"""The goal side is grown at up to this many times the start side's cost, as it serves again."""
GLANCE_WORDS = 50_000
GLANCE_ENTRIES = 1 << 23
"""With more moves times cells, the children of one state are already too many for a glance."""


class TooFar(Exhausted):
    """The search would need more states than it was allowed."""


def meet(
    ahead: Layers, ball: Ball, budget: Budget, most_states: float = math.inf
) -> Generator[Bound | Progress, None, Word | None]:
    """Grows the cheaper side a layer at a time. Returns a shortest path, or None if none exists.

    While the complete layers share no state, no path is as short as their depths together. So a
    single move from one side to the other lies on a shortest path. Looking for that move first
    saves storing the largest layer. `most_states` bounds the states that this call generates.
    """
    if (behind := ball.layers.number(ahead.key(0))) is not None:
        return ball.layers.trace(behind)
    yield Bound(ahead.depth + ball.layers.depth + 1)
    while not (ahead.exhausted or ball.layers.exhausted):
        if step := ahead.probe(ball.layers, budget):
            return _through(*step, ahead, ball.layers)
        yield Bound(ahead.depth + ball.layers.depth + 2)
        yield Progress("bidirectional search", len(ahead) + len(ball.layers))
        forward = BALL_BIAS * ahead.waiting < ball.layers.waiting
        most_states -= (ahead if forward else ball.layers).waiting * ahead.moves.count
        if most_states < 0:
            raise TooFar("the search reached its limit on states")
        (ahead if forward else ball).grow(budget)
    return None


def _through(number: int, move: int, ahead: Layers, behind: Layers) -> Word:
    arrival = behind.number(ahead.moves.children(ahead.key(number)[None])[move])
    assert arrival is not None
    return np.concatenate(
        [ahead.trace(number)[::-1], [move], behind.trace(arrival)], dtype=np.int32
    )


def sweep(
    problem: Problem, budget: Budget, most_states: float = math.inf
) -> Generator[Bound | Progress, None, Word | None]:
    """Like `meet`, but from the start alone, so it serves any number of wildcards."""
    if problem.solved_by(nothing := np.empty(0, np.int32)):
        return nothing
    ahead = balls.around_start(problem, budget)
    goal = Near(ahead.moves, problem.goal, problem.wildcards)
    while not ahead.exhausted:
        yield Bound(ahead.depth + 1)
        yield Progress("breadth-first search", len(ahead))
        most_states -= ahead.waiting * ahead.moves.count
        if most_states < 0:
            raise TooFar("the search reached its limit on states")
        if (met := ahead.grow(budget, goal)) is not None:
            return np.ascontiguousarray(ahead.trace(met)[::-1])
    return None


def conclude(path: Word | None, method: str) -> Iterator[Event]:
    """The events for what an exhaustive search returned."""
    if path is None:
        yield Unreachable("an exhaustive search found no path")
    else:
        yield Solution(path, method)
        yield Bound(len(path))


def bidirectional(search: Search, most_states: float = math.inf) -> Iterator[Event]:
    problem, budget = search.problem.canonical, search.budget
    words = problem.puzzle.compiled(problem.labels).words
    too_many_goals = balls.goal_work(problem) > min(balls.MOST_GOAL_WORDS, 8 * most_states * words)
    if too_many_goals and (search.repeatable or not balls.is_warm(problem, search.tables)):
        path = yield from sweep(problem, budget, most_states)
    elif search.repeatable:
        ball = Ball(balls.around_goal(problem, budget))
        path = yield from meet(balls.around_start(problem, budget), ball, budget, most_states)
    else:
        with balls.goal_ball(problem, search.tables, budget) as ball:
            path = yield from meet(balls.around_start(problem, budget), ball, budget, most_states)
    yield from conclude(path, "bidirectional")


def glance(search: Search) -> Iterator[Event]:
    """Settles the problem if it is only a little work from the goal, or from its warm ball."""
    if (puzzle := search.problem.puzzle).generators.size > GLANCE_ENTRIES:
        return
    words = puzzle.compiled(search.problem.labels).words
    with suppress(TooFar, OutOfMemory):
        yield from bidirectional(search, GLANCE_WORDS / words)


def _breadth_first(search: Search, _: Options) -> Iterator[Event]:
    path = yield from sweep(search.problem, search.budget)
    yield from conclude(path, "bfs")


BFS = Method("bfs", "Breadth-first search from the start. Optimal.", _breadth_first, Options)
BIDIRECTIONAL = Method(
    "bidirectional",
    "Breadth-first search from both ends, with the goal ball kept warm. Optimal.",
    lambda search, _: bidirectional(search),
    Options,
)
