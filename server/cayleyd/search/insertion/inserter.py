"""One problem with its word tables, ready for the kernels."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Word
from cayleyd.errors import OutOfTime
from cayleyd.native import insertion_beam as mender
from cayleyd.native.axes import Axes
from cayleyd.native.budget import Budget
from cayleyd.native.orbits import Orbits
from cayleyd.schedule.task import Search
from cayleyd.search.insertion.knapsack import Stop
from cayleyd.search.insertion.pieces import Pieces
from cayleyd.search.insertion.plan import Layout, Orbit
from cayleyd.tables.cache import Key
from cayleyd.tables.three_cycles import Layers, WordTable

CALL_WORK = 50e-6
NOTHING: Word = np.empty(0, np.int32)


class Inserter:
    def __init__(self, search: Search, layout: Layout) -> None:
        search = replace(search, problem=layout.guide or search.problem)
        puzzle, orbits = search.problem.puzzle, layout.orbits
        self.search = search
        self.count = len(orbits)
        self.pieces = Pieces(search.problem, layout)
        self._largest = int(self.pieces.sizes.max(initial=0))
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

    def _orbits(self, have: NDArray[np.uint8], goal: NDArray[np.uint8]) -> Orbits:
        triples, stickers = [table.triples for table in self._tables], self.pieces.stickers
        return Orbits(self.axes, triples, self._local, self._spelled, stickers, have, goal)

    def parts(self, parts: Sequence[Word]) -> Iterator["Inserter"]:
        """For each part of a word, a workshop whose `mend` takes that part for the whole path."""
        for ends in self.pieces.around(parts):
            inserter = copy(self)
            inserter._whole = self._orbits(*ends)
            yield inserter

    def ranked(self, skeletons: Sequence[Word], price: float) -> list[Word]:
        """The skeletons made tidy, by the length that each is likely to come to."""
        tidied = [self.axes.tidy(skeleton) for skeleton in skeletons]
        return sorted(tidied, key=lambda word: len(word) + price * self.pieces.needs(word).sum())

    def seed(self) -> int:
        return int(self.search.random.integers(2**63))

    def spare(self, skeleton: Word) -> int:
        """The wildcards that are left for the orbits after `skeleton`."""
        return self.search.problem.wildcards - self.pieces.outside(skeleton)

    def mend(
        self, paths: Sequence[Word], chosen: Sequence[int], allowance: int, width: int, price: float
    ) -> list[Word]:
        budget, before = self.search.budget, len(paths[0])
        done = mender.mend(self._whole, paths, chosen, allowance, width, price, self.seed(), budget)
        after = len(done[0]) if done else before
        scans = (1 + max(0, after - before) / price) * len(chosen) * width
        self.search.work.spend(CALL_WORK + scans * self.scan_work((before + after) / 2))
        return done

    def scan_work(self, length: float) -> float:
        """Of weighing every insertion for one orbit in a path."""
        return 15e-6 + 0.1e-6 * length + 3e-9 * self._largest**2

    def stops(self, skeleton: Word, width: int, price: float) -> list[list[Stop]]:
        """For each orbit, words to play after `skeleton` that solve more and more of it."""
        pieces, budget = self.pieces, self.search.budget
        left = self._orbits(pieces.after(skeleton), pieces.goal)
        survey = pieces.survey(skeleton)
        least = np.where(survey.odd, 2 * pieces.stickers, 0).tolist()
        return [
            [
                Stop(*stop)
                for stop in mender.stages(left, i, least[i], width, price, self.seed(), budget)
            ]
            for i in range(self.count)
        ]

    def loosen(self, path: Word, orbit: int, cuts: int) -> Word:
        return mender.loosen(self._whole, path, orbit, cuts, self.seed())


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
