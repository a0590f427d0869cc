"""The moves of pancakes, burnt pancakes and reversals."""

import numpy as np

from cayleyd.arrays import State
from cayleyd.families.members import Form, Moves, require
from cayleyd.limits import Limit
from cayleyd.puzzles.implicit import Subsets

REVERSED_CELLS = Limit("cells for reversals", 30_000)
"""The guide's tokens have 16 bits, and a sign."""


def pancake(n: int) -> Moves:
    """R2 to Rn reverse so many of the first cells."""
    require(n >= 2, "pancake_n needs n >= 2")
    moves = Moves(n - 1, n)
    falling = np.arange(n, dtype=np.uint16)[::-1].copy()
    for k in range(2, n + 1):
        moves.add(f"R{k}")[:k] = falling[n - k :]
    return moves


def burnt_pancake(n: int) -> Moves:
    """R1 to Rn reverse so many of the first pancakes, and turn them over."""
    require(n >= 1, "burnt_pancake_n needs n >= 1")
    moves = Moves(n, 2 * n)
    sides = np.arange(2 * n).reshape(2, n)
    for k in range(1, n + 1):
        moves.add(f"R{k}").reshape(2, n)[:, :k] = np.flip(sides[:, :k])
    return moves


def reversals(n: int) -> Subsets:
    """R[i,j] reverses the cells from i to j."""
    require(n >= 2, "reversals need n >= 2")
    REVERSED_CELLS.check(n)
    return Subsets(n, 2, "R", (0, 0), _reverse)


def _reverse(state: State, first: int, last: int) -> None:
    state[first : last + 1] = state[first : last + 1][::-1]


PANCAKE = Form(pancake)
BURNT_PANCAKE = Form(burnt_pancake, cells=lambda n: 2 * n)
REVERSALS = Form(reversals)
FULL_REVERSALS = Form(reversals, alias="full_reversals")
