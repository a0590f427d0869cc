"""Pancakes, burnt pancakes and reversals, in the moves of their families."""

import numpy as np

from cayleyd.arrays import Word
from cayleyd.native.budget import Budget
from cayleyd.native.stacks import Stack
from cayleyd.puzzles.pieces import ranks
from cayleyd.puzzles.problem import Problem


def sort_pancakes(problem: Problem, budget: Budget) -> Word:
    return Stack(problem.start, problem.goal).sort_by_prefixes(budget)


def sort_by_reversals(problem: Problem, budget: Budget) -> Word:
    return Stack(problem.start, problem.goal).sort_by_reversals(budget)


def sort_burnt_pancakes(problem: Problem, budget: Budget) -> Word | None:
    """None if the pancakes of the start are not those of the goal."""
    start, goal = (end.reshape(2, -1).astype(np.int64) for end in (problem.start, problem.goal))
    pancakes = [sides.min(axis=0) * problem.labels + sides.max(axis=0) for sides in (start, goal)]
    have, want = ranks(np.concatenate(pancakes)).astype(np.uint16).reshape(2, -1)
    if not np.array_equal(np.sort(have), np.sort(want)):
        return None
    stack = Stack(have, want)
    stack.burn(problem.start, problem.goal)
    return stack.sort_by_prefixes(budget)
