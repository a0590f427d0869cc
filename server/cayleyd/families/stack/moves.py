"""The moves of pancakes, burnt pancakes and reversals."""

import numpy as np

from cayleyd.families.members import Form, Moves, require


def pancake(n: int) -> Moves:
    require(n >= 2, "pancake_n needs n >= 2")
    moves = Moves(n - 1, n)
    falling = np.arange(n, dtype=np.uint16)[::-1].copy()
    for k in range(2, n + 1):
        moves.add(f"R{k}")[:k] = falling[n - k :]
    return moves


def burnt_pancake(n: int) -> Moves:
    require(n >= 1, "burnt_pancake_n needs n >= 1")
    moves = Moves(n, 2 * n)
    sides = np.arange(2 * n).reshape(2, n)
    for k in range(1, n + 1):
        moves.add(f"R{k}").reshape(2, n)[:, :k] = np.flip(sides[:, :k])
    return moves


def reversals(n: int) -> Moves:
    require(n >= 2, "reversals_n needs n >= 2")
    moves = Moves(n * (n - 1) // 2, n)
    falling = np.arange(n, dtype=np.uint16)[::-1].copy()
    for i in range(n):
        for j in range(i + 1, n):
            moves.add(f"R[{i},{j}]")[i : j + 1] = falling[n - 1 - j : n - i]
    return moves


PANCAKE = Form(pancake, "n")
BURNT_PANCAKE = Form(burnt_pancake, "n")
REVERSALS = Form(reversals, "n")
