"""Families whose moves are whole conjugacy classes, or are drawn at random."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import combinations, groupby, permutations

import numpy as np

from cayleyd.families.members import Form, Moves, require

Cycle = tuple[int, ...]


def _class_size(lengths: Counter[int]) -> int:
    alike = (length**count * math.factorial(count) for length, count in lengths.items())
    return math.factorial(sum(lengths.elements())) // math.prod(alike)


def _members(cells: Cycle, lengths: Counter[int]) -> Iterator[tuple[Cycle, ...]]:
    """Ordered by the cycle of the first cell: by its length, its cells, and then their order."""
    if max(lengths, default=1) == 1:
        yield ()
        return
    for still in range(lengths[1], -1, -1):
        first, *later = cells[still:]
        for length in sorted(lengths.keys() - {1}):
            left = lengths - Counter({1: still, length: 1})
            for others in combinations(later, length - 1):
                rest = tuple(sorted({*later} - {*others}))
                for order in permutations(others):
                    yield from (((first, *order), *it) for it in _members(rest, left))


def conjugacy_classes(n: int, first: int, *others: int) -> Moves:
    """Every permutation with cycles of these lengths. A 0 begins another class."""
    listed = [list(lengths) for some, lengths in groupby([first, *others], bool) if some]
    require(0 < max(map(sum, listed), default=0) <= n, "the cycles must fit in n cells")
    classes = dict.fromkeys((*sorted(it, reverse=True), *[1] * (n - sum(it))) for it in listed)
    moves = Moves(sum(_class_size(Counter(it)) for it in classes), n)
    for lengths in classes:
        name = ",".join(map(str, lengths))
        for number, cycles in enumerate(_members(tuple(range(n)), Counter(lengths)), 1):
            moves.add_cycles(f"({name})_{number}", *cycles)
    return moves


def involutive_derangements(n: int) -> Moves:
    """Every way to swap all cells in pairs."""
    require(n >= 2 and n % 2 == 0, "involutive_derangements_n needs an even n")
    moves = Moves(_class_size(pairs := Counter({2: n // 2})), n)
    for number, swaps in enumerate(_members(tuple(range(n)), pairs), 1):
        moves.add_cycles(f"ID{number}", *swaps)
    return moves


def derangements(n: int) -> Moves:
    """Every permutation that leaves no cell alone."""
    require(2 <= n < 10, "derangements_n needs 2 <= n <= 9")
    rows = np.array(list(permutations(range(n))))
    numbers = np.flatnonzero((rows != np.arange(n)).all(axis=1))
    moves = Moves(len(numbers), n)
    for number in numbers.tolist():
        moves.add(f"D{number}")[:] = rows[number]
    return moves


def rand_generators(n: int, k: int, seed: int = 0) -> Moves:
    """k different random permutations, as NumPy's global generator gives them after the seed."""
    require(n >= 1 and 1 <= k <= math.factorial(min(n, 20)), "rand_generators needs 1 <= k <= n!")
    require(seed < 2**32, "the seed must be below 2^32")
    moves, random, row = Moves(k, n), np.random.RandomState(seed), np.arange(n)
    drawn: set[str] = set()
    while len(drawn) < k:
        random.shuffle(row)
        if (name := f"({','.join(map(str, row.tolist()))})") not in drawn:
            drawn.add(name)
            moves.add(name)[:] = row
    return moves


FORMS = (
    Form(conjugacy_classes, "n/length[/...]", (6, 3, 2)),
    Form(involutive_derangements, example=(6,)),
    Form(derangements, example=(5,)),
    Form(rand_generators, "n/k[/seed]", (8, 2)),
)
