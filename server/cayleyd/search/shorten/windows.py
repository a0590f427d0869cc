"""Shortening by windows: each stretch of a path is a smaller problem, to be solved again."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np

from cayleyd.arrays import Word
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.puzzle import Puzzle

Solver: TypeAlias = Callable[[Problem, Word], Word]
"""Given a problem and a path for it, returns a path that is no longer."""


def slide(puzzle: Puzzle, path: Word, length: int, solver: Solver) -> Iterator[Word]:
    """Yields the path after each window of `length` moves. They overlap by half.

    A window must permute the cells as before, so all windows share one goal, and its tables.
    """
    identity = np.arange(puzzle.cells, dtype=np.uint16)
    at = 0
    while at < max(1, len(path) - length // 2):
        window = path[at : at + length]
        start = puzzle.play(identity, window).argsort().astype(np.uint16)
        better = solver(Problem(puzzle, start, identity), window)
        if len(better) < len(window):
            path = np.concatenate([path[:at], better, path[at + len(window) :]])
        else:
            at += length // 2
        yield path
