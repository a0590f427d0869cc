"""A globe's orbits, their 3-cycles, and which skeleton suits which size."""

from collections.abc import Iterator
from functools import cached_property, partial
from itertools import product

import numpy as np

from cayleyd.arrays import Word
from cayleyd.errors import Exhausted
from cayleyd.families.globe.blocks import CELL_PRICE
from cayleyd.families.globe.geometry import Globe
from cayleyd.families.globe.linking import Linker
from cayleyd.families.globe.sliding import Slider
from cayleyd.puzzles.puzzle import Puzzle
from cayleyd.schedule.task import Search
from cayleyd.schedule.work import Allowance
from cayleyd.search.insertion.inserter import NOTHING
from cayleyd.search.insertion.pieces import Pieces
from cayleyd.search.insertion.plan import Kind, Layout, Orbit, Turn

WIDEST = 1024
"""The largest `c`. Routes take time by its cube."""
SLID, LINKED, LINKED_ALONE = 8, 12, 16
"""Words are annealed above the first `c`. Beams run up to the second, or the third where one pair
has the flips to itself. Beyond, they stall short of the goal."""
SLID_SHARE = 0.03
"""Of the work on skeletons, where both are tried."""
LINKED_ROUND, SLID_ROUND = 0.97, 0.75
"""The skeleton's share of a round. Beams mostly leave nothing to 3-cycles, and annealing leaves
them a third of the path."""

SEEDS = (
    "0 t 0 T 0 B 0 b",
    "0 t 0 T 1 B 1 b",
    "0 t 0 T c t c b",
    "0 t 0 T c+1 t c+1 b",
    "0 1 c+1 t c+1 T 1 t 0 b",
    "0 1 c+1 t c+1 b 1 t 0 T",
    "0 c+1 1 t 1 T c+1 t 0 T",
    "0 c+1 1 t 1 b c+1 t 0 b",
    "0 c 0 t 0 T c t 0 T",
    "0 c 0 t 0 b c t 0 b",
)
"""The 3-cycles of up to ten moves, but for symmetry and conjugation.

`t` and `b` shift the top and bottom row, capitals undo them, and the rest are flips.
"""


def seeds(half: int) -> Iterator[list[Turn]]:
    """Words for the 3-cycles of a pair of rows. Its layers are top, bottom, and then the flips."""
    columns = {"0": 0, "1": 1, "c": half, "c+1": half + 1}
    for seed, top, sign, first in product(SEEDS, (0, 1), (1, -1), range(2 * half)):
        turns = {name: (2 + (first + sign * k) % (2 * half), 1) for name, k in columns.items()}
        turns |= {"t": (top, sign), "T": (top, -sign), "b": (1 - top, sign), "B": (1 - top, -sign)}
        yield [turns[name] for name in seed.split()]


class GlobePlan:
    price = 9.0
    reinserts = False
    """A globe's 3-cycles cancel too little against each other for their order to matter much."""

    def __init__(self, search: Search) -> None:
        self.search = search
        self.globe = globe = Globe(search.problem.puzzle)
        self.links = globe.half <= (LINKED_ALONE if globe.pairs == 1 else LINKED)
        self.share = LINKED_ROUND if self.links else SLID_ROUND

    @staticmethod
    def objection(puzzle: Puzzle) -> str | None:
        if puzzle.sizes[1] > WIDEST:
            return f"its rows are longer than {2 * WIDEST} cells"
        return None

    @cached_property
    def layout(self) -> Layout:
        globe = self.globe
        shifts, flips = 2 * globe.rows, 2 * globe.width
        axes = np.r_[np.zeros(shifts), 1 + np.arange(flips) // 2].astype(np.int32)
        orders = np.r_[np.full(shifts, globe.width), np.full(flips, 2)].astype(np.int32)
        kind = Kind(("globe", globe.half), partial(seeds, globe.half))
        orbits = [
            Orbit(kind, globe.cells(pair).reshape(-1, 1), globe.layers(pair))
            for pair in range(globe.pairs)
        ]
        return Layout(axes, orders, orbits)

    @cached_property
    def pieces(self) -> Pieces:
        return Pieces(self.search.problem, self.layout)

    @cached_property
    def linker(self) -> Linker:
        spare = self.search.problem.wildcards - self.pieces.outside(self.equator)
        return Linker(self.search, self.globe, self.pieces, max(0, spare))

    @cached_property
    def slider(self) -> Slider:
        return Slider(self.search, self.globe, self.pieces)

    def skeletons(self, allowance: Allowance, price: float) -> list[Word]:
        """Those that promise to end within a wrong cell's price of the best."""
        globe, pieces = self.globe, self.pieces
        odd = pieces.odd(self.equator).astype(np.int64)
        words = [globe.shifts(list(range(globe.pairs)), odd)]
        if allowance.size and globe.half > SLID:
            words += self.slider.skeletons(allowance.part(SLID_SHARE if self.links else 1))
        if allowance.size and self.links:
            words += self.linker.skeletons(allowance.part(1))
        words = [np.concatenate([self.equator, word]) for word in words]
        outlooks = [self._outlook(word) for word in words]
        order = np.argsort(outlooks, kind="stable")
        return [words[index] for index in order if outlooks[index] <= min(outlooks) + CELL_PRICE]

    def _outlook(self, word: Word) -> float:
        """About how long a path this skeleton will make."""
        spare = self.search.problem.wildcards - self.pieces.outside(word)
        return len(word) + CELL_PRICE * max(0, int(self.pieces.survey(word).wrong.sum()) - spare)

    @cached_property
    def equator(self) -> Word:
        """The shift that leaves the middle row, which no flip moves, least wrong."""
        globe, problem = self.globe, self.search.problem
        if globe.rows % 2 == 0:
            return NOTHING
        have, want = (s.reshape(globe.rows, -1)[globe.pairs] for s in (problem.start, problem.goal))
        amounts = sorted(range(1 - globe.half, globe.half + 1), key=abs)
        wrong = [np.count_nonzero(np.roll(have, -amount) != want) for amount in amounts]
        if min(wrong) > problem.wildcards:
            raise Exhausted("no shift of the middle row matches the goal")
        return globe.shifts([globe.pairs], np.array([amounts[np.argmin(wrong)]]))
