"""Inserts 3-cycles from word tables until a path is solved, and takes some out to insert anew."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Word
from cayleyd.native import insertion_beam
from cayleyd.native.axes import Axes
from cayleyd.native.orbits import Orbits
from cayleyd.native.reinsertion import Reinserter
from cayleyd.schedule.pool import parallel_map
from cayleyd.schedule.task import Search
from cayleyd.schedule.work import Allowance
from cayleyd.search.insertion import knapsack
from cayleyd.search.insertion.finisher import Finisher
from cayleyd.search.insertion.knapsack import Stop
from cayleyd.search.insertion.plan import Layout
from cayleyd.search.insertion.word_tables import word_tables

CALL_WORK = 25e-6
"""Of a call of the kernels, beside what they count."""
PAIRED_WORK, PAIRED_WIDTH = 0.3, 64
"""From these on, two beams of half the width do as well as one, and keep more threads busy."""
NOTHING: Word = np.empty(0, np.int32)
NARROWEST, WIDEST = 3, 10_000
"""Of the beam. The work of a narrower one saves more in reinsertion."""
QUICK_WORK = 0.2
"""About the most that a quick path should take."""
AMPLE = 16
"""Where there is a path already, a beam that is likely to be this wide needs no quick one."""
MOST_PARTS = 100
FEWEST_ATTEMPTS, MOST_ATTEMPTS = 32, 128
"""Of reinsertion, side by side. More keep more threads busy, and see less of what the others do."""
REPORTS, LONGEST_SILENCE = 12, 1.0
"""Reinsertion reports its path about so often, and at least after so much work."""


class ReinsertionParameters(NamedTuple):
    """More of each escapes deeper local minima, in fewer attempts."""

    orbits: int = 2
    removals: int = 6
    """The most orbits of an attempt, and the most 3-cycles that are taken out of each."""
    width: int = 6
    """Of the beam that puts them back."""


PARAMETERS = ReinsertionParameters()


class Inserter(Finisher):
    def __init__(self, search: Search, layout: Layout) -> None:
        super().__init__(search, layout)
        self._guided, self._tables = layout.guide is not None, word_tables(self.search, layout)
        self.mean_length = float(np.mean([it.mean_length for it in self._tables] or [0]))
        self._plain_axes = Axes(layout.axes, layout.orders, self.search.problem.puzzle.inverses)
        self._whole = self._orbits(self.axes, self.pieces.after(NOTHING), self.pieces.goal)

    def _orbits(
        self,
        axes: Axes,
        have: NDArray[np.uint8],
        goal: NDArray[np.uint8],
        chosen: slice = slice(None),
    ) -> Orbits:
        tables = [table.three_cycles for table in self._tables[chosen]]
        local, spelled = self._local[chosen].copy(), self._spelled[chosen].copy()
        stickers, twists = self.pieces.stickers[chosen].copy(), self.pieces.twists[chosen].copy()
        return Orbits(axes, tables, local, spelled, stickers, twists, have, goal)

    def least_work(self, length: float, price: float) -> float:
        pieces = int(self.pieces.sizes.max(initial=0))
        return length / price * (10e-6 + 15e-9 * length + 3e-9 * pieces**2)

    def paths(
        self, skeletons: Sequence[Word], allowance: Allowance, price: float
    ) -> Iterator[Word]:
        skeleton, work = skeletons[0], self.search.work
        steps, spare = int(self.pieces.needs(skeleton).sum()), self.spare(skeleton)
        greedy = self.least_work(1 + len(skeleton) + price * steps, price)
        parts = min(math.ceil(greedy / max(allowance.left, QUICK_WORK)), MOST_PARTS, self.count)
        path = None
        ample = self.search.incumbent.length and allowance.left > AMPLE * greedy * self.count
        if not ample and (shares := self._shares(skeleton, spare, price)) is not None:
            before = work.spent
            path = self.greedily(skeleton, shares, max(1, parts), price)
            greedy = work.spent - before
        if path is not None:
            yield path
        width = int(np.clip(allowance.left / greedy / max(1, self.count), 1, WIDEST))
        if width >= NARROWEST or path is None:
            alike = [word for word in skeletons[: 4 * width] if self.spare(word) == spare]
            if (path := self._by_beam(alike, spare, width, allowance, price)) is not None:
                yield path

    def _shares(self, skeleton: Word, spare: int, price: float) -> list[int] | None:
        """The wildcards of each orbit, by what they would save if its 3-cycles came at the end."""
        if spare == 0:
            return [0] * self.count
        stops = knapsack.exact(self.stops(skeleton, 1, price), spare, self.search.budget)
        return None if stops is None else [stop.wrong for stop in stops]

    def reinserted(self, path: Word, allowance: Allowance, price: float) -> Iterator[Word]:
        search, reinserter = self.search, None
        if not self.count or (self._guided and not search.problem.solved_by(path)):
            return
        cost, exact = self.axes.cost, not (self._guided or search.problem.wildcards)
        while left := allowance.left:
            search.budget.check()
            reinserter = reinserter or self.reinserter(path, price)
            most = int(np.clip(2 * self.count, FEWEST_ATTEMPTS, MOST_ATTEMPTS))
            attempts = most if search.repeatable else 8 * search.budget.width - 7
            work = min(left, allowance.size / REPORTS, LONGEST_SILENCE)
            search.work.spend(reinserter.run(work, attempts))
            if cost(shorter := reinserter.shortest_word()) < cost(path):
                if exact or search.problem.solved_by(shorter):
                    yield (path := shorter)
                else:  # it does not see every sticker of a piece
                    reinserter = None

    def greedily(self, skeleton: Word, shares: list[int], parts: int, price: float) -> Word | None:
        """Solves one orbit after another, but for its share of the wildcards, if that can be done.

        Each orbit looks at only one of the `parts` of the path, which spares a huge puzzle most
        of its scans. It then goes by the costs in the tables alone.
        """
        words, seed = np.array_split(skeleton, parts), self.seed()
        ends = list(self.pieces.around(words))

        def solve(part: int) -> tuple[Word | None, float]:
            chosen = slice(part, None, parts)
            have, goal = ends[part][:, chosen].copy()
            orbits = self._orbits(self.axes if parts == 1 else self._plain_axes, have, goal, chosen)
            return insertion_beam.in_turn(
                orbits, words[part], shares[chosen], price, seed, self.search.budget
            )

        results = parallel_map(solve, range(parts), self.search.budget)
        self.search.work.spend(sum(CALL_WORK + work for _, work in results))
        done = [word for word, _ in results if word is not None]
        return self.axes.tidy(np.concatenate(done)) if len(done) == parts else None

    def _by_beam(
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
        paths = (path for path, _ in results if path is not None)
        return min(paths, key=self.axes.cost, default=None)

    def stops(self, skeleton: Word, width: int, price: float) -> list[list[Stop]]:
        """For each orbit, words to play after `skeleton` that solve more and more of it."""
        pieces, budget, seed = self.pieces, self.search.budget, self.seed()
        left = self._orbits(self.axes, pieces.after(skeleton), pieces.goal)
        least = np.where(pieces.odd(skeleton), 2 * pieces.stickers, 0).tolist()
        results = parallel_map(
            lambda i: insertion_beam.stages(left, i, least[i], width, price, seed + i, budget),
            range(self.count),
            budget,
        )
        self.search.work.spend(sum(CALL_WORK + work for _, work in results))
        return [[Stop(*stop) for stop in stops] for stops, _ in results]

    def reinserter(self, path: Word, price: float) -> Reinserter:
        wrong, unused = np.zeros(self.count, np.int64), 0
        if self.search.problem.wildcards:
            wrong = self.pieces.survey(path).wrong
            unused = max(0, self.spare(path) - int(wrong.sum()))
        return Reinserter(
            self._whole, path, wrong, unused, PARAMETERS, price, self.seed(), self.search.budget
        )
