"""The moves of TopSpin and LRX."""

import numpy as np

from cayleyd.families.members import Form, Moves, require
from cayleyd.families.shape import recogniser
from cayleyd.puzzles.puzzle import Puzzle


def topspin(n: int, k: int) -> Moves:
    require(2 <= k <= n, "topspin_n/k needs 2 <= k <= n")
    moves = Moves(3, n)
    moves.add("L")[:] = np.roll(np.arange(n), -1)
    moves.add("R")[:] = np.roll(np.arange(n), 1)
    moves.add("X")[:k] = np.arange(k)[::-1]
    return moves


def lrx(n: int) -> Moves:
    require(n >= 2, "lrx_n needs n >= 2")
    return topspin(n, 2)


TOPSPIN = Form(topspin, "n/k")
LRX = Form(lrx, "n")


def _guesses(puzzle: Puzzle) -> list[tuple[Form, tuple[int, ...]]]:
    windows = puzzle.generators[:, 0].tolist() if puzzle.moves == 3 else []
    return [(TOPSPIN, (puzzle.cells, last + 1)) for last in windows if last]


shape_of = recogniser([TOPSPIN, LRX], _guesses)
