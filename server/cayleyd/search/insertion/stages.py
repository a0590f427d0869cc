"""In what order to solve a puzzle's orbits, and with which seeds.

A 3-cycle may disturb the orbits of later stages, and is often far shorter for it. So the last stage
is found first: the orbits whose 3-cycles gain least by that. What is left at the end is *held*.
"""

from dataclasses import dataclass
from functools import partial
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Word
from cayleyd.descriptions import Description
from cayleyd.native.breeding import Breeder
from cayleyd.native.budget import Budget
from cayleyd.native.permutations import block_roots
from cayleyd.native.seeds import Seeds
from cayleyd.puzzles.parts import action, different_moves
from cayleyd.puzzles.symmetry import symmetries
from cayleyd.schedule.pool import parallel_map
from cayleyd.schedule.task import Search
from cayleyd.search.insertion.anatomy import anatomy_of
from cayleyd.search.insertion.turns import Turns
from cayleyd.tables.cache import Key
from cayleyd.tables.disk import Arrays

FORMAT = "stages 1"
SHORT = 10
"""Seeds of so many moves are not worth a stage of their own, or more breeding."""
LISTING_WORK, QUICK_WORK, BREEDING_WORK = 10**9, 5 * 10**7, 5 * 10**8
"""In cells looked up. More finds shorter seeds, and delays the first path."""
ISLANDS = 2
"""Breed side by side. More would each have to find the same sparse elements first."""
ALL_SEEDS, FEWEST_SEEDS, SPARSE_WORDS = 8000, 1000, 600
"""For a puzzle, for an orbit, and for each number of moved pieces: trade time for cancellations."""
SYMMETRIC_ENTRIES = 1 << 13
"""Up to so many entries in the generators, the seeds' symmetric copies are worth finding."""


class Words(NamedTuple):
    """Each moves pieces of one orbit, and none of its stage's others or of an earlier one."""

    seeds: list[Word]
    sparse: list[Word]


@dataclass(frozen=True)
class Stages:
    name: str
    numbers: Indices
    """By orbit, how many stages come after its own. It is -1 for one that is held."""
    words: list[Words]

    @property
    def nbytes(self) -> int:
        return sum(112 + word.nbytes for word in chain(*chain(*self.words)))

    @property
    def description(self) -> Description:
        seeds = sum(len(it.seeds) for it in self.words)
        return Description(f"{seeds:,} seed 3-cycles of {{}}", self.name)


def stages_of(turns: Turns, search: Search) -> Stages:
    def build(budget: Budget) -> Stages:
        find = partial(_find, turns, budget)
        numbers, counts, lengths, letters = search.tables.disk.arrays(identity, find, budget)
        words = [letters[first:end] for first, end in pairwise([0, *lengths.cumsum()])]
        lists = [words[first:end] for first, end in pairwise([0, *counts.cumsum()])]
        return Stages(turns.puzzle.name, numbers, list(map(Words, lists[::2], lists[1::2])))

    identity = f"{FORMAT}: {turns.puzzle.digest} {turns.digest}"
    return search.tables.get_or_finish_later(Key(Stages, identity), build, search.budget)


def _find(turns: Turns, budget: Budget) -> Arrays:
    finder = Finder(turns, budget)
    left = list(range(len(finder.anatomy.orbits)))
    numbers, found = np.full(len(left), -1), [Words([], []) for _ in left]
    while left and (last := finder.last_stage(left)):
        numbers[list(last)] = numbers.max() + 1
        for orbit, own in last.items():
            found[orbit] = own
            left.remove(orbit)
    words = list(chain(*(lists := list(chain(*found)))))
    counts, lengths = (np.fromiter(map(len, it), np.int64) for it in (lists, words))
    return numbers, counts, lengths, np.concatenate([np.empty(0, np.int32), *words])


class Finder:
    def __init__(self, turns: Turns, budget: Budget) -> None:
        self.anatomy, self._turns, self._budget = anatomy_of(turns.puzzle), turns, budget
        self._alone: dict[int, Seeds] = {}
        """What has been bred for each orbit, with no regard to the others."""

    def last_stage(self, orbits: list[int]) -> dict[int, Words]:
        """The words of those orbits that are best solved last."""
        seeds, _ = self._listed(orbits)
        if bred := bool(self._lengths(seeds, orbits).min() > SHORT):
            seeds = self._bred(orbits)
        lengths = self._lengths(seeds, orbits)
        chosen = np.flatnonzero(lengths <= SHORT).tolist()
        if not chosen and lengths.min() < np.inf:
            alone = np.minimum(lengths, [self._alone[it].shortest(0) or 0 for it in orbits])
            losses = (lengths - alone) * [self.anatomy.orbits[it].pieces for it in orbits]
            chosen = np.flatnonzero(losses == 0).tolist() or [int(losses.argmin())]
        if chosen:
            self._add_copies(seeds, orbits)
        return {
            orbits[it]: Words(seeds.seeds(it), seeds.sparse(it) if bred else []) for it in chosen
        }

    def _lengths(self, seeds: Seeds, orbits: list[int]) -> NDArray[np.float64]:
        """Of each orbit's shortest seed, if the conjugates of that can link all its flags."""
        lengths, puzzle = np.full(len(orbits), np.inf), self._turns.puzzle
        for number, orbit in enumerate(orbits):
            cells = self.anatomy.orbits[orbit].cells.ravel()
            for seed in seeds.seeds(number, 1):
                moved = puzzle.play(np.arange(puzzle.cells, dtype=np.uint16), seed)[cells]
                one = int(np.argmax(moved != cells))
                other = int(np.argmax(cells == moved[one]))
                if not block_roots(action(puzzle, cells), one, other).any():
                    lengths[number] = len(seed)
        return lengths

    def _listed(self, orbits: list[int], sparse: int = 0, island: int = 0) -> tuple[Seeds, Breeder]:
        anatomy, budget = self.anatomy, self._budget
        sizes = [*(anatomy.orbits[it].cells.size for it in orbits), len(anatomy.held)]
        seeds = Seeds(
            self._turns.on(action(anatomy.marked, anatomy.cells(orbits)), budget),
            np.arange(len(sizes)).repeat(sizes),
            anatomy.piece_of(orbits),
            np.array([anatomy.orbits[it].twists for it in orbits]),
            max(FEWEST_SEEDS, ALL_SEEDS // len(anatomy.orbits)),
            sparse,
        )
        seeds.list_commutators(LISTING_WORK, budget)
        (breeder := Breeder(seeds, island)).breed(QUICK_WORK, budget)
        return seeds, breeder

    def _bred(self, orbits: list[int]) -> Seeds:
        """An orbit by itself has fewer cells to follow, and many of its words will do for all."""
        new = [it for it in orbits if it not in self._alone]
        self._alone |= zip(new, parallel_map(self._bred_alone, new, self._budget), strict=True)
        if len(orbits) == 1:
            return self._alone[orbits[0]]

        def island(number: int) -> tuple[Seeds, Breeder]:
            seeds, breeder = self._listed(orbits, SPARSE_WORDS, number)
            for orbit in orbits:
                breeder.adopt(_words(self._alone[orbit], 1), self._budget)
            breeder.breed(BREEDING_WORK, self._budget)
            return seeds, breeder

        (seeds, breeder), *others = parallel_map(island, range(ISLANDS), self._budget)
        for other, _ in others:
            breeder.adopt(_words(other, len(orbits)), self._budget)
        return seeds

    def _bred_alone(self, orbit: int) -> Seeds:
        seeds, breeder = self._listed([orbit], SPARSE_WORDS)
        if (seeds.shortest(0) or np.inf) > SHORT:
            breeder.breed(BREEDING_WORK, self._budget)
        return seeds

    def _add_copies(self, seeds: Seeds, orbits: list[int]) -> None:
        """Those that the symmetries of the orbits make."""
        cells = self.anatomy.cells(orbits)
        sources = action(self.anatomy.marked, cells[: len(cells) - len(self.anatomy.held)])
        if len(moves := different_moves(sources)) * sources.shape[1] <= SYMMETRIC_ENTRIES:
            found = symmetries(sources[moves], np.arange(sources.shape[1], dtype=np.uint16))
            renamings = np.tile(np.arange(len(sources), dtype=np.int32), (len(found), 1))
            renamings[:, moves] = moves[[symmetry.moves for symmetry in found]]
            seeds.add_copies(renamings[:, ::2].copy(), self._budget)


def _words(seeds: Seeds, orbits: int) -> list[Word]:
    return [word for it in range(orbits) for word in seeds.seeds(it) + seeds.sparse(it)]
