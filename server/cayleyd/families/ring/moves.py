"""The moves of TopSpin, LRX, LX and Rapaport's belt."""

import numpy as np

from cayleyd.families.members import Form, Moves, require
from cayleyd.puzzles.puzzle import Puzzle


def topspin(n: int, k: int) -> Moves:
    """L and R shift the ring, and X reverses the first k cells."""
    require(2 <= k <= n, "topspin_n/k needs 2 <= k <= n")
    moves = Moves(3, n)
    moves.add("L")[:] = np.roll(np.arange(n), -1)
    moves.add("R")[:] = np.roll(np.arange(n), 1)
    moves.add("X")[:k] = np.arange(k)[::-1]
    return moves


def lrx(n: int) -> Moves:
    """L and R shift the ring, and X swaps the first two cells."""
    require(n >= 2, "lrx_n needs n >= 2")
    return topspin(n, 2)


def lx(n: int) -> Moves:
    """L shifts the ring, which cannot go back, and X swaps the first two cells."""
    require(n >= 3, "lx_n needs n >= 3")
    moves = Moves(2, n)
    moves.add_cycles("L", range(n))
    moves.add_cycles("X", (0, 1))
    return moves


def rapaport_m2(n: int) -> Moves:
    """The swap (0,1), and all the swaps of neighbours from an even cell, or from an odd one."""
    require(n >= 2, "rapaport_m2_n needs n >= 2")
    moves = Moves(3, n)
    moves.add_cycles("(0,1)", (0, 1))
    for first, name in enumerate(["EvenDisjTrans", "OddDisjTrans"]):
        moves.add_cycles(name, *((it, it + 1) for it in range(first, n - 1, 2)))
    return moves


def kaggle_rapaport_m2(n: int) -> Moves:
    """Those of rapaport_m2 as S, I and K."""
    moves = rapaport_m2(n)
    moves.names = list("SIK")
    return moves


def sizes_of(ring: Puzzle) -> tuple[int, int]:
    """The tokens of a member's ring, and of its window."""
    return ring.cells, ring.sizes[1] if ring.family == "topspin" else 2


TOPSPIN = Form(topspin, "n/k", (20, 4))
LRX, LX = Form(lrx), Form(lx)
KAGGLE_RAPAPORT = Form(kaggle_rapaport_m2)
RAPAPORT = Form(rapaport_m2, in_sets=KAGGLE_RAPAPORT.name)
