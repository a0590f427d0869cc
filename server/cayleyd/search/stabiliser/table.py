"""The word table of a group: a chain with short words for its quotient, and 3-cycles for the rest.

See `puzzles.group` for giants, the core and the quotient.
"""

import math
from dataclasses import dataclass

import numpy as np

from cayleyd.arrays import Indices, Permutation, Word
from cayleyd.descriptions import Description
from cayleyd.native.budget import Budget
from cayleyd.native.minkwitz import ShortChain
from cayleyd.puzzles.group import Group, Quotient
from cayleyd.puzzles.puzzle import Puzzle
from cayleyd.search.stabiliser import giants
from cayleyd.search.stabiliser.alphabet import MOST_UNREDUCED, Alphabet, TooLong

FIRST_TRIALS = 1_000
LEAST_GAIN = 0.04
"""A round takes half as long as all before it. One that saves less than this share is the last."""
WORK = 8_000_000
"""Trials times cells: trades the time to build a table for the length of its words."""
LONG_WORDS = 100_000
PATIENCE = 16
"""A table whose words are longer than that on average may take this many times the work."""


@dataclass(frozen=True)
class WordTable:
    alphabet: Alphabet
    quotient: Quotient
    base: Indices
    """The quotient's cells in the order of the chain's levels."""
    chain: ShortChain
    giants: list[giants.Giant]

    @property
    def nbytes(self) -> int:
        return self.chain.nbytes + sum(giant.cycler.nbytes for giant in self.giants)

    @property
    def description(self) -> Description:
        return Description("stabiliser chain of {}", self.alphabet.puzzle.name)

    def path(
        self, element: Permutation, labels: Indices, openings: int, seed: int, budget: Budget
    ) -> Word | None:
        """Moves that do to `labels` what `element` does. None if the table lacks the element.

        `element` must keep orbits and pieces whole, and `labels` be those of `pieces.views`.
        """
        image = _renumbered(self.quotient.images(element[None]), self.base)[0]
        homes = image.argsort().astype(np.uint16)
        cost, word = self.chain.solve(homes, openings, seed, MOST_UNREDUCED)
        if math.isinf(cost):
            return None
        if cost > MOST_UNREDUCED:
            raise TooLong
        parts = [word]
        if self.giants:
            played = self.alphabet.letters.play(np.arange(len(element), dtype=np.uint16), word)
            start, wanted = labels[played], labels[element]
            for giant in self.giants:
                if (part := giant.sort(start, wanted, budget)) is None:
                    return None
                parts.append(part)
        return self.alphabet.to_moves(np.concatenate(parts))


def build(puzzle: Puzzle, group: Group | None, effort: int, budget: Budget) -> WordTable:
    """With no `group`, the chain is taken to be complete once a round adds nothing to it."""
    alphabet = Alphabet.of(puzzle, budget)
    large = [kind for kind in group.giants if len(kind) >= giants.LEAST_PIECES] if group else []
    cycles = giants.find_cycles(alphabet, large, budget)
    cycled = [giants.prepare(alphabet, large[index], cycles[index], budget) for index in cycles]
    quotient = Quotient.of(puzzle, [large[index] for index in cycles])
    images = quotient.images(alphabet.letters.generators)
    base = _base(images, budget)
    chain = ShortChain(alphabet.phrases(_renumbered(images, base)), budget.memory)
    evens = math.prod(math.factorial(len(giant.cells)) // 2 for giant in cycled)
    _fill(chain, group.order // evens if group else None, effort * WORK // len(base), budget)
    return WordTable(alphabet, quotient, base, chain, cycled)


def _fill(chain: ShortChain, order: int | None, most_trials: int, budget: Budget) -> None:
    """Improves the chain in ever longer rounds, until it is complete and they no longer pay."""
    began, done, size, cost, complete = budget.elapsed, 0, 0, math.inf, False
    while True:
        trials = max(FIRST_TRIALS, done // 2)
        chain.improve(trials, complete and order is not None, budget)
        done += trials
        stalled = complete and chain.mean_cost >= (1 - LEAST_GAIN) * cost
        former, size, cost = size, math.prod(chain.orbit_sizes), chain.mean_cost
        if not (complete := size == (order or former)):
            continue
        spent = done >= most_trials
        settled = (stalled or spent) if cost <= LONG_WORDS else (stalled and spent)
        pressed = budget.remaining < budget.elapsed - began
        if ((settled or pressed) and cost <= MOST_UNREDUCED) or done >= PATIENCE * most_trials:
            return


def _base(images: Permutation, budget: Budget) -> Indices:
    """The cells, each time the one that disturbs fewest moves which earlier ones left alone."""
    moved = (images != np.arange(images.shape[1])).T
    patterns, pattern_of = np.unique(np.packbits(moved, axis=1), axis=0, return_inverse=True)
    touches = np.unpackbits(patterns, axis=1).astype(np.float32)
    weights = np.ones(touches.shape[1], np.float32)
    ranks = np.zeros(len(patterns))
    for rank in range(1, len(patterns) + 1):
        budget.check()
        chosen = np.where(ranks, np.inf, touches @ weights).argmin()
        ranks[chosen] = rank
        weights /= 1 + touches[chosen]
    return ranks[pattern_of.ravel()].argsort(kind="stable")


def _renumbered(permutations: Permutation, cells: Indices) -> Permutation:
    """The same permutations when `cells[i]` is called i."""
    return np.ascontiguousarray(cells.argsort()[permutations[:, cells]], np.uint16)
