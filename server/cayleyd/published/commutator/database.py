"""The database of 3-cycles and double swaps: a few short words, and their conjugates."""

import math
from dataclasses import dataclass

import numpy as np

from cayleyd.arrays import Indices, Word
from cayleyd.descriptions import Description
from cayleyd.native.budget import Budget
from cayleyd.native.conjugates import Conjugates, Shape
from cayleyd.published.commutator.seeds import Seeds, SeedSearch
from cayleyd.puzzles.parts import movers, part, seen_whole, with_inverses
from cayleyd.puzzles.pieces import companions, orbit_numbers
from cayleyd.puzzles.puzzle import Puzzle
from cayleyd.tables.cache import Key, Tables

MOST_CYCLES = 1 << 25
"""In one orbit. Any 3-cycle may be needed at the end, so all are kept where this allows."""


@dataclass(frozen=True)
class Entries:
    """The entries of one shape in one orbit."""

    conjugates: Conjugates
    seeds: Seeds
    moves: Word
    """Those that set-ups are made of."""
    inverses: Word

    def word(self, number: int) -> Word:
        """An entry's set-up, seed and set-up undone, in the moves of `with_inverses(puzzle)`."""
        steps, key = self.conjugates.trace(number)
        setup = self.moves[steps]
        return np.concatenate([setup, self.seeds[key], self.inverses[setup[::-1]]], dtype=np.int32)


@dataclass(frozen=True)
class Commutators:
    """The database of one orbit of pieces. It is empty if no 3-cycle was found."""

    name: str
    shapes: tuple[Entries, ...]
    """The 3-cycles, and then the double swaps."""

    @property
    def nbytes(self) -> int:
        return sum(entries.conjugates.store.nbytes for entries in self.shapes)

    @property
    def description(self) -> Description:
        cycles, swaps = [len(entries.conjugates) for entries in self.shapes] or (0, 0)
        facts = f"{cycles:,} 3-cycles, {swaps:,} double swaps"
        return Description(f"commutators of an orbit of {{}}: {facts}", self.name)


def commutators(
    puzzle: Puzzle, kind: Indices, swaps: int, tables: Tables, budget: Budget
) -> Commutators:
    """The warm database of one orbit of pieces, with about `swaps` double swaps at most."""
    key = Key(Commutators, (puzzle.digest, int(kind[0, 0]), swaps))
    return tables.get(key, lambda budget: _build(puzzle, kind, swaps, budget), budget)


def shapes_of(puzzle: Puzzle, kind: Indices) -> list[Shape]:
    orbit_of = orbit_numbers(puzzle)
    standing = kind[:, orbit_of[kind[0]] == orbit_of[kind[0, 0]]]
    leads = np.full(puzzle.cells, -1, np.int32)
    leads[standing] = kind[:, :1]
    mates = np.ascontiguousarray(companions(puzzle)[:, : kind.shape[1]], np.uint16)
    return [Shape(size, leads, mates) for size in (3, 4)]


def _build(puzzle: Puzzle, kind: Indices, swaps: int, budget: Budget) -> Commutators:
    name = puzzle.name
    if len(kind) < 3 or not seen_whole(puzzle, kind):
        return Commutators(name, ())
    both_ways, shapes = with_inverses(puzzle), shapes_of(puzzle, kind)
    seeds = SeedSearch(both_ways, kind, shapes, budget).run()
    if not seeds[0]:
        return Commutators(name, ())
    orbit_of = orbit_numbers(puzzle)
    turns = int(np.sum(orbit_of[kind[0]] == orbit_of[kind[0, 0]]))
    most_cycles = min(MOST_CYCLES, 2 * math.comb(len(kind), 3) * turns**2)
    most_swaps = min(swaps, 3 * math.comb(len(kind), 4) * turns**2)
    moves = movers(both_ways, kind.ravel())
    cycles = _conjugate(both_ways, moves, shapes[0], seeds[0], most_cycles, budget)
    double_swaps = _conjugate(both_ways, moves, shapes[1], seeds[1], most_swaps, budget)
    return Commutators(name, (cycles, double_swaps))


def _conjugate(
    puzzle: Puzzle, moves: Word, shape: Shape, seeds: Seeds, most: int, budget: Budget
) -> Entries:
    acting, moves = part(puzzle, np.arange(puzzle.cells), moves)
    conjugates = Conjugates(shape, acting.generators, acting.inverses, budget.memory)
    keys = np.fromiter(seeds, np.uint64)
    lengths = np.array([len(word) for word in seeds.values()], np.int64)
    while len(conjugates) < most:
        length = len(conjugates.sizes)
        if length > lengths.max(initial=0) and not any(conjugates.sizes[-2:]):
            break
        conjugates.extend(keys[lengths == length], most, budget)
    return Entries(conjugates, seeds, moves, puzzle.inverses)
