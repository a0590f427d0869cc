"""Openings for short rows: a word for each pair by the beam, and the best way to merge them."""

import numpy as np

from cayleyd.arrays import Word
from cayleyd.methods.method import Search
from cayleyd.methods.orbitwise.globe.blocks import CELL_PRICE, Part, merged
from cayleyd.methods.orbitwise.globe.geometry import Globe
from cayleyd.methods.orbitwise.globe.neighbours import NARROWEST, solved_part
from cayleyd.methods.orbitwise.pieces import Pieces

WIDEST = 1_500_000
WIDTH_BY_COLUMN = 10
"""Past this to the power `c`, a beam finds the same word each time. Narrower ones find several,
some of which merge better."""
KEPT = 30
"""Words for each pair."""
BEAM_SHARE = 0.85
"""Of the effort, and at most of the time that is left. Merging takes the rest."""


class Linker:
    """Keeps the best words for each pair from one round to the next."""

    def __init__(self, search: Search, globe: Globe, pieces: Pieces, wildcards: int) -> None:
        self.search, self.globe, self.pieces, self.wildcards = search, globe, pieces, wildcards
        self.parts: list[list[Part]] = [[] for _ in range(globe.pairs)]
        self.chosen: list[Part] = []
        self.order = list(range(globe.pairs))
        self.cost = float("inf")

    def opening(self, effort: float) -> Word:
        globe, half = self.globe, self.globe.half
        seconds_a_width = globe.pairs * 7 * half * (0.3e-6 + 0.06e-6 * half)
        widths = BEAM_SHARE * effort / seconds_a_width
        width = int(np.clip(widths, NARROWEST, max(NARROWEST, min(WIDTH_BY_COLUMN**half, WIDEST))))
        for run in range(int(np.clip(widths / width, 1, KEPT))):
            self._solve_pairs(width, evenly=run == 0)
        if globe.pairs > 1:
            merge_seconds = 4e-4 * globe.pairs * (1 + half)
            self._vary(min(int((1 - BEAM_SHARE) * effort / merge_seconds), KEPT**2))
        return merged(globe, self.chosen, self.order, self.search.budget)

    def _solve_pairs(self, width: int, evenly: bool) -> None:
        """Finds one more word for each pair. Wildcards that one leaves unused go to the next."""
        search, pairs, spare = self.search, self.globe.pairs, self.wildcards
        found = []
        for pair in range(pairs):
            share = spare // (pairs - pair)
            if not evenly and pair < pairs - 1:
                share = int(search.random.integers(spare + 1))
            seconds = BEAM_SHARE * search.budget.remaining / (pairs - pair)
            found.append(solved_part(search, self.globe, self.pieces, pair, share, width, seconds))
            spare -= min(share, found[-1].wrong)
        for kept, part in zip(self.parts, found, strict=True):
            kept[:] = sorted([part, *kept], key=self._alone)[:KEPT]
        self._consider(found, self.order)
        self._consider([kept[0] for kept in self.parts], self.order)

    def _alone(self, part: Part) -> float:
        """About what a word is worth by itself, with an even share of the wildcards."""
        excess = max(0, part.wrong - self.wildcards // self.globe.pairs)
        return len(part.word(self.globe, 0)) + CELL_PRICE * excess

    def _vary(self, tries: int) -> None:
        """Tries other words for one pair at a time, merged in other orders."""
        random = self.search.random
        for _ in range(tries):
            parts, pair = self.chosen.copy(), random.integers(self.globe.pairs)
            parts[pair] = self.parts[pair][int(random.random() ** 2 * len(self.parts[pair]))]
            self._consider(parts, random.permutation(self.globe.pairs).tolist())

    def _consider(self, parts: list[Part], order: list[int]) -> None:
        excess = max(0, sum(part.wrong for part in parts) - self.wildcards)
        if sum(part.wrong for part in parts if part.odd) > self.wildcards:
            return
        cost = len(merged(self.globe, parts, order, self.search.budget)) + CELL_PRICE * excess
        if cost <= self.cost:
            self.chosen, self.order, self.cost = parts, order, cost
