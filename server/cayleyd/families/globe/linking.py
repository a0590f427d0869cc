"""Openings for short rows: a word for each pair by the beam, and the best way to merge them."""

import numpy as np

from cayleyd.arrays import Word
from cayleyd.families.globe.blocks import CELL_PRICE, Part, merged
from cayleyd.families.globe.geometry import Globe
from cayleyd.families.globe.neighbours import NARROWEST, solved_part, state_work
from cayleyd.schedule.task import Search
from cayleyd.schedule.work import Allowance
from cayleyd.search.insertion.pieces import Pieces

WIDEST = 1_500_000
WIDTH_BY_COLUMN = 10
"""Past this to the power `c`, a beam finds the same word each time. Narrower ones find several,
some of which merge better."""
KEPT = 30
"""Words for each pair."""
MERGE_WORK = 4e-4
BEAM_SHARE = 0.85
"""Of the allowance. Merging takes the rest."""


class Linker:
    """Keeps the best words for each pair from one round to the next."""

    def __init__(self, search: Search, globe: Globe, pieces: Pieces, wildcards: int) -> None:
        self.search, self.globe, self.pieces, self.wildcards = search, globe, pieces, wildcards
        self.parts: list[list[Part]] = [[] for _ in range(globe.pairs)]
        self.chosen: list[Part] = []
        self.order = list(range(globe.pairs))
        self.cost = float("inf")

    def skeleton(self, allowance: Allowance) -> Word:
        globe, half, effort = self.globe, self.globe.half, allowance.size
        beams = allowance.part(BEAM_SHARE)
        seconds_a_width = globe.pairs * 7 * half * state_work(globe)
        widths = BEAM_SHARE * effort / seconds_a_width
        width = int(np.clip(widths, NARROWEST, max(NARROWEST, min(WIDTH_BY_COLUMN**half, WIDEST))))
        for run in range(runs := int(np.clip(widths / width, 1, KEPT))):
            if run == 0 or beams.done < 1 - 1 / runs:
                self._solve_pairs(width, run == 0, beams)
        if globe.pairs > 1:
            self._vary(allowance)
        return merged(globe, self.chosen, self.order, self.search.budget)

    def _solve_pairs(self, width: int, evenly: bool, allowance: Allowance) -> None:
        """Finds one more word for each pair. Wildcards that one leaves unused go to the next."""
        search, pairs, spare = self.search, self.globe.pairs, self.wildcards
        found = []
        for pair in range(pairs):
            share = spare // (pairs - pair)
            if not evenly and pair < pairs - 1:
                share = int(search.random.integers(spare + 1))
            own = allowance.part(1 / (pairs - pair))
            found.append(solved_part(search, self.globe, self.pieces, pair, share, width, own))
            spare -= min(share, found[-1].wrong)
        for kept, part in zip(self.parts, found, strict=True):
            kept[:] = sorted([part, *kept], key=self._alone)[:KEPT]
        self._consider(found, self.order)
        self._consider([kept[0] for kept in self.parts], self.order)

    def _alone(self, part: Part) -> float:
        """About what a word is worth by itself, with an even share of the wildcards."""
        excess = max(0, part.wrong - self.wildcards // self.globe.pairs)
        return len(part.word(self.globe, 0)) + CELL_PRICE * excess

    def _vary(self, allowance: Allowance) -> None:
        """Tries other words for one pair at a time, merged in other orders."""
        random = self.search.random
        for _ in range(KEPT**2):
            if not allowance.left:
                return
            parts, pair = self.chosen.copy(), random.integers(self.globe.pairs)
            parts[pair] = self.parts[pair][int(random.random() ** 2 * len(self.parts[pair]))]
            self._consider(parts, random.permutation(self.globe.pairs).tolist())

    def _consider(self, parts: list[Part], order: list[int]) -> None:
        excess = max(0, sum(part.wrong for part in parts) - self.wildcards)
        if sum(part.wrong for part in parts if part.odd) > self.wildcards:
            return
        self.search.work.spend(MERGE_WORK * self.globe.pairs * (1 + self.globe.half))
        cost = len(merged(self.globe, parts, order, self.search.budget)) + CELL_PRICE * excess
        if cost <= self.cost:
            self.chosen, self.order, self.cost = parts, order, cost
