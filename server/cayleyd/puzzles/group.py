"""The group that a puzzle's moves generate. Everything said of it here is proved.

Most large puzzles have *giant* orbits, whose pieces can be given any even permutation while all
else stays put. The group is known once they are found and it is known modulo those permutations.
That *quotient* acts on the other cells, the *core*, and on a pair of cells for each giant, which
an odd permutation swaps. It is small enough for a stabiliser chain even on a 33x33x33 cube.
"""

import math
import threading
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Permutation, State
from cayleyd.errors import Exhausted
from cayleyd.native.budget import Budget
from cayleyd.native.permutations import Mixer, cycle_lengths, parities
from cayleyd.native.schreier_sims import Chain
from cayleyd.puzzles.pieces import orbit_numbers, pieces, views
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.puzzle import Puzzle, per_puzzle

CHAIN_BYTES = 32 << 20
"""Trades the size of the groups that can be established for the memory that each holds."""
LEAST_GIANT = 8
"""Below this, no prime lies between n / 2 and n - 2."""
TRIALS_PER_BIT = 24
"""Random elements tried, per bit of an orbit's size, before it is left to the chain."""
WAIT_SLICE = 0.02


@dataclass(frozen=True)
class Group:
    cells: int
    giants: list[Indices]
    """A row for each piece. Each column is an orbit of cells."""
    core: Indices
    quotient: Chain

    @cached_property
    def order(self) -> int:
        evens = (math.factorial(len(giant)) // 2 for giant in self.giants)
        return math.prod(evens) * math.prod(self.quotient.orbit_sizes)

    def sample(self, random: np.random.Generator) -> Permutation:
        """An exactly uniform element."""
        choices = random.integers(np.array(self.quotient.orbit_sizes, np.int64))
        shuffles = [random.permutation(len(giant)) for giant in self.giants]
        return self._lift(self.quotient.element_at(choices), shuffles, [None] * len(shuffles))

    def carry(self, problem: Problem, budget: Budget) -> Permutation | None:
        """An element that takes the start to the very goal, or None if there is none."""
        return self.carry_views(*views(problem), budget)

    def carry_views(self, start: Indices, goal: Indices, budget: Budget) -> Permutation | None:
        """The same, for a caller who has the problem's `views` already."""
        if not np.array_equal(np.sort(start), np.sort(goal)):
            return None
        shuffles, spares = [], []
        signs = np.zeros((2, len(self.giants), 2), np.uint16)
        for index, giant in enumerate(self.giants):
            shuffles.append(matching(start[giant[:, 0]], goal[giant[:, 0]]))
            spares.append(twins(goal[giant[:, 0]]))
            if spares[-1] is None:  # with two like pieces, either parity would do
                signs[0, index, int(is_odd(shuffles[-1]))] = signs[1, index, 0] = 1
        ends = [
            np.concatenate([state[self.core].astype(np.uint16), pairs.ravel()])
            for state, pairs in zip((start, goal), signs, strict=True)
        ]
        image = self.quotient.carry(ends[0], ends[1], 0, budget)
        return None if image is None else self._lift(image, shuffles, spares)

    def carry_core(self, problem: Problem, wildcards: int, budget: Budget) -> Permutation | None:
        """An element that leaves at most `wildcards` cells of the core wrong, or None if none does.

        In each giant it leaves few wrong, though not always the fewest.
        """
        blanks = np.zeros(2 * len(self.giants), np.uint16)
        start, goal = (np.r_[state[self.core], blanks] for state in (problem.start, problem.goal))
        image = self.quotient.carry(start, goal, wildcards, budget)
        if image is None:
            return None
        shuffles, spares = [], []
        for giant in self.giants:
            start, goal = problem.start[giant[:, 0]], problem.goal[giant[:, 0]]
            shuffles.append(matching(start, goal))
            wrong = start[shuffles[-1]] != goal
            spares.append(twins(goal) or _pair(np.argsort(~wrong, kind="stable")))
        return self._lift(image, shuffles, spares)

    def _lift(
        self, image: Permutation, shuffles: list[Indices], spares: Sequence[tuple[int, int] | None]
    ) -> Permutation:
        """The element with this image, after swapping the spare pair of any unfitting shuffle."""
        element = np.empty(self.cells, np.uint16)
        size = len(self.core)
        element[self.core] = self.core[image[:size]]
        swapped = image[size::2] > image[size + 1 :: 2]
        for giant, shuffle, spare, odd in zip(self.giants, shuffles, spares, swapped, strict=True):
            if is_odd(shuffle) != odd:
                one, other = spare or (0, 1)
                shuffle[[one, other]] = shuffle[[other, one]]
            element[giant] = giant[shuffle]
        return element


def is_odd(permutation: Indices | Permutation) -> bool:
    rows = permutation.astype(np.uint16)[None]
    return bool(parities(rows, np.zeros(len(permutation), np.int64), 1)[0, 0])


def matching(start: Indices | State, goal: Indices | State) -> Indices:
    """A permutation `p` with `start[p] == goal` in as many cells as can be.

    Cells that are right stay put, and like labels keep their order.
    """
    sources = np.arange(len(start))
    wrong = np.flatnonzero(start != goal)
    have, want = (_occurrences(labels[wrong]) for labels in (start, goal))
    _, givers, takers = np.intersect1d(have, want, assume_unique=True, return_indices=True)
    sources[wrong[takers]] = wrong[givers]
    sources[np.delete(wrong, takers)] = np.delete(wrong, givers)
    return sources


def _occurrences(labels: Indices | State) -> Indices:
    """Makes like labels differ by numbering them."""
    order = labels.argsort(kind="stable")
    ordered = labels[order].astype(np.int64)
    numbered = np.empty_like(ordered)
    numbered[order] = (ordered << 16) + np.arange(len(labels)) - ordered.searchsorted(ordered)
    return numbered


def twins(labels: Indices | State) -> tuple[int, int] | None:
    """Two cells with the same label, if there are any."""
    order = labels.argsort(kind="stable")
    repeats = np.flatnonzero(labels[order[1:]] == labels[order[:-1]])
    return _pair(order[repeats[0] :]) if len(repeats) else None


def _pair(cells: Indices) -> tuple[int, int]:
    return int(cells[0]), int(cells[1])


def mixed(puzzle: Puzzle, seed: int, budget: Budget) -> Mixer:
    """A mixer whose words have grown longer than any ring of these cells needs to be shuffled."""
    mixer = Mixer(puzzle.generators, seed)
    for _ in range(puzzle.cells.bit_length() + 2):
        budget.check()
        mixer.next(40)
    return mixer


def _primes(limit: int) -> NDArray[np.bool_]:
    prime = np.arange(limit + 1) > 1
    for factor in range(2, math.isqrt(limit) + 1):
        prime[factor * factor :: factor] = False
    return prime


def _find_giants(puzzle: Puzzle, budget: Budget) -> list[Indices]:
    """The orbits of pieces on which the group is alternating or symmetric, and no two alike.

    By Jordan's theorem, a transitive group is so if an element has a cycle of prime length p,
    n / 2 < p < n - 2. Two such orbits move independently (Scott's lemma) unless every element has
    the same cycle lengths on both.
    """
    budget.check()
    orbit_of = orbit_numbers(puzzle)
    sizes = np.bincount(orbit_of)
    candidates = {
        int(orbit_of[kind[0, 0]]): kind
        for kind in pieces(puzzle)
        if len(kind) >= LEAST_GIANT and (sizes[orbit_of[kind[0]]] == len(kind)).all()
    }
    if not candidates:
        return []
    mixer, prime, size_of = mixed(puzzle, 0, budget), _primes(puzzle.cells), sizes[orbit_of]
    numbers = np.array(list(candidates))
    proved = np.zeros(len(sizes), np.bool_)
    marks = sizes.astype(np.uint64)  # different marks prove different cycle lengths
    for _ in range(TRIALS_PER_BIT * int(sizes.max()).bit_length()):
        budget.check()
        lengths = cycle_lengths(mixer.next(2))
        proved[orbit_of[prime[lengths] & (2 * lengths > size_of) & (lengths < size_of - 2)]] = True
        marks = marks * np.uint64(1_000_003) + np.bincount(orbit_of, lengths).astype(np.uint64)
        if proved[numbers].all() and len(np.unique(marks[numbers])) == len(numbers):
            break
    alike = Counter(marks[numbers].tolist())
    return [
        kind for orbit, kind in candidates.items() if proved[orbit] and alike[marks[orbit]] == 1
    ]


@dataclass(frozen=True)
class Quotient:
    """How permutations act on the core, and then on a pair of cells for each of some giants."""

    core: Indices
    position: Permutation
    """Of each of the core's cells within it."""
    classes: Indices
    """For one cell of each piece of a giant, that giant's number from 1; for other cells, 0."""

    @staticmethod
    def of(puzzle: Puzzle, giants: list[Indices]) -> "Quotient":
        in_core, classes = np.ones(puzzle.cells, np.bool_), np.zeros(puzzle.cells, np.int64)
        for number, giant in enumerate(giants, 1):
            in_core[giant], classes[giant[:, 0]] = False, number
        return Quotient(np.flatnonzero(in_core), (in_core.cumsum() - 1).astype(np.uint16), classes)

    def images(self, permutations: Permutation) -> Permutation:
        odd = parities(permutations, self.classes, self.classes.max() + 1)[:, 1:].repeat(2, axis=1)
        pairs = len(self.core) + (np.arange(odd.shape[1], dtype=np.uint16) ^ odd)
        return np.ascontiguousarray(np.hstack([self.position[permutations[:, self.core]], pairs]))


def _factor_out(puzzle: Puzzle, giants: list[Indices]) -> Group:
    """The group as it is if these giants are independent of the core. Its chain is yet empty."""
    quotient = Quotient.of(puzzle, giants)
    images = quotient.images(puzzle.generators)
    mixer = Mixer(images, seed=0)
    images = np.vstack([*(mixer.next(40) for _ in range(3)), images])
    return Group(puzzle.cells, giants, quotient.core, Chain(images, CHAIN_BYTES))


def _independent_giants(puzzle: Puzzle, group: Group) -> list[Indices]:
    """The giants whose alternating group cannot be a composition factor of the core's group."""
    orbit_of = orbit_numbers(puzzle)
    widest = np.bincount(orbit_of[group.core], minlength=1).max()
    order = math.prod(group.quotient.orbit_sizes)
    return [
        giant
        for giant in group.giants
        if len(giant) > widest or order % (math.factorial(len(giant)) // 2)
    ]


class Study:
    """Work on one group, which each request takes up where the last one's time ran out."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._draft: Group | None = None
        self._proved: Group | None = None

    def finish(self, puzzle: Puzzle, budget: Budget) -> Group:
        while self._proved is None:
            if self._lock.acquire(timeout=WAIT_SLICE):
                try:
                    self._advance(puzzle, budget)
                finally:
                    self._lock.release()
            else:
                budget.check()
        return self._proved

    def _advance(self, puzzle: Puzzle, budget: Budget) -> None:
        draft = self._draft = self._draft or _factor_out(puzzle, _find_giants(puzzle, budget))
        draft.quotient.verify(budget)
        giants = _independent_giants(puzzle, draft)
        if len(giants) == len(draft.giants):
            self._proved = draft
        else:
            self._draft = _factor_out(puzzle, giants)


@per_puzzle
def _study(puzzle: Puzzle) -> Study:
    return Study()


def group_of(puzzle: Puzzle, budget: Budget) -> Group:
    """The puzzle's group, which then stays warm. Raises `Exhausted` if it cannot be proved."""
    return _study(puzzle).finish(puzzle, budget)


def order(puzzle: Puzzle, budget: Budget) -> int | None:
    """The exact order of the group, or None if it could not be established."""
    first = puzzle.generators[0]
    if puzzle.moves == 1 or (puzzle.moves == 2 and puzzle.inverses[0] == 1):
        return math.lcm(*np.unique(cycle_lengths(first)).tolist())
    try:
        return group_of(puzzle, budget).order
    except Exhausted:
        return None
