"""Orbits that are sorted last, by conjugates of a 3-cycle."""

import math
from dataclasses import dataclass

import numpy as np

from cayleyd.arrays import Indices, Word
from cayleyd.native.budget import Budget
from cayleyd.native.conjugation import Conjugator
from cayleyd.native.three_cycle_search import ThreeCycles
from cayleyd.puzzles.group import matching, twins
from cayleyd.search.stabiliser.alphabet import MOST_UNREDUCED, Alphabet, TooLong

LEAST_PIECES = 13
"""On smaller orbits, the chain's own words are shorter than 3-cycles."""
ROUND_TRIALS = 5_000
LEAST_ROUNDS = 6
MOST_ROUNDS = 60
"""Trade time for shorter 3-cycles, and for the chance to find one for every orbit."""
SHORT_ENOUGH = 10
"""When every 3-cycle takes no more moves than this, the search ends."""


@dataclass(frozen=True)
class Giant:
    pieces: Indices
    cycle: Word
    conjugator: Conjugator

    @property
    def cells(self) -> Indices:
        """One of each piece, all in one orbit."""
        return self.pieces[:, 0]

    def sort(self, labels: Indices, wanted: Indices, budget: Budget) -> Word | None:
        """A word that gives this orbit the wanted labels. None if that takes an odd permutation."""
        wanted = wanted[self.cells]
        word, left = self._cycled(labels[self.cells], wanted, budget)
        if np.array_equal(left, wanted):
            return word
        if (pair := twins(wanted)) is None:
            return None
        # Two pieces are swapped. Swapping two like ones as well makes that even.
        homes = matching(wanted, left)
        homes[list(pair)] = homes[list(pair[::-1])]
        return np.concatenate([word, self._cycled(homes, np.arange(len(homes)), budget)[0]])

    def _cycled(self, labels: Indices, wanted: Indices, budget: Budget) -> tuple[Word, Indices]:
        order = np.arange(len(labels))
        word, left = self.conjugator.sort(labels, wanted, order, MOST_UNREDUCED, budget)
        if len(word) > MOST_UNREDUCED:
            raise TooLong
        return word, left


def find_cycles(alphabet: Alphabet, orbits: list[Indices], budget: Budget) -> dict[int, Word]:
    """Pure 3-cycles for as many of these orbits of pieces as can be, by their place in the list."""
    if not orbits:
        return {}
    orbit_of = np.full(alphabet.puzzle.cells, -1)
    for index, pieces in enumerate(orbits):
        orbit_of[pieces] = index
    widths = np.array([pieces.shape[1] for pieces in orbits])
    with budget.memory.lease(alphabet.letters.generators.nbytes):
        finder = ThreeCycles(alphabet.programs(alphabet.letters.generators), orbit_of, widths)
        for done in range(1, MOST_ROUNDS + 1):
            finder.search(ROUND_TRIALS, budget)
            dearest = max(finder.costs)
            if dearest <= SHORT_ENOUGH or (done >= LEAST_ROUNDS and math.isfinite(dearest)):
                break
    costs = enumerate(finder.costs)
    return {index: finder.word(index) for index, cost in costs if cost <= MOST_UNREDUCED}


def prepare(alphabet: Alphabet, pieces: Indices, cycle: Word, budget: Budget) -> Giant:
    letters, cells = alphabet.letters, pieces[:, 0]
    place = np.zeros(letters.cells, np.uint16)
    place[cells] = np.arange(len(cells))
    sources = letters.play(place, cycle)[cells]
    last = int(np.flatnonzero(sources != np.arange(len(cells)))[0])
    base = int(sources[sources[last]]), int(sources[last]), last
    backward = min(alphabet.undo(cycle), np.tile(cycle, 2), key=alphabet.cost)
    images = np.ascontiguousarray(place[letters.generators[:, cells]])
    return Giant(pieces, cycle, Conjugator(images, letters.inverses, base, cycle, backward, budget))
