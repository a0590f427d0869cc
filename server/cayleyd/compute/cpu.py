"""The processor as a device."""

from dataclasses import dataclass

from cayleyd.arrays import Indices, Keys, State, Word
from cayleyd.compute.interface import Batch, Compute, Distances, Metric, Nearest, Space
from cayleyd.native import metrics
from cayleyd.native.budget import Budget
from cayleyd.native.cycles import cycle_states

_SLICE = 1 << 20  # key words written between looks at the clock


@dataclass(frozen=True)
class _HostBatch:
    space: Space
    keys: Keys


class Cpu(Compute):
    name = "cpu"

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
