"""Families whose moves are single cycles."""

import math
from collections.abc import Iterable, Sequence
from itertools import combinations, permutations

import numpy as np

from cayleyd.families.members import Form, Moves, require


def _named_cycles(n: int, count: int, cycles: Iterable[Sequence[int]], joiner: str) -> Moves:
    """Each is called what it is."""
    moves = Moves(count, n)
    for cycle in cycles:
        moves.add_cycles(f"({joiner.join(map(str, cycle))})", cycle)
    return moves


def three_cycles(n: int) -> Moves:
    """Every 3-cycle."""
    require(n >= 3, "three_cycles_n needs n >= 3")
    cycles = ((a, *rest) for a in range(n) for rest in permutations(range(a + 1, n), 2))
    return _named_cycles(n, 2 * math.comb(n, 3), cycles, " ")


def three_cycles_0ij(n: int) -> Moves:
    """Every 3-cycle through the first cell."""
    require(n >= 3, "three_cycles_0ij_n needs n >= 3")
    cycles = ((0, *rest) for rest in permutations(range(1, n), 2))
    return _named_cycles(n, (n - 1) * (n - 2), cycles, " ")


def three_cycles_01i(n: int, inverses: int = 1) -> Moves:
    """The 3-cycles (0 1 i), and their inverses unless the second size is 0."""
    require(n >= 3 and inverses <= 1, "three_cycles_01i_n needs n >= 3, and then 0 or 1")
    heads = [(0, 1), (1, 0)][: 1 + inverses]
    cycles = ((*head, i) for i in range(2, n) for head in heads)
    return _named_cycles(n, len(heads) * (n - 2), cycles, " ")


def wrapped_k_cycles(n: int, k: int) -> Moves:
    """Each cycle of k neighbours round a ring."""
    require(2 <= k <= n, "wrapped_k_cycles_n/k needs 2 <= k <= n")
    return _named_cycles(n, n, ([(i + j) % n for j in range(k)] for i in range(n)), " ")


def consecutive_k_cycles(n: int, k: int) -> Moves:
    """Each cycle of k neighbours in a row."""
    require(1 <= k <= n, "consecutive_k_cycles_n/k needs 1 <= k <= n")
    return _named_cycles(n, n - k + 1, (range(i, i + k) for i in range(n - k + 1)), ",")


def increasing_k_cycles(n: int, k: int) -> Moves:
    """Each cycle of any k cells, in their order."""
    require(1 <= k <= n, "increasing_k_cycles_n/k needs 1 <= k <= n")
    return _named_cycles(n, math.comb(n, k), combinations(range(n), k), ",")


def down_cycles(n: int) -> Moves:
    """Each cycle of the cells from i to j."""
    require(n >= 2, "down_cycles_n needs n >= 2")
    cycles = (range(i, j + 1) for i, j in combinations(range(n), 2))
    return _named_cycles(n, math.comb(n, 2), cycles, ",")


def prefix_cycles(n: int) -> Moves:
    """Each cycle of the first cells."""
    require(n >= 2, "prefix_cycles_n needs n >= 2")
    return _named_cycles(n, n - 1, map(range, range(2, n + 1)), ",")


def all_cycles(n: int) -> Moves:
    """Every cycle of two cells or more."""
    require(2 <= n < 10, "all_cycles_n needs 2 <= n <= 9")
    lengths = range(2, n + 1)
    moves = Moves(sum(math.perm(n, k) // k for k in lengths), n)
    for first, *others in (cells for k in lengths for cells in combinations(range(n), k)):
        for rest in permutations(others):
            moves.add_cycles(f"cycle_{len(moves.names) + 1}", (first, *rest))
    return moves


def lsl_cycles(n: int, inverses: int = 1) -> Moves:
    """L cycles all cells, and S all but the first. With inverses unless the second size is 0."""
    require(n >= 3 and inverses <= 1, "lsl_cycles_n needs n >= 3, and then 0 or 1")
    moves = Moves(2 + 2 * inverses, n)
    for suffix, step in [("", 1), ("_inv", -1)][: 1 + inverses]:
        moves.add_cycles(f"L{suffix}", range(n)[::step])
        moves.add_cycles(f"S{suffix}", range(1, n)[::step])
    return moves


def _named_by_entries(moves: Moves, opening: str, joiner: str, closing: str) -> Moves:
    rows = moves.generators.tolist()
    moves.names = [opening + joiner.join(map(str, row)) + closing for row in rows]
    return moves


def larx(n: int) -> Moves:
    """The swap of the first two cells, and the cycle of all but the first."""
    require(n >= 2, "larx_n needs n >= 2")
    moves = Moves(2, n)
    moves.add_cycles("", (0, 1))
    moves.add_cycles("", range(1, n))
    return _named_by_entries(moves, "(", " ", ")")


def top_spin(n: int, k: int = 4) -> Moves:
    """Those of topspin_n/k, each named by its entries."""
    require(2 <= k <= n > 2, "top_spin_n/k needs n >= 3 and 2 <= k <= n")
    moves = Moves(3, n)
    moves.add_cycle("", np.arange(n))
    moves.add("")[:k] = np.arange(k)[::-1]
    return _named_by_entries(moves, "", ",", "")


def lrx_apart(n: int, k: int) -> Moves:
    """L and R shift the ring, and X swaps the cells 0 and k."""
    require(1 <= k < n, "lrx_n/k needs 1 <= k < n")
    moves = Moves(3, n)
    moves.add_cycles("L", range(n))
    moves.add_cycles("R", range(n)[::-1])
    moves.add_cycles("X", (0, k))
    return moves


FORMS = (
    Form(three_cycles),
    Form(three_cycles_0ij),
    Form(three_cycles_01i, "n[/inverses]"),
    Form(wrapped_k_cycles, "n/k", (8, 3)),
    Form(consecutive_k_cycles, "n/k", (8, 3)),
    Form(increasing_k_cycles, "n/k", (8, 3)),
    Form(down_cycles),
    Form(prefix_cycles),
    Form(all_cycles, example=(5,)),
    Form(lsl_cycles, "n[/inverses]"),
    Form(larx),
    Form(top_spin, "n[/k]"),
    Form(lrx_apart, "n/k", (8, 3), alias="lrx"),
)
