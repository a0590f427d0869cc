"""Goal balls: all states within some depth of a goal, kept warm for the next request."""

import itertools
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from cayleyd.arrays import Keys
from cayleyd.descriptions import Description
from cayleyd.native.budget import Budget
from cayleyd.native.layers import Layers
from cayleyd.native.moves import MoveSet
from cayleyd.native.store import Store
from cayleyd.puzzles.problem import Problem
from cayleyd.tables.cache import Key, Tables

MOST_GOAL_WORDS = 1 << 24
"""With more wildcard goals than this many words hold, a search runs from the start alone."""
FILLED_BYTES, MEMORY_SHARE = 400 << 20, 0.1
"""A ball that is filled ahead of need stays within both."""
AT_ONCE = 0.002
FIXED_WORDS = 1 << 20
"""Of the keys in a ball whose size is fixed: trades its first build for a beam's earlier end."""
SECONDS_A_CHILD, SECONDS_A_WORD = 25e-9, 15e-9
"""About what one core takes to make and store a child, and more for each word of its key."""


@dataclass(frozen=True)
class GoalBall:
    puzzle_name: str
    layers: Layers

    @property
    def nbytes(self) -> int:
        return self.layers.store.nbytes

    @property
    def description(self) -> Description:
        layers = self.layers
        facts = f"depth {layers.depth}, {len(layers):,} states"
        return Description(f"goal ball of {{}}: {facts}", self.puzzle_name)


class Ball:
    """One search's hold on a goal ball. A shared ball is copied before it is grown."""

    def __init__(self, layers: Layers, shared: bool = False) -> None:
        self.layers = layers
        self.shared = shared

    def grow(self, budget: Budget) -> None:
        if self.shared:
            self.layers, self.shared = self.layers.copy(budget), False
        self.layers.grow(budget)


def next_size(layers: Layers) -> int:
    """About how many states are still to come in the next layer."""
    sizes = layers.sizes
    rate = sizes[-1] / sizes[-2] if len(sizes) > 1 else layers.moves.count
    return math.ceil(layers.waiting * rate)


def expansion_seconds(layers: Layers, states: float, threads: int) -> float:
    """About how long it takes to expand that many of its states."""
    moves = layers.moves
    return states * moves.count * (SECONDS_A_CHILD + SECONDS_A_WORD * moves.words) / threads


def state_bytes(layers: Layers) -> int:
    """A key, and its share of the slots."""
    return 8 * layers.moves.words + 20


def around_goal(problem: Problem, budget: Budget) -> Layers:
    """Layers that grow backward from every state that counts as solved."""
    back = problem.puzzle.compiled(problem.labels, backward=True)
    return Layers(back, problem.puzzle.compiled(problem.labels), _goals(problem, budget), budget)


def around_start(problem: Problem, budget: Budget) -> Layers:
    moves = problem.puzzle.compiled(problem.labels)
    back = problem.puzzle.compiled(problem.labels, backward=True)
    return Layers(moves, back, moves.pack(problem.start[None]), budget)


@contextmanager
def goal_ball(problem: Problem, tables: Tables, budget: Budget) -> Iterator[Ball]:
    """The warm ball of a canonical problem. Whatever it grows by is kept for later requests."""
    key = _key(problem)
    held = tables.peek(key)
    ball = Ball(held.layers, shared=True) if held else Ball(around_goal(problem, budget))
    del held
    try:
        yield ball
    finally:
        rival = tables.peek(key)
        if rival is None or len(rival.layers) < len(ball.layers):
            tables.put(key, GoalBall(problem.puzzle.name, ball.layers))


def filled(problem: Problem, seconds: float, tables: Tables, budget: Budget) -> Layers:
    """The warm ball of a canonical problem, with the further layers that fit in about that time."""
    room = min(FILLED_BYTES, MEMORY_SHARE * budget.memory.limit)
    end = budget.elapsed + seconds
    with tables.growing(_key(problem)) as alone, goal_ball(problem, tables, budget) as ball:
        while alone and not (layers := ball.layers).exhausted:
            fits = (len(layers) + next_size(layers)) * state_bytes(layers) <= room
            work = expansion_seconds(layers, len(layers), 1)
            if not fits or work > max(AT_ONCE, (end - budget.elapsed) * budget.threads):
                break
            ball.grow(budget)
        return ball.layers


def fixed(problem: Problem, tables: Tables, budget: Budget) -> Layers:
    """A warm ball of a canonical problem, whose size owes nothing to time or to other requests."""

    def build(budget: Budget) -> GoalBall:
        layers = around_goal(problem, budget)
        most = FIXED_WORDS / layers.moves.words
        while not layers.exhausted and len(layers) + next_size(layers) <= most:
            layers.grow(budget)
        return GoalBall(problem.puzzle.name, layers)

    return tables.get(Key(GoalBall, (_key(problem).identity, FIXED_WORDS)), build, budget).layers


def is_warm(problem: Problem, tables: Tables) -> bool:
    return tables.peek(_key(problem)) is not None


def _key(problem: Problem) -> Key[GoalBall]:
    wildcards = problem.wildcards if problem.wildcards > 1 else 0  # one cell is never wrong alone
    return Key(GoalBall, (problem.puzzle.digest, problem.goal.tobytes(), wildcards))


def goal_work(problem: Problem) -> float:
    """An upper estimate of the words of keys that it takes to list the solved states."""
    cells, words = problem.puzzle.cells, problem.puzzle.compiled(problem.labels).words
    if problem.wildcards <= 1:
        return words
    if problem.wildcards > 16:
        return math.inf
    goals = sum(
        math.comb(cells, wrong) * min(math.factorial(wrong), (problem.labels - 1) ** wrong)
        for wrong in range(problem.wildcards + 1)
    )
    return float(goals * cells * (1 if problem.wildcards == 2 else cells))


def _goals(problem: Problem, budget: Budget) -> Keys:
    """The arrangements of the goal with at most `wildcards` wrong cells.

    Each is one swap away from another with fewer wrong cells, so swaps alone find them all.
    """
    moves = problem.puzzle.compiled(problem.labels)
    fresh = moves.pack(problem.goal[None])
    if problem.wildcards <= 1 or problem.labels == 1:
        return fresh
    swaps = _swaps(problem)
    goals = Store(moves.words, budget.memory)
    goals.add(fresh, budget)
    at_once = max(1, (1 << 20) // (swaps.count * moves.cells))
    for _ in range(problem.wildcards - 1):
        before = len(goals)
        for first in range(0, len(fresh), at_once):
            budget.check()
            children = swaps.children(fresh[first : first + at_once])
            wrong = np.count_nonzero(moves.unpack(children) != problem.goal, axis=1)
            goals.add(children[wrong <= problem.wildcards], budget)
        fresh = goals.take(np.arange(before, len(goals)))
    return goals.take(np.arange(len(goals)))


def _swaps(problem: Problem) -> MoveSet:
    cells = problem.puzzle.cells
    pairs = np.array(list(itertools.combinations(range(cells), 2)))
    swaps = np.tile(np.arange(cells, dtype=np.uint16), (len(pairs), 1))
    np.put_along_axis(swaps, pairs, pairs[:, ::-1], axis=1)
    return MoveSet(swaps, problem.labels)
