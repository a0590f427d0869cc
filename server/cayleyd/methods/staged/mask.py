"""One stage: a bidirectional search in which most tokens share a blank label."""

import itertools
from dataclasses import dataclass

import numpy as np

from cayleyd.arrays import Indices, Word
from cayleyd.methods.exact import meet
from cayleyd.native.budget import Budget
from cayleyd.native.layers import Layers
from cayleyd.puzzles.parts import part
from cayleyd.puzzles.pieces import orbit_numbers, ranks
from cayleyd.puzzles.problem import Problem
from cayleyd.tables.balls import Ball, around_goal

BLANK = 0
MOST_STARTS = 32
"""Ways to choose among like tokens that are searched at once: trades depth for choice."""


@dataclass(frozen=True)
class Found:
    word: Word
    states: int
    """How many the search held."""


def solve_masked(
    problem: Problem, shown: Indices, moves: Word, most_states: float, budget: Budget
) -> Found | None:
    """A shortest word of `moves` that puts the cells `shown` right, or None if there is none.

    Raises `TooFar` past `most_states`.
    """
    orbit_of = orbit_numbers(problem.puzzle)
    cells = np.flatnonzero(np.isin(orbit_of, orbit_of[shown]))
    puzzle, numbers = part(problem.puzzle, cells, moves)
    labels = ranks(_masked(problem, shown)[:, cells].ravel())
    masked = labels.astype(np.uint16).reshape(-1, len(cells))
    stage = Problem(puzzle, masked[1], masked[0])
    forward, back = puzzle.compiled(stage.labels), puzzle.compiled(stage.labels, backward=True)
    ahead = Layers(forward, back, forward.pack(masked[1:]), budget)
    ball = Ball(around_goal(stage, budget))
    search = meet(ahead, ball, budget, most_states)
    try:
        while True:
            next(search)  # its bounds hold for this stage's moves and tokens alone
    except StopIteration as end:
        if end.value is None:
            return None
        return Found(numbers[end.value], len(ahead) + len(ball.layers))


def _masked(problem: Problem, shown: Indices) -> Indices:
    """The masked goal, and then a masked start for each choice of the tokens that are to come."""
    start, goal = problem.start, problem.goal
    wanted = np.bincount(goal[shown], minlength=problem.labels)
    whole = wanted == np.bincount(goal)
    visible = whole[start]
    settled = shown[start[shown] == goal[shown]]
    visible[settled] = True
    missing = wanted - np.bincount(start[visible], minlength=problem.labels)
    choices = [
        _ways(np.flatnonzero((start == label) & ~visible), missing[label])
        for label in np.flatnonzero(missing)
    ]
    ways = list(itertools.islice(itertools.product(*choices), MOST_STARTS))
    masked = np.full((1 + len(ways), len(goal)), BLANK, np.int64)
    masked[0, shown] = 1 + goal[shown]
    for row, way in zip(masked[1:], ways, strict=True):
        tokens = np.concatenate([np.flatnonzero(visible), *way])
        row[tokens] = 1 + start[tokens]
    return masked


def _ways(tokens: Indices, count: int) -> list[tuple[int, ...]]:
    return list(itertools.islice(itertools.combinations(tokens.tolist(), count), MOST_STARTS))
