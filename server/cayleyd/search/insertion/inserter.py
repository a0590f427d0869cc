"""One problem with its word tables, ready for the kernels."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Word
from cayleyd.errors import OutOfTime
from cayleyd.native import insertion_beam
from cayleyd.native.axes import Axes
from cayleyd.native.budget import Budget
from cayleyd.native.orbits import Orbits
from cayleyd.native.reinsertion import Reinserter
from cayleyd.schedule.pool import parallel_map
from cayleyd.schedule.task import Search
from cayleyd.schedule.work import Allowance
from cayleyd.search.insertion.knapsack import Stop
from cayleyd.search.insertion.pieces import Pieces
from cayleyd.search.insertion.plan import Layout, Orbit
from cayleyd.tables.cache import Key
from cayleyd.tables.three_cycles import Layers, WordTable

CALL_WORK = 25e-6
"""Of a call of the kernels, beside what they count."""
PAIRED_WORK, PAIRED_WIDTH = 0.3, 64
"""From these on, two beams of half the width do as well as one, and keep more threads busy."""
NOTHING: Word = np.empty(0, np.int32)


class Inserter:
    def __init__(self, search: Search, layout: Layout) -> None:
        search = replace(search, problem=layout.guide or search.problem)
        puzzle, orbits = search.problem.puzzle, layout.orbits
        self.search, self.guided = search, layout.guide is not None
        self.count = len(orbits)
        self.pieces = Pieces(search.problem, layout)
        self.axes = Axes(layout.axes, layout.orders, puzzle.inverses)
        self._tables = [word_table(search, layout, orbit) for orbit in orbits]
        widest = max((len(orbit.layers) for orbit in orbits), default=0)
        self._local = np.full((self.count, puzzle.moves), -1, np.int16)
        self._spelled = np.zeros((self.count, 2 * widest), np.int32)
        for number, orbit in enumerate(orbits):
            moves = np.stack([orbit.layers, puzzle.inverses[orbit.layers]], axis=1).ravel()
            moves = self.axes.canonical_moves(moves)
            self._spelled[number, : len(moves)] = moves
            self._local[number, moves[1::2]] = np.arange(1, len(moves), 2)
            self._local[number, moves[::2]] = np.arange(0, len(moves), 2)
        self._whole = self._orbits(self.pieces.after(NOTHING), self.pieces.goal)

    def _orbits(
        self, have: NDArray[np.uint8], goal: NDArray[np.uint8], chosen: slice = slice(None)
    ) -> Orbits:
        tables = [table.three_cycles for table in self._tables[chosen]]
        local, spelled = self._local[chosen].copy(), self._spelled[chosen].copy()
        stickers = self.pieces.stickers[chosen].copy()
        return Orbits(self.axes, tables, local, spelled, stickers, have, goal)

    def ranked(self, skeletons: Sequence[Word], price: float) -> list[Word]:
        """The skeletons made tidy, by the length that each is likely to come to."""
        tidied = [self.axes.tidy(skeleton) for skeleton in skeletons]
        return sorted(tidied, key=lambda word: len(word) + price * self.pieces.needs(word).sum())

    def seed(self) -> int:
        return int(self.search.random.integers(2**63))

    def spare(self, skeleton: Word) -> int:
        """The wildcards that are left for the orbits after `skeleton`."""
        return self.search.problem.wildcards - self.pieces.outside(skeleton)

    def greedily(self, skeleton: Word, shares: list[int], parts: int, price: float) -> Word | None:
        """Solves one orbit after another, but for its share of the wildcards, if that can be done.

        Each orbit looks at only one of the `parts` of the path, which spares a huge puzzle most
        of its scans.
        """
        words, seed = np.array_split(skeleton, parts), self.seed()
        ends = list(self.pieces.around(words))

        def solve(part: int) -> tuple[Word | None, float]:
            chosen = slice(part, None, parts)
            have, goal = ends[part][:, chosen].copy()
            orbits = self._orbits(have, goal, chosen)
            return insertion_beam.in_turn(
                orbits, words[part], shares[chosen], price, seed, self.search.budget
            )

        results = parallel_map(solve, range(parts), self.search.budget)
        self.search.work.spend(sum(CALL_WORK + work for _, work in results))
        done = [word for word, _ in results if word is not None]
        return self.axes.tidy(np.concatenate(done)) if len(done) == parts else None

    def by_beam(
        self, skeletons: Sequence[Word], spare: int, width: int, allowance: Allowance, price: float
    ) -> Word | None:
        """Solves all orbits together. The beam begins that wide, and then fits the allowance."""
        budget, left = self.search.budget, allowance.left
        beams = 2 if left >= PAIRED_WORK and width >= PAIRED_WIDTH else 1
        hurry = budget.share(allowance.seconds_left)

        def run(seed: int) -> tuple[Word | None, float]:
            narrow, work = width // beams, left / beams
            return insertion_beam.insert(
                self._whole, skeletons, spare, narrow, price, seed, work, hurry, budget
            )

        results = parallel_map(run, [self.seed() for _ in range(beams)], budget)
        self.search.work.spend(sum(CALL_WORK + work for _, work in results))
        return min((path for path, _ in results if path is not None), key=len, default=None)

    def stops(self, skeleton: Word, width: int, price: float) -> list[list[Stop]]:
        """For each orbit, words to play after `skeleton` that solve more and more of it."""
        pieces, budget, seed = self.pieces, self.search.budget, self.seed()
        left = self._orbits(pieces.after(skeleton), pieces.goal)
        least = np.where(pieces.odd(skeleton), 2 * pieces.stickers, 0).tolist()
        results = parallel_map(
            lambda i: insertion_beam.stages(left, i, least[i], width, price, seed + i, budget),
            range(self.count),
            budget,
        )
        self.search.work.spend(sum(CALL_WORK + work for _, work in results))
        return [[Stop(*stop) for stop in stops] for stops, _ in results]

    def reinserter(self, path: Word, parameters: NamedTuple, price: float) -> Reinserter:
        wrong, unused = np.zeros(self.count, np.int64), 0
        if self.search.problem.wildcards:
            wrong = self.pieces.survey(path).wrong
            unused = max(0, self.spare(path) - int(wrong.sum()))
        return Reinserter(
            self._whole, path, wrong, unused, parameters, price, self.seed(), self.search.budget
        )


def word_table(search: Search, layout: Layout, orbit: Orbit) -> WordTable:
    def build(budget: Budget) -> WordTable:
        puzzle, cells = search.problem.puzzle, orbit.cells[:, 0]
        places = np.zeros(puzzle.cells, np.int64)
        places[cells] = np.arange(len(cells))
        action = places[puzzle.generators[np.ix_(orbit.layers, cells)]]
        layers = Layers(action, layout.axes[orbit.layers], layout.orders[orbit.layers])
        kind, disk = orbit.kind, search.tables.disk
        return WordTable.of(kind.name, layers, kind.seeds, kind.cycles, disk, budget)

    key = Key(WordTable, orbit.kind.name)
    try:
        return search.tables.get(key, build, search.budget)
    except OutOfTime:
        if not search.budget.cancelled:
            search.tables.finish_later(key, build, threads=1)
        raise
