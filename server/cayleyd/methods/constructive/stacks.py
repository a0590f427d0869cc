"""Pancakes, burnt pancakes and reversals, in the moves of their families."""

import numpy as np

from cayleyd.arrays import Indices, State, Word
from cayleyd.native.budget import Budget
from cayleyd.native.stacks import Stack
from cayleyd.puzzles.group import matching
from cayleyd.puzzles.problem import Problem


def sort_pancakes(problem: Problem, budget: Budget) -> Word:
    return Stack(_tokens(problem.start, problem.goal), False).sort_by_prefixes(budget) - 2


def sort_by_reversals(problem: Problem, budget: Budget) -> Word:
    first, last = Stack(_tokens(problem.start, problem.goal), False).sort_by_reversals(budget).T
    moves: Word = first * (2 * problem.puzzle.cells - first - 1) // 2 + last - first - 1
    return moves


def sort_burnt_pancakes(problem: Problem, budget: Budget) -> Word | None:
    """None if the pancakes of the start are not those of the goal."""
    start, goal = (end.reshape(2, -1).astype(np.int64) for end in (problem.start, problem.goal))
    pancakes = [sides.min(axis=0) * problem.labels + sides.max(axis=0) for sides in (start, goal)]
    if not np.array_equal(np.sort(pancakes[0]), np.sort(pancakes[1])):
        return None
    tokens = _tokens(*pancakes)
    tokens[start[0] != goal[0, tokens - 1]] *= -1
    return Stack(tokens, True).sort_by_prefixes(budget) - 1


def _tokens(start: State | Indices, goal: State | Indices) -> Word:
    """Each cell's home, from 1."""
    return (matching(goal, start) + 1).astype(np.int32)
