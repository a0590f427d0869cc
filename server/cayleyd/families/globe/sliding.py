"""Skeletons for long rows, by annealing a population of words with double swaps."""

import numpy as np

from cayleyd.arrays import Indices, Word
from cayleyd.families.globe.geometry import Globe
from cayleyd.native.slides import MOST_PAIRS, Slides
from cayleyd.schedule.task import Search
from cayleyd.schedule.work import Allowance
from cayleyd.search.annealing import Stage, anneal
from cayleyd.search.insertion.inserter import NOTHING
from cayleyd.search.insertion.pieces import Pieces

FIRST_PRICE, LAST_PRICE = 0.9, 4.5
"""What a wrong cell is worth in moves. The cheapest swaps are taken first, and those that cost
more than 3-cycles never are."""
FIRST_HEAT, LAST_HEAT = 0.4, 0.5
"""Much above a half, idle flips go in faster than they come out."""
FORESIGHT = 0.0
REPLACED = 0.5
APART = 0.25
CHAIN_WORK = 0.005
"""For each pair. Words freeze as they grow, so more work is better spent on more of them."""
MOST_CHAINS = 4096
OFFERED = 8


class Slider:
    def __init__(self, search: Search, globe: Globe, pieces: Pieces) -> None:
        self.search, self.globe, self.pieces = search, globe, pieces

    def skeletons(self, allowance: Allowance) -> list[Word]:
        """Words that solve those cells which come cheaper than by 3-cycles, the best first."""
        groups = np.array_split(np.arange(self.globe.pairs), -(-self.globe.pairs // MOST_PAIRS))
        words = [
            self._annealed(pairs, allowance.part(1 / (len(groups) - number)))
            for number, pairs in enumerate(groups)
        ]
        return [np.concatenate(alike) for alike in zip(*words, strict=False)]

    def _annealed(self, pairs: Indices, allowance: Allowance) -> list[Word]:
        count = int(np.clip(allowance.size / len(pairs) / CHAIN_WORK, 1, MOST_CHAINS))
        chains = anneal(self._first_words(pairs, count), _stage, allowance, self.search)
        return [spelled(self.globe, pairs, *chain.flips()) for chain in chains[:OFFERED]]

    def _first_words(self, pairs: Indices, count: int) -> list[Slides]:
        """Shifts of each pair's rows in opposite ways, for flips to wrap, and one more if odd."""
        globe, pieces, apart = self.globe, self.pieces, 1 + int(self.globe.half * APART)
        endings = np.array([[apart + odd, -apart] for odd in pieces.odd(NOTHING)[pairs].tolist()])
        labels = pieces.after(NOTHING)[pairs].reshape(len(pairs), 2, -1)
        places = (np.arange(globe.width) - endings[:, :, None]) % globe.width
        wanted = np.take_along_axis(pieces.goal[pairs].reshape(labels.shape), places, axis=2)
        seeds = self.search.random.integers(2**63, size=count).tolist()
        return [Slides(labels, wanted, endings, seed, self.search.budget) for seed in seeds]


def _stage(done: float) -> Stage:
    price = FIRST_PRICE * (LAST_PRICE / FIRST_PRICE) ** done
    heat = FIRST_HEAT + (LAST_HEAT - FIRST_HEAT) * done
    return Stage(heat, price, price + FORESIGHT * (LAST_PRICE - price), REPLACED)


def spelled(globe: Globe, pairs: Indices, columns: Indices, offsets: Indices) -> Word:
    rows = np.array([globe.rows_of(pair) for pair in pairs.tolist()]).ravel()
    amounts = globe.signed(np.diff(offsets, axis=0).reshape(len(columns) + 1, -1))
    moves = np.column_stack([2 * rows + (amounts < 0), 2 * (globe.rows + np.append(columns, 0))])
    counts = np.column_stack([abs(amounts), np.arange(len(amounts)) < len(columns)])
    return moves.ravel().repeat(counts.ravel()).astype(np.int32)
