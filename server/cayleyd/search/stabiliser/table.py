"""The word table of a group: a chain with short words for its quotient, and 3-cycles for the rest.

See `puzzles.group` for giants, the core and the quotient.
"""

import math
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from cayleyd.arrays import Indices, Permutation, Word
from cayleyd.descriptions import Description
from cayleyd.errors import OutOfMemory
from cayleyd.native.budget import Budget
from cayleyd.native.minkwitz import ShortChain
from cayleyd.puzzles.group import Group, Quotient, group_of
from cayleyd.puzzles.puzzle import Puzzle
from cayleyd.search.stabiliser import giants
from cayleyd.search.stabiliser.alphabet import MOST_UNREDUCED, Alphabet, TooLong
from cayleyd.tables.disk import Arrays, Disk

FORMAT = "stabiliser chain 1"
CHAIN_ARRAYS = 5
"""On disk, those of `ShortChain.export` are followed by each giant's pieces and 3-cycle."""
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
    rushed: bool
    """Whether the clock cut its making short, so that another might differ."""

    @property
    def nbytes(self) -> int:
        return self.chain.nbytes + sum(giant.conjugator.nbytes for giant in self.giants)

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


def build(
    puzzle: Puzzle, group: Group | None, effort: int, budget: Budget, patient: bool = False
) -> WordTable:
    """With no `group`, the chain is taken to be complete once a round adds nothing to it."""
    alphabet = Alphabet.of(puzzle, budget)
    large = [kind for kind in group.giants if len(kind) >= giants.LEAST_PIECES] if group else []
    cycles = giants.find_cycles(alphabet, large, budget)
    table = _unfilled(alphabet, [(large[index], cycles[index]) for index in cycles], budget)
    evens = math.prod(math.factorial(len(giant.pieces)) // 2 for giant in table.giants)
    order, trials = group.order // evens if group else None, effort * WORK // len(table.base)
    return replace(table, rushed=_fill(table.chain, order, trials, patient, budget))


def cached(puzzle: Puzzle, effort: int, patient: bool, disk: Disk, budget: Budget) -> WordTable:
    """From the disk if it is there. A table that lacked time or memory never gets there."""
    fresh: list[WordTable] = []
    group: Group | None = None

    def make() -> Arrays:
        nonlocal group
        with suppress(OutOfMemory):
            group = group_of(puzzle, budget)
        fresh.append(table := build(puzzle, group, effort, budget, patient))
        cycles = [array for giant in table.giants for array in (giant.pieces, giant.cycle)]
        return *table.chain.export(), *cycles

    identity = f"{FORMAT}: {puzzle.digest} {effort}"
    stored = disk.arrays(identity, make, budget, lambda: bool(group) and not fresh[0].rushed)
    if fresh:
        return fresh[0]
    chain, cycles = stored[:CHAIN_ARRAYS], stored[CHAIN_ARRAYS:]
    pairs = list(zip(cycles[::2], cycles[1::2], strict=True))
    table = _unfilled(Alphabet.of(puzzle, budget), pairs, budget)
    table.chain.restore(*chain)
    return table


def _unfilled(alphabet: Alphabet, cycles: list[tuple[Indices, Word]], budget: Budget) -> WordTable:
    """With an empty chain. `cycles` has the pieces and a 3-cycle of each orbit to sort last."""
    cycled = [giants.prepare(alphabet, pieces, cycle, budget) for pieces, cycle in cycles]
    quotient = Quotient.of(alphabet.puzzle, [pieces for pieces, _ in cycles])
    images = quotient.images(alphabet.letters.generators)
    base = _base(images, budget)
    chain = ShortChain(alphabet.programs(_renumbered(images, base)), budget.memory)
    return WordTable(alphabet, quotient, base, chain, cycled, rushed=False)


def _fill(
    chain: ShortChain, order: int | None, most_trials: int, patient: bool, budget: Budget
) -> bool:
    """Improves the chain in ever longer rounds, until it is complete and they no longer pay.

    Unless it is `patient` it may stop sooner for want of time, and says whether it did.
    """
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
        if (settled and cost <= MOST_UNREDUCED) or done >= PATIENCE * most_trials:
            return False
        if not patient and cost <= MOST_UNREDUCED and budget.remaining < budget.elapsed - began:
            return True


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
