"""Openings for long rows, by annealing a population of words with double swaps."""

import numpy as np

from cayleyd.arrays import Indices, Word
from cayleyd.families.globe.geometry import Globe
from cayleyd.native.slides import MOST_PAIRS, Slides
from cayleyd.schedule.task import Search
from cayleyd.search.insertion.inserter import NOTHING
from cayleyd.search.insertion.pieces import Pieces

PRICES = np.geomspace(0.9, 4.5, 40)
"""What a wrong cell is worth in moves, stage by stage. The cheapest swaps are taken first, and
those that cost more than a 3-cycle never are."""
HEATS = np.r_[np.linspace(0.4, 0.5, len(PRICES) - 1), 0]
"""Much above a half, idle flips go in faster than they come out."""
WORDS_A_SECOND, MOST_WORDS = 128, 32
"""For each pair, a second's effort is spread over this many words, up to the most."""
MOST_EFFORT = 1.0
"""For each pair. The words freeze as they grow, so that more is better spent on 3-cycles."""


def slid(search: Search, globe: Globe, pieces: Pieces, effort: float) -> Word:
    """A word that mends those cells which come cheaper than by 3-cycles."""
    effort = min(effort / globe.pairs, MOST_EFFORT)
    groups = np.array_split(np.arange(globe.pairs), -(-globe.pairs // MOST_PAIRS))
    return np.concatenate([_annealed(search, globe, pieces, pairs, effort) for pairs in groups])


def _annealed(search: Search, globe: Globe, pieces: Pieces, pairs: Indices, effort: float) -> Word:
    count = int(np.clip(WORDS_A_SECOND * effort, 1, MOST_WORDS))
    words = _first_words(search, globe, pieces, pairs, count)
    work = int(1e9 * effort * len(pairs) / len(PRICES) / count)
    for heat, price in zip(HEATS, PRICES, strict=True):
        words.anneal(work, heat, price, search.budget)
        search.work.spend(work * count / 1e9)
        ranks = np.argsort(words.energies(price), kind="stable")
        words.replace(ranks[count - count // 2 :], ranks[: count // 2])
    return spelled(globe, pairs, *words.flips(ranks[0]))


def _first_words(
    search: Search, globe: Globe, pieces: Pieces, pairs: Indices, count: int
) -> Slides:
    """Shifts of each pair's rows in opposite ways, which flips can wrap, and one more if odd."""
    apart = 1 + globe.half // 4
    endings = np.array([[apart + odd, -apart] for odd in pieces.odd(NOTHING)[pairs].tolist()])
    labels = pieces.after(NOTHING)[pairs].reshape(len(pairs), 2, -1)
    places = (np.arange(globe.width) - endings[:, :, None]) % globe.width
    wanted = np.take_along_axis(pieces.goal[pairs].reshape(labels.shape), places, axis=2)
    return Slides(labels, wanted, endings, count, int(search.random.integers(2**63)), search.budget)


def spelled(globe: Globe, pairs: Indices, columns: Indices, offsets: Indices) -> Word:
    rows = [row for pair in pairs.tolist() for row in globe.rows_of(pair)]
    shifts = [globe.shifts(rows, amounts.ravel()) for amounts in np.diff(offsets, axis=0)]
    flips = [*map(globe.flip, columns.tolist()), NOTHING]
    return np.concatenate([word for both in zip(shifts, flips, strict=True) for word in both])
