"""Pancakes, burnt pancakes and reversals, sorted greedily."""

import numpy as np

from cayleyd.arrays import Word
from cayleyd.native.budget import Budget
from cayleyd.native.stacks import Stack
from cayleyd.puzzles.pieces import ranks
from cayleyd.puzzles.problem import Problem
from cayleyd.tables.cache import Tables


def by_rule(problem: Problem, _: Tables, budget: Budget) -> Word | None:
    if problem.puzzle.family == "burnt_pancake":
        return _sort_burnt(problem, budget)
    stack = Stack(problem.start, problem.goal)
    if problem.puzzle.family == "pancake":
        return stack.sort_by_prefixes(budget)
    return stack.sort_by_reversals(budget)


def _sort_burnt(problem: Problem, budget: Budget) -> Word | None:
    """None if the pancakes of the start are not those of the goal."""
    start, goal = (end.reshape(2, -1).astype(np.int64) for end in (problem.start, problem.goal))
    pancakes = [sides.min(axis=0) * problem.labels + sides.max(axis=0) for sides in (start, goal)]
    have, want = ranks(np.concatenate(pancakes)).astype(np.uint16).reshape(2, -1)
    if not np.array_equal(np.sort(have), np.sort(want)):
        return None
    stack = Stack(have, want)
    stack.burn(problem.start, problem.goal)
    return stack.sort_by_prefixes(budget)
