"""The processor as a device."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Keys, State, Word
from cayleyd.compute.beams import Beam, TableLayout, Widths
from cayleyd.compute.interface import (
    Batch,
    Compute,
    Distances,
    Metric,
    Nearest,
    Placements,
    Sizer,
    Space,
    StateSet,
)
from cayleyd.compute.lessons import CpuLearner, Learner, Lessons
from cayleyd.native import beam, metrics, patterns
from cayleyd.native.bloom import BloomFilter
from cayleyd.native.budget import Budget
from cayleyd.native.cycles import Cycles, cycle_states
from cayleyd.native.layers import Layers
from cayleyd.native.store import Store

_SLICE = 1 << 20  # key words written between looks at the clock
_COPIED_WORDS = 1 << 16  # of keys, at a time, from a store to its new Bloom filter


@dataclass(frozen=True)
class _HostBatch:
    space: Space
    keys: Keys

    def __len__(self) -> int:
        return len(self.keys)

    def take(self, rows: Indices, budget: Budget) -> Keys:
        return self.keys[rows]

    def select(self, rows: Indices, budget: Budget) -> Batch:
        return _HostBatch(self.space, self.keys[rows])

    def rows_of(self, key: Keys, budget: Budget) -> Indices:
        rows = np.flatnonzero(self.keys[:, 0] == key[0, 0])
        for word in range(1, key.shape[1]):
            rows = rows[self.keys[rows, word] == key[0, word]]
        return rows


class _HostStateSet:
    """A Bloom filter in front of the store spares most look-ups their cache miss."""

    def __init__(self, words: int, budget: Budget) -> None:
        self._store, self._bloom = Store(words, budget.memory), BloomFilter(0, budget.memory)
        self._rows: list[Indices] = []  # those that each addition stored
        self._firsts: list[int] = []  # and the number that the first of them got
        self._lease = budget.memory.lease()

    def __len__(self) -> int:
        return len(self._store)

    def add(self, batch: Batch, budget: Budget) -> None:
        store, keys = self._store, batch.keys
        self._firsts.append(len(store))
        self._rows.append(store.add(keys, budget).copy())
        self._lease.resize(self._lease.size + self._rows[-1].nbytes)
        if len(store) <= self._bloom.capacity:
            self._bloom.add(keys, budget)
            return
        self._bloom = BloomFilter(4 * len(store), budget.memory)
        step = max(1, _COPIED_WORDS // keys.shape[1])
        for first in range(0, len(store), step):
            self._bloom.add(store.take(np.arange(first, min(first + step, len(store)))), budget)

    def among(self, batch: Batch, budget: Budget) -> Keys:
        keys = batch.keys
        likely = keys[self._bloom.passed(keys, budget)] if len(self) else keys[:0]
        return likely[self._store.find(likely, budget) >= 0]

    def origin(self, key: Keys, budget: Budget) -> tuple[int, int] | None:
        if (number := int(self._store.find(key, budget)[0])) < 0:
            return None
        addition = bisect_right(self._firsts, number) - 1
        return addition, int(self._rows[addition][number - self._firsts[addition]])


def _sift(keys: Keys, among: Keys, budget: Budget) -> Keys:
    bloom = BloomFilter(len(among), budget.memory)
    bloom.add(among, budget)
    return keys[bloom.passed(keys, budget)]


class Cpu(Compute):
    name = "cpu"

    def beam(
        self,
        layout: TableLayout,
        start: NDArray[np.uint8],
        widths: Widths,
        seed: int,
        budget: Budget,
    ) -> Beam:
        return beam.Beam(layout.guide, start, widths.first, seed, budget)

    def learner(self, lessons: Lessons, budget: Budget) -> Learner:
        return CpuLearner(lessons)

    def growth(self, space: Space, origins: State, budget: Budget) -> Iterator[int]:
        back = space.puzzle.compiled(space.labels, not space.backward)
        layers = Layers(space.moves, back, space.moves.pack(origins), budget)
        while True:
            layers.grow(budget)
            if layers.exhausted:
                return
            yield layers.sizes[-1]

    def measure(self, distances: NDArray[np.uint8], graph: Placements, budget: Budget) -> None:
        patterns.measure(distances, *graph, budget)

    def state_set(self, space: Space, budget: Budget) -> StateSet:
        return _HostStateSet(space.moves.words, budget)

    def common(self, ours: Batch, theirs: Batch, budget: Budget) -> Keys:
        """Sieves each by the other first, so that only the few that pass enter a store."""
        likely = _sift(theirs.keys, ours.keys, budget)
        store = Store(likely.shape[1], budget.memory)
        store.add(_sift(ours.keys, likely, budget), budget)
        return likely[store.find(likely, budget) >= 0]

    def sizer(self, space: Space, origin: State, limit: int, budget: Budget) -> Sizer:
        return Cycles(space.moves, origin, limit, budget)

    def upload(self, space: Space, keys: Keys, budget: Budget) -> Batch:
        return _HostBatch(space, keys)

    def children(self, batch: Batch, budget: Budget) -> Batch:
        moves, keys = batch.space.moves, batch.keys
        children = batch.space.blank(len(keys) * moves.count, budget.memory)
        step = max(1, _SLICE // (moves.count * moves.words))
        for first in range(0, len(keys), step):
            budget.check()
            rows = slice(first * moves.count, (first + step) * moves.count)
            children[rows] = moves.children(keys[first : first + step])
        return _HostBatch(batch.space, children)

    def cycles(
        self, space: Space, origin: State, words: Word, counts: Indices, budget: Budget
    ) -> Batch:
        return _HostBatch(space, cycle_states(space.moves, origin, words, counts, budget))

    def matrix(self, metric: Metric, queries: State, batch: Batch, budget: Budget) -> Distances:
        return metrics.matrix(batch.space.moves, metric, queries, batch.keys, budget)

    def paired(self, metric: Metric, queries: State, batch: Batch, budget: Budget) -> Distances:
        return metrics.paired(batch.space.moves, metric, queries, batch.keys, budget)

    def nearest(
        self, metric: Metric, queries: State, batch: Batch, count: int, budget: Budget
    ) -> Nearest:
        moves = batch.space.moves
        return Nearest.decode(metrics.nearest(moves, metric, queries, batch.keys, count, budget))
