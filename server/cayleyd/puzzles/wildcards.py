"""Spends wildcards on what no word can solve."""

import numpy as np

from cayleyd.arrays import State
from cayleyd.errors import Exhausted
from cayleyd.native.budget import Budget
from cayleyd.puzzles.group import group_of
from cayleyd.puzzles.problem import Problem

STUDY_SHARE = 0.25
"""The part of the time that may go into finding a goal that wildcards bring within reach."""


def goal_within_reach(problem: Problem, budget: Budget) -> State:
    """The goal, or a state that counts as solved where only wildcards make the problem solvable."""
    if problem.wildcards < 2:
        return problem.goal
    study = budget.share(STUDY_SHARE * budget.remaining)
    try:
        group = group_of(problem.puzzle, study)
        if group.carry(problem, study) is not None:
            return problem.goal
        element = group.carry_core(problem, problem.wildcards, study)
    except Exhausted:
        return problem.goal
    if element is None or np.sum(problem.start[element] != problem.goal) > problem.wildcards:
        raise Exhausted("the goal is out of reach, and no state within the wildcards was found")
    return problem.start[element]
