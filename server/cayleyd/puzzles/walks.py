"""Random walks from a goal, with every state on the way."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import State
from cayleyd.errors import BadInput
from cayleyd.native.budget import Budget
from cayleyd.native.walks import draw_words, trace
from cayleyd.puzzles.puzzle import Puzzle

PART_CELLS = 1 << 20
"""States are made, and sent, about this many cells at a time."""


def walks(
    puzzle: Puzzle,
    goal: State,
    count: int,
    length: int,
    backtracking: bool,
    seed: int,
    budget: Budget,
) -> Iterator[NDArray[np.unsignedinteger[Any]]]:
    """Their states in runs, one walk after another, and each beginning with the goal.

    A step undoes a move, so that as many moves lead back. A walk is the same whatever the count.
    """
    if not puzzle.listed:
        yield from _worked_out(puzzle, goal, count, length, backtracking, seed, budget)
        return
    moves = puzzle.compiled(int(goal.max()) + 1, backward=True)
    kinds = puzzle.moves_like(puzzle.generators)
    barred = np.full_like(kinds, -1) if backtracking else puzzle.inverses
    if not kinds.any() and barred[0] == 0 and length > 1:
        raise BadInput(f"the only move of {puzzle.name} undoes itself, so a walk must backtrack")
    steps = max(1, PART_CELLS // puzzle.cells)
    for first in range(0, count, at_once := max(1, steps // (length + 1))):
        words = draw_words(kinds, barred, first, min(at_once, count - first), length, seed)
        start = goal
        for at in range(0, max(1, length), steps):
            budget.check()
            states = trace(moves, start, words[:, at : at + steps])
            yield states[:, bool(at) :].reshape(-1, puzzle.cells)
            start = states[0, -1].astype(np.uint16)


def _worked_out(
    puzzle: Puzzle,
    goal: State,
    count: int,
    length: int,
    backtracking: bool,
    seed: int,
    budget: Budget,
) -> Iterator[State]:
    for walk in range(count):
        random = np.random.default_rng([seed, walk])
        before = places = np.arange(puzzle.cells, dtype=np.uint16)
        yield goal[None]
        for _ in range(length):
            budget.check()
            while True:
                after = puzzle.play(places, random.integers(puzzle.moves, size=1, dtype=np.int32))
                if backtracking or not np.array_equal(after, before):
                    break
            before, places = places, after
            yield goal[places][None]
