"""Inserts 3-cycles into orbits that are too large for word tables."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from cayleyd.arrays import Word
from cayleyd.native import routing
from cayleyd.native.budget import Budget
from cayleyd.schedule.pool import parallel_map
from cayleyd.schedule.task import Search
from cayleyd.schedule.work import Allowance
from cayleyd.search.insertion.finisher import Finisher
from cayleyd.search.insertion.plan import Layout, Orbit
from cayleyd.tables.cache import Key
from cayleyd.tables.routes import RouteTable

FEWEST_DRAWS, MOST_DRAWS = 2, 1024
RUNS = 2
"""Side by side. Twice the draws in one run save little more than the better of two."""


class Router(Finisher):
    def __init__(self, search: Search, layout: Layout) -> None:
        super().__init__(search, layout)
        self._tables = [self._table(layout, orbit) for orbit in layout.orbits]
        self.mean_length = float(np.mean([table.mean_length for table in self._tables]))

    def _table(self, layout: Layout, orbit: Orbit) -> RouteTable:
        def build(budget: Budget) -> RouteTable:
            layers = layout.layers(self.search.problem.puzzle, orbit)
            return RouteTable(layers, orbit.kind.seeds, orbit.kind.twists, budget)

        return self.search.tables.get(Key(RouteTable, orbit.kind.name), build, self.search.budget)

    def paths(
        self, skeletons: Sequence[Word], allowance: Allowance, price: float
    ) -> Iterator[Word]:
        path, work = self._run(skeletons[0], FEWEST_DRAWS, self.seed())
        self.search.work.spend(work)
        if path is None:
            return
        yield path
        draws = min(int(FEWEST_DRAWS * allowance.left / RUNS / max(work, 1e-4)), MOST_DRAWS)
        if draws > FEWEST_DRAWS:
            run, seeds = partial(self._run, skeletons[0], draws), [self.seed() for _ in range(RUNS)]
            for path, work in parallel_map(run, seeds, self.search.budget):
                self.search.work.spend(work)
                if path is not None:
                    yield path

    def _run(self, path: Word, draws: int, seed: int) -> tuple[Word | None, float]:
        """Solves one orbit after another, each but for its share of the wildcards."""
        pieces, spare, spent = self.pieces, self.spare(path), 0.0
        odd = 2 * pieces.odd(path) * pieces.stickers
        for number, table in enumerate(self._tables):
            size, stickers = pieces.sizes[number], pieces.stickers[number]
            have, want = next(pieces.around([path[:0], path]))[:, number, :size]
            share = odd[number] + (spare - odd[number:].sum()) // (self.count - number)
            moves, twists = (self._local[number], self._spelled[number]), pieces.twists[number]
            router = routing.Router(table.routes, self.axes, *moves, have, twists, seed + number)
            path, wrong, work = router.solve(
                path, want, share // stickers, draws, self.search.budget
            )
            spare, spent = spare - wrong * stickers, spent + work
        return path if spare >= 0 else None, spent
