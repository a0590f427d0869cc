"""Goal balls: all states within some depth of a goal, kept warm for the next request."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from cayleyd.arrays import Keys
from cayleyd.descriptions import Description
from cayleyd.native.budget import Budget
from cayleyd.native.layers import Layers
from cayleyd.native.moves import MoveSet
from cayleyd.native.store import Store
from cayleyd.puzzles.problem import Problem
from cayleyd.tables.cache import Key

MOST_GOAL_WORDS = 1 << 24
"""With more wildcard goals than this many words hold, a search runs from the start alone."""
WORK_A_CHILD, WORK_A_WORD = 25e-9, 15e-9
"""To make and store a child, and more for each word of its key."""


@dataclass(frozen=True)
class WarmBall:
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


def next_size(layers: Layers) -> int:
    """About how many states are still to come in the next layer."""
    sizes = layers.sizes
    rate = sizes[-1] / sizes[-2] if len(sizes) > 1 else layers.moves.count
    return math.ceil(layers.waiting * rate)


def expansion_work(layers: Layers, states: float) -> float:
    moves = layers.moves
    return states * moves.count * (WORK_A_CHILD + WORK_A_WORD * moves.words)


def state_bytes(layers: Layers) -> int:
    """A key, and its share of the slots."""
    return 8 * layers.moves.words + 20


def around_goal(problem: Problem, budget: Budget) -> Layers:
    """Layers that grow backward from every state that counts as solved."""
    back = problem.puzzle.compiled(problem.labels, backward=True)
    return Layers(back, problem.puzzle.compiled(problem.labels), goals(problem, budget), budget)


def around_start(problem: Problem, budget: Budget) -> Layers:
    moves = problem.puzzle.compiled(problem.labels)
    back = problem.puzzle.compiled(problem.labels, backward=True)
    return Layers(moves, back, moves.pack(problem.start[None]), budget)


def key(problem: Problem) -> Key[WarmBall]:
    """That of a canonical problem's goal."""
    wildcards = problem.wildcards if problem.wildcards > 1 else 0  # one cell is never wrong alone
    return Key(WarmBall, (problem.puzzle.digest, problem.goal.tobytes(), wildcards))


def goal_work(problem: Problem) -> float:
    """An upper estimate of the words of keys that it takes to list the solved states."""
    cells, words = problem.puzzle.cells, problem.puzzle.compiled(problem.labels).words
    if problem.wildcards <= 1:
        return words
    if problem.wildcards > 16:
        return math.inf
    count = sum(
        math.comb(cells, wrong) * min(math.factorial(wrong), (problem.labels - 1) ** wrong)
        for wrong in range(problem.wildcards + 1)
    )
    return float(count * cells * (1 if problem.wildcards == 2 else cells))


def goals(problem: Problem, budget: Budget) -> Keys:
    """The arrangements of the goal with at most `wildcards` wrong cells.

    Each is one swap away from another with fewer wrong cells, so swaps alone find them all.
    """
    moves = problem.puzzle.compiled(problem.labels)
    fresh = moves.pack(problem.goal[None])
    if problem.wildcards <= 1 or problem.labels == 1:
        return fresh
    swaps = _swaps(problem)
    found = Store(moves.words, budget.memory)
    found.add(fresh, budget)
    at_once = max(1, (1 << 20) // (swaps.count * moves.cells))
    for _ in range(problem.wildcards - 1):
        before = len(found)
        for first in range(0, len(fresh), at_once):
            budget.check()
            children = swaps.children(fresh[first : first + at_once])
            wrong = np.count_nonzero(moves.unpack(children) != problem.goal, axis=1)
            found.add(children[wrong <= problem.wildcards], budget)
        fresh = found.take(np.arange(before, len(found)))
    return found.take(np.arange(len(found)))


def _swaps(problem: Problem) -> MoveSet:
    cells = problem.puzzle.cells
    pairs = np.array(list(itertools.combinations(range(cells), 2)))
    swaps = np.tile(np.arange(cells, dtype=np.uint16), (len(pairs), 1))
    np.put_along_axis(swaps, pairs, pairs[:, ::-1], axis=1)
    return MoveSet(swaps, problem.labels)
