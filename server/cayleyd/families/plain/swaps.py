"""Families whose moves are swaps, or swaps side by side."""

from itertools import pairwise, product

import numpy as np

from cayleyd.families.members import Form, Moves, require


def _neighbours(first: int, end: int) -> list[tuple[int, int]]:
    """Pairs that share no cell, from `first` on."""
    return [(cell, cell + 1) for cell in range(first, end - 1, 2)]


def _written(*swaps: tuple[int, int]) -> str:
    return "".join(f"({one},{other})" for one, other in swaps)


def _signed_coxeter(n: int, *first: tuple[int, int]) -> Moves:
    require(n >= 2, "a Coxeter group needs n >= 2")
    moves = Moves(n, 2 * n)
    for swaps in first, *(((i, i + 1), (n + i, n + i + 1)) for i in range(n - 1)):
        moves.add_cycles(_written(*swaps), *swaps)
    return moves


def coxeter_b(n: int) -> Moves:
    """Swaps of signed neighbours, and a change of the first sign."""
    return _signed_coxeter(n, (0, n))


def coxeter_d(n: int) -> Moves:
    """Swaps of signed neighbours, and a swap of the first two that changes both signs."""
    return _signed_coxeter(n, (0, n + 1), (1, n))


def cyclic_coxeter(n: int) -> Moves:
    """Swaps of neighbours round a ring."""
    require(n >= 2, "cyclic_coxeter_n needs n >= 2")
    moves = Moves(len(swaps := dict.fromkeys([*pairwise(range(n)), (0, n - 1)])), n)
    for swap in swaps:
        moves.add_cycles(_written(swap), swap)
    return moves


def generalized_stars(n: int, k: int = 1) -> Moves:
    """Si-j swaps one of the first k cells with a later one."""
    require(n >= 3 and 1 <= k < n, "generalized_stars_n/k needs n >= 3 and 1 <= k < n")
    moves = Moves(k * (n - k), n)
    for i, j in product(range(k), range(k, n)):
        moves.add_cycles(f"S{i}-{j}", (i, j))
    return moves


def rapaport_m1(n: int) -> Moves:
    """M1_s_k swaps k pairs of neighbours, from cell s on."""
    require(n >= 2, "rapaport_m1_n needs n >= 2")
    moves = Moves(n - 1, n)
    for first in 0, 1:
        row = np.arange(n)
        for count, (one, other) in enumerate(_neighbours(first, n), 1):
            row[one], row[other] = other, one
            moves.add(f"M1_{first}_{count}")[:] = row
    return moves


def koltsov3(n: int, kind: int = 2, k: int = 1, d: int = 1) -> Moves:
    """I and K swap neighbours. S is (k,k+d) for type 1, and reverses four cells from k for 2."""
    require(kind in (1, 2), "koltsov3_n/type needs the type 1 or 2")
    swaps = [(k, k + d)] if kind == 1 else [(k, k + 3), (k + 1, k + 2)]
    require(k < swaps[0][1] < n, "koltsov3 needs the cells of S to differ and to be below n")
    moves = Moves(3, n)
    moves.add_cycles("I", *_neighbours(0, n))
    moves.add_cycles("K", *_neighbours(1, n))
    moves.add_cycles("S", *swaps)
    return moves


def sheveleva2(n: int, k: int) -> Moves:
    """A and S swap neighbours by turns, but for a 4-cycle of S from cell k - 1."""
    require(1 <= k <= n - 3, "sheveleva2_n/k needs 1 <= k <= n - 3")
    moves, bridge = Moves(2, n), [(k + 1, k + 3)] * (k + 3 < n)
    moves.add_cycles("A", *_neighbours(k % 2, k), *bridge, *_neighbours(k + 4, n))
    square = range(k - 1, k + 3)
    moves.add_cycles("S", *_neighbours(1 - k % 2, k - 1), square, *_neighbours(k + 3, n))
    return moves


def cubic_pancake(n: int, subset: int) -> Moves:
    """Three of the moves of pancake_n, in one of seven choices."""
    choices = [(n - 1, it) for it in (2, 3, n - 2, n - 3)] + [(n - 2, it) for it in (2, 3, n - 3)]
    require(1 <= subset <= len(choices), "cubic_pancake_n/subset needs a subset from 1 to 7")
    flips = dict.fromkeys([n, *choices[subset - 1]])
    require(0 <= min(flips) <= max(flips) == n, "n is too small for that subset")
    moves = Moves(len(flips), n)
    for k in flips:
        moves.add(f"R{k}")[:k] = np.arange(k)[::-1]
    return moves


def signed_reversals(n: int) -> Moves:
    """R[i,j] reverses the pieces from i to j, and turns them over."""
    require(n >= 1, "signed_reversals_n needs n >= 1")
    moves, sides = Moves(n * (n + 1) // 2, 2 * n), np.arange(2 * n).reshape(2, n)
    for i in range(n):
        for j in range(i, n):
            moves.add(f"R[{i},{j}]").reshape(2, n)[:, i : j + 1] = np.flip(sides[:, i : j + 1])
    return moves


def _two_sided(n: int) -> int:
    return 2 * n


FORMS = (
    Form(coxeter_b, cells=_two_sided),
    Form(coxeter_d, cells=_two_sided),
    Form(cyclic_coxeter),
    Form(generalized_stars, "n[/k]", (8, 2)),
    Form(rapaport_m1),
    Form(koltsov3, "n[/type/k/d]"),
    Form(sheveleva2, "n/k", (8, 2)),
    Form(cubic_pancake, "n/subset", (8, 1)),
    Form(signed_reversals, cells=_two_sided),
)
