"""The moves of TopSpin and LRX."""

import numpy as np

from cayleyd.families.members import Form, Moves, require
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


def sizes_of(ring: Puzzle) -> tuple[int, int]:
    """The tokens of a member's ring, and of its window."""
    return ring.cells, ring.sizes[1] if ring.family == "topspin" else 2


TOPSPIN = Form(topspin, "n/k")
LRX = Form(lrx, "n")
