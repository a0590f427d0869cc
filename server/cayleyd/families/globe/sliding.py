"""Skeletons for long rows, by annealing a population of words with double swaps."""

import numpy as np

from cayleyd.arrays import Indices, Word
from cayleyd.families.globe.geometry import Globe
from cayleyd.native.slides import MOST_PAIRS, Slides
from cayleyd.schedule.task import Search
from cayleyd.schedule.work import Allowance
from cayleyd.search.annealing import Population, Stage
from cayleyd.search.insertion.inserter import NOTHING
from cayleyd.search.insertion.pieces import Pieces

FIRST_PRICE, LAST_PRICE = 0.9, 4.5
"""What a wrong cell is worth in moves. The cheapest swaps are taken first, and those that cost
more than 3-cycles never are."""
FIRST_HEAT, LAST_HEAT = 0.5, 0.58
"""Much above these, idle flips go in faster than they come out."""
FORESIGHT = 0.25
"""How far selection leans from a stage's price to the last."""
REHEATED = 0.45
CHAIN_WORK = 5e-5
"""For each cell."""


class Slider:
    """One population for each group of pairs that a kernel can hold."""

    def __init__(self, search: Search, globe: Globe, pieces: Pieces) -> None:
        self.search, self.globe = search, globe
        self.groups = np.array_split(np.arange(globe.pairs), -(-globe.pairs // MOST_PAIRS))
        self.populations = [self._population(pieces, pairs) for pairs in self.groups]

    def _population(self, pieces: Pieces, pairs: Indices) -> Population[Slides]:
        """Words begin as opposite shifts of each pair's rows, and one more if the pair is odd."""
        search, globe, apart = self.search, self.globe, 1 + self.globe.half // 4
        endings = np.array([[apart + odd, -apart] for odd in pieces.odd(NOTHING)[pairs].tolist()])
        labels = pieces.after(NOTHING)[pairs].reshape(len(pairs), 2, -1)
        places = (np.arange(globe.width) - endings[:, :, None]) % globe.width
        wanted = np.take_along_axis(pieces.goal[pairs].reshape(labels.shape), places, axis=2)

        def new_chain() -> Slides:
            seed = int(search.random.integers(2**63))
            return Slides(labels, wanted, endings, seed, search.budget)

        return Population(search, new_chain, _stage, REHEATED, CHAIN_WORK * labels.size)

    def skeletons(self, allowance: Allowance) -> list[Word]:
        """Words that solve those cells which come cheaper than by 3-cycles, the best first."""
        words = []
        for number, (pairs, population) in enumerate(
            zip(self.groups, self.populations, strict=True)
        ):
            for _ in population.round(allowance.part(1 / (len(self.groups) - number))):
                pass
            words.append([spelled(self.globe, pairs, *chain.flips()) for chain in population.best])
        return [np.concatenate(alike) for alike in zip(*words, strict=False)]


def _stage(done: float) -> Stage:
    price = FIRST_PRICE * (LAST_PRICE / FIRST_PRICE) ** done
    heat = FIRST_HEAT + (LAST_HEAT - FIRST_HEAT) * done
    return Stage(heat, price, price + FORESIGHT * (LAST_PRICE - price))


def spelled(globe: Globe, pairs: Indices, columns: Indices, offsets: Indices) -> Word:
    rows = np.array([globe.rows_of(pair) for pair in pairs.tolist()]).ravel()
    amounts = globe.signed(np.diff(offsets, axis=0).reshape(len(columns) + 1, -1))
    moves = np.column_stack([2 * rows + (amounts < 0), 2 * (globe.rows + np.append(columns, 0))])
    counts = np.column_stack([abs(amounts), np.arange(len(amounts)) < len(columns)])
    return moves.ravel().repeat(counts.ravel()).astype(np.int32)
