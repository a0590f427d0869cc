"""Shortening by hops.

All states within some depth of the path form a corridor, and the shortest path through it takes
the best combination of hops. Where moves have inverses, a hop can be twice that depth, since it
leaves by one state's surroundings and arrives by another's.
"""

import math
from collections.abc import Iterator

import numpy as np

from cayleyd.arrays import State, Word
from cayleyd.native import words
from cayleyd.native.budget import Budget
from cayleyd.native.corridor import shortest_within
from cayleyd.native.layers import Layers, Near
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.task import Search
from cayleyd.tables import balls

CORRIDOR_WORDS = 1 << 23
"""The size of one corridor. A path whose corridor would be larger is taken a stretch at a time,
which gives up hops between stretches."""
SHORTEST_STRETCH = 24


def hop(search: Search, path: Word, depth: int) -> Iterator[Word]:
    """Yields the path after each stretch. `depth` is cut to what a corridor can hold."""
    problem, budget = search.problem, search.budget
    depth, stretch = _fit(problem, depth, budget)
    state, done = problem.start, 0
    while done < len(path):
        end = min(len(path), done + stretch)
        better = _through_corridor(search, state, path[done:end], end == len(path), depth)
        saved = end - done - len(better)
        if saved:
            path = np.concatenate([path[:done], better, path[end:]])
        yield path
        if end - saved == len(path):
            return
        onward = done + max(len(better) - SHORTEST_STRETCH // 2, 0)  # stretches overlap
        state, done = problem.puzzle.play(state, path[done:onward]), onward


def deepest(problem: Problem, budget: Budget, wanted: int) -> int:
    """The greatest depth, up to the one that is wanted, that `hop` can honour."""
    return _fit(problem, wanted, budget)[0]


def work_a_move(problem: Problem, budget: Budget, depth: int) -> float:
    """Of one pass over a path. Infinite if `hop` cannot honour the depth."""
    around = _surroundings(problem, problem.start, np.empty(0, np.int32), budget)
    room = CORRIDOR_WORDS // around.moves.words
    while around.depth < depth:
        if around.exhausted or not _has_room(around, room):
            return math.inf
        around.grow(budget)
    return 2 * balls.expansion_work(around, len(around))


def _has_room(around: Layers, room: int) -> bool:
    return (len(around) + around.waiting * around.moves.count) * SHORTEST_STRETCH <= 2 * room


def _fit(problem: Problem, depth: int, budget: Budget) -> tuple[int, int]:
    """The depth, and the length of a stretch, for which a corridor stays within its size."""
    around = _surroundings(problem, problem.start, np.empty(0, np.int32), budget)
    room = CORRIDOR_WORDS // around.moves.words
    while around.depth < depth and not around.exhausted and _has_room(around, room):
        around.grow(budget)
    return depth if around.exhausted else around.depth, max(SHORTEST_STRETCH, room // len(around))


def _surroundings(problem: Problem, state: State, word: Word, budget: Budget) -> Layers:
    moves = problem.puzzle.compiled(problem.labels)
    back = problem.puzzle.compiled(problem.labels, backward=True)
    return Layers(moves, back, words.walk(moves, state, word), budget)


def _through_corridor(search: Search, state: State, stretch: Word, last: bool, depth: int) -> Word:
    problem, budget = search.problem, search.budget
    corridor = _surroundings(problem, state, stretch, budget)
    while corridor.depth < depth and not corridor.exhausted:
        corridor.grow(budget)
    search.work.spend(2 * balls.expansion_work(corridor, len(corridor)))
    if last:
        goal = Near(corridor.moves, problem.goal, problem.wildcards)
    else:
        goal = Near(corridor.moves, problem.puzzle.play(state, stretch), 0)
    return shortest_within(corridor.moves, corridor.store, goal, budget)
