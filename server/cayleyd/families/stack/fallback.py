"""Pancakes, burnt pancakes and reversals, sorted greedily."""

import numpy as np

from cayleyd.arrays import Word
from cayleyd.families.stack.moves import shape_of
from cayleyd.native.budget import Budget
from cayleyd.native.stacks import Stack
from cayleyd.puzzles.pieces import ranks
from cayleyd.puzzles.problem import Problem
from cayleyd.tables.cache import Tables


def by_rule(problem: Problem, _: Tables, budget: Budget) -> Word | None:
    shape = shape_of(problem.puzzle)
    assert shape is not None
    if shape.family == "burnt_pancake":
        path = _sort_burnt(problem, budget)
    elif shape.family == "pancake":
        path = Stack(problem.start, problem.goal).sort_by_prefixes(budget)
    else:
        path = Stack(problem.start, problem.goal).sort_by_reversals(budget)
    return path if path is None or problem.puzzle.family else shape.moves[path]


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
