"""Two rings as one orbit, for the insertion of 3-cycles."""

from collections.abc import Iterator
from itertools import groupby, product

import numpy as np

from cayleyd.families.wreath.fallback import rings_of, word_of
from cayleyd.puzzles.puzzle import Puzzle
from cayleyd.search.insertion.plan import Kind, Layout, Orbit, Turn
from cayleyd.tables.three_cycles import LONGEST_SEED, MOST_CELLS

FARTHEST = 8
"""The longest turns of the commutators that are tried as seeds."""


def layout_of(puzzle: Puzzle) -> Layout | None:
    """None if the rings have no 3-cycle, or none that is short enough for their word table."""
    if next(seeds(puzzle), None) is None:
        return None
    orders = np.repeat([len(ring) for ring in rings_of(puzzle)], 2).astype(np.int32)
    kind = Kind(("rings", puzzle.digest), lambda: seeds(puzzle))
    orbit = Orbit(kind, np.arange(puzzle.cells)[:, None], np.array([0, 2], np.int32))
    return Layout(np.array([0, 0, 1, 1], np.int32), orders, [orbit])


def seeds(puzzle: Puzzle) -> Iterator[list[Turn]]:
    home = np.arange(puzzle.cells, dtype=np.uint16)
    for turns in map(_joined, _candidates(puzzle)):
        word = word_of(turns)
        fits = len(word) <= LONGEST_SEED or puzzle.cells > MOST_CELLS
        if fits and np.count_nonzero(puzzle.play(home, word) != home) == 3:
            yield turns


def _candidates(puzzle: Puzzle) -> Iterator[list[Turn]]:
    """A commutator of the rings cycles three cells at each crossing.

    If there are two, it is combined with one whose first crossing has been turned to the second.
    """
    rings = rings_of(puzzle)
    crossings = np.intersect1d(rings[0], rings[1])
    if len(crossings) == 1:
        amounts = [amount for amount in range(-FARTHEST, FARTHEST + 1) if amount]
        yield from (_commutator([(0, a)], [(1, b)]) for a, b in product(amounts, amounts))
        return
    for ring, cells in enumerate(rings):
        gap = int(np.flatnonzero(cells == crossings[1])[0])
        gap = min(gap, len(cells) - gap)
        small = [_commutator([(ring, a)], [(1 - ring, b)]) for a in (-1, 1) for b in (-2, -1, 1, 2)]
        small += [_inverse(turns) for turns in small]
        for near, far, amount in product(small, small, range(gap - 2, gap + 1)):
            yield _commutator(near, [(ring, amount), *far, (ring, -amount)])


def _inverse(turns: list[Turn]) -> list[Turn]:
    return [(ring, -amount) for ring, amount in reversed(turns)]


def _commutator(first: list[Turn], second: list[Turn]) -> list[Turn]:
    return first + second + _inverse(first) + _inverse(second)


def _joined(turns: list[Turn]) -> list[Turn]:
    """A conjugate of the word in which, even round its ends, no two turns are of one ring."""
    while True:
        groups = groupby(turns, key=lambda turn: turn[0])
        sums = [(ring, sum(amount for _, amount in group)) for ring, group in groups]
        joined = [turn for turn in sums if turn[1]]
        if len(joined) == len(turns):
            if len(joined) < 2 or joined[0][0] != joined[-1][0]:
                return joined
            joined = joined[-1:] + joined[:-1]
        turns = joined
