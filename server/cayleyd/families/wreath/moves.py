"""The moves of wreaths and Hungarian rings."""

import numpy as np

from cayleyd.families.members import Form, Moves, require


def rings(a: int, i: int, b: int, j: int) -> Moves:
    """Hungarian rings: l and r turn rings of a and b cells, which cross i and j apart."""
    once = i == j == 0
    require(
        min(a, b) >= 2 and (once or (0 < i < a and 0 < j < b)),
        "rings_a/i/b/j needs a, b >= 2, and either 0 < i < a and 0 < j < b or i = j = 0",
    )
    cells = a + b - (1 if once else 2)
    moves = Moves(4, cells)
    right = np.r_[0, a:cells]
    moves.add_cycle("l", np.arange(a))
    moves.add_cycle("r", right if once else np.insert(right, b - j, i))
    return moves


def crossing_of(n: int) -> int:
    """The place in a wreath's left ring of the second cell that the rings share."""
    return (n + 3) // 4


def wreath(n: int, other: int) -> Moves:
    """l and r turn two rings that cross twice."""
    require(n >= 3 and other == n, "wreath_n/n needs two equal sizes of at least 3")
    crossing = crossing_of(n)
    moves = rings(n, crossing, n, crossing + 1)
    colours = ["A"] * n + ["B"] * (n - 2)
    colours[0] = colours[crossing] = "C"
    moves.goal = tuple(colours)
    return moves


RINGS = Form(rings, "a/i/b/j", (12, 3, 12, 4), lambda a, i, b, j: a + b - 1 - bool(i or j))
WREATH = Form(wreath, "n/n", (12,), lambda n, _: 2 * n - 2)
