"""Skeletons for short rows: single flips, a word for each pair by the beam, and their merging."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count, product

import numpy as np

from cayleyd.arrays import Word
from cayleyd.families.globe.blocks import CELL_PRICE, Merge, Part
from cayleyd.families.globe.geometry import Globe
from cayleyd.families.globe.neighbours import LAYERS, PairBeam, state_work, with_single_flips
from cayleyd.schedule.pool import parallel_map
from cayleyd.schedule.task import Search
from cayleyd.schedule.work import Allowance
from cayleyd.search.insertion.inserter import NOTHING
from cayleyd.search.insertion.pieces import Pieces

NARROWEST, PREFIX_WIDTH = 16, 200
WIDTH_BY_COLUMN, WIDTH_BY_COLUMN_ALONE = 6, 20
"""A beam is at most this to the power `c` wide: with several pairs, and with one. Past that, more
prefixes gain more than wider beams."""
BYTES_A_WIDTH = 16_000
"""Of the memory budget, for each pair. A beam takes about an eighth of that."""
STEP_STATES = 4000
"""A narrow beam plays several layers between two looks at the allowance."""
MOST_ATTEMPTS = 8
"""Side by side."""
KEPT = 4
"""Words for each pair."""
MERGES = 8
"""For each word that a pair has. More tries more orders of the pairs."""
BEAM_SHARE = 0.96
"""Of the allowance. Merging takes the rest."""


@dataclass(eq=False)
class Attempt:
    """A prefix, the best words for each pair that follow it, and their best merge."""

    prefix: Word
    parts: list[list[Part]]
    merge: Merge | None = None
    outlook: float = math.inf


class Linker:
    """Keeps its best attempt from one round to the next."""

    def __init__(self, search: Search, globe: Globe, pieces: Pieces, wildcards: int) -> None:
        self.search, self.globe, self.pieces, self.wildcards = search, globe, pieces, wildcards
        useful = (WIDTH_BY_COLUMN_ALONE if globe.pairs == 1 else WIDTH_BY_COLUMN) ** globe.half
        fitting = search.budget.memory.limit // (BYTES_A_WIDTH * globe.pairs)
        self.widest = max(NARROWEST, min(useful, fitting))
        self.side_by_side = int(np.clip(fitting // self.widest, 1, MOST_ATTEMPTS))
        self.attempts = self._attempts()
        self.best = next(self.attempts)

    def _attempts(self) -> Iterator[Attempt]:
        """Each prefix begins with other flips. A lone pair's own beam plays single flips."""
        search, globe = self.search, self.globe
        while globe.pairs == 1:
            yield Attempt(NOTHING, [[]])
        for length in count():
            for columns in product(range(globe.half), repeat=length):
                if all(np.diff(columns)) or globe.half == 1:
                    word = np.concatenate([NOTHING, *map(globe.flip, columns)])
                    word = with_single_flips(search, globe, self.pieces, word, PREFIX_WIDTH)
                    yield Attempt(word, [[] for _ in range(globe.pairs)])

    def skeletons(self, allowance: Allowance) -> list[Word]:
        """Wider beams after the best prefix or, once they are wide enough, after new ones too."""
        globe, attempts = self.globe, [self.best]
        widest = globe.pairs * LAYERS * globe.width * state_work(globe) * self.widest
        while True:
            while len(attempts) < min(self.side_by_side, allowance.left // widest):
                attempts.append(next(self.attempts))
            if not attempts:
                break
            self._solve_pairs(attempts, allowance.part(BEAM_SHARE))
            for attempt in attempts:
                self._merge(attempt, allowance)
            self.best, attempts = min(self.best, *attempts, key=lambda it: it.outlook), []
        best = self.best
        return [np.concatenate([best.prefix, best.merge.word()])] if best.merge else []

    def _solve_pairs(self, attempts: list[Attempt], allowance: Allowance) -> None:
        """Puts one more word before each pair's others. Widths follow the allowance."""
        search = self.search
        beams = [
            PairBeam(search, self.globe, self.pieces, attempt.prefix, pair, wildcards)
            for attempt in attempts
            for pair, wildcards in enumerate(self._shares())
        ]
        while running := [beam for beam in beams if not beam.over]:
            affordable = allowance.left / sum(beam.work_a_width for beam in running)
            width = int(np.clip(affordable, NARROWEST, self.widest))
            layers = int(np.clip(STEP_STATES // width, 1, self.globe.half))
            advance = partial(PairBeam.advance, width=width, layers=layers)
            search.work.spend(sum(parallel_map(advance, running, search.budget)))
        for kept, beam in zip((it for one in attempts for it in one.parts), beams, strict=True):
            kept[:] = beam.part(), *sorted(kept, key=self._alone)[: KEPT - 1]

    def _shares(self) -> list[int]:
        """Each pair's wildcards: even shares for as many as can have two, since one is no use."""
        served = int(np.clip(self.wildcards // 2, 1, self.globe.pairs))
        shares = np.bincount(np.arange(self.wildcards) % served, minlength=self.globe.pairs)
        return [int(share) for share in self.search.random.permutation(shares)]

    def _alone(self, part: Part) -> float:
        """About what a word is worth by itself, with an even share of the wildcards."""
        excess = max(0, part.wrong - self.wildcards // self.globe.pairs)
        return len(part.word(self.globe, 0)) + CELL_PRICE * excess

    def _merge(self, attempt: Attempt, allowance: Allowance) -> None:
        """Merges the new words, and then tries others for one pair at a time, in other orders."""
        random, pairs = self.search.random, self.globe.pairs
        self._consider(attempt, [kept[0] for kept in attempt.parts], list(range(pairs)))
        for _ in range(MERGES * len(attempt.parts[0]) * (pairs - 1)):
            if not (attempt.merge and allowance.left):
                return
            parts, pair = list(attempt.merge.parts), random.integers(pairs)
            parts[pair] = attempt.parts[pair][random.integers(len(attempt.parts[pair]))]
            self._consider(attempt, parts, random.permutation(pairs).tolist())

    def _consider(self, attempt: Attempt, parts: list[Part], order: list[int]) -> None:
        if sum(part.wrong for part in parts if part.odd) > self.wildcards:
            return
        self.search.budget.check()
        merge = Merge(self.globe, parts, order)
        self.search.work.spend(merge.work)
        excess = max(0, sum(part.wrong for part in parts) - self.wildcards)
        outlook = len(attempt.prefix) + merge.length + CELL_PRICE * excess
        if outlook <= attempt.outlook:
            attempt.merge, attempt.outlook = merge, outlook
