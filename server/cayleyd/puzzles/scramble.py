"""Random states that can be solved."""

from dataclasses import replace

import numpy as np

from cayleyd.arrays import State
from cayleyd.errors import Exhausted
from cayleyd.native.budget import Budget
from cayleyd.puzzles.group import group_of, mixed
from cayleyd.puzzles.puzzle import Puzzle

STEPS_BETWEEN_SAMPLES = 24
"""Of product replacement: trades time for the independence of one state from the next."""


def walks(
    puzzle: Puzzle,
    goal: State,
    length: int,
    count: int,
    random: np.random.Generator,
    budget: Budget,
) -> State:
    """States that a word of `length` moves, each drawn uniformly, takes to the goal."""
    backward = puzzle if puzzle.undirected else replace(puzzle, generators=puzzle.backward)
    states = np.empty((count, puzzle.cells), np.uint16)
    for state in states:
        word = random.integers(puzzle.moves, size=length, dtype=np.int32)
        state[:] = backward.play(goal, word, budget)
    return states


def uniform(
    puzzle: Puzzle, goal: State, count: int, random: np.random.Generator, budget: Budget
) -> State:
    """States drawn uniformly from all that can reach the goal.

    That is exact if the group can be established in half the budget. Otherwise they come from
    product replacement, which is close to uniform in practice but has no guarantee.
    """
    if not puzzle.listed:
        return random.permuted(np.tile(goal, (count, 1)), axis=1)
    try:
        group = group_of(puzzle, budget.share(budget.remaining / 2))
        elements = (group.sample(random) for _ in range(count))
    except Exhausted:
        mixer = mixed(puzzle, int(random.integers(2**63)), budget)
        elements = (mixer.next(STEPS_BETWEEN_SAMPLES) for _ in range(count))
    states = np.empty((count, puzzle.cells), np.uint16)
    for state, element in zip(states, elements, strict=True):
        budget.check()
        state[:] = goal[element]
    return states
