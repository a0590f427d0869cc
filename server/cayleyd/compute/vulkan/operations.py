"""A Vulkan device behind the interface of all devices."""

import threading

from cayleyd.arrays import Indices, Keys, State, Word
from cayleyd.compute.interface import Batch, Compute, Distances, Metric, Nearest, Space
from cayleyd.compute.vulkan import expansion
from cayleyd.compute.vulkan.batch import DeviceBatch, Layout, Part
from cayleyd.compute.vulkan.buffers import DeviceBuffer
from cayleyd.compute.vulkan.device import Device
from cayleyd.compute.vulkan.measuring import Survey
from cayleyd.native.budget import Budget
from cayleyd.puzzles.puzzle import Puzzle

WARM_TABLES = 16
WARM_BYTES = 16 << 20
"""The tables of moves that stay on the device between requests. The latest two always do."""


class Vulkan(Compute):
    name = "vulkan"

    def __init__(self, device: Device) -> None:
        self.device = device
        self._tables: dict[tuple[str, bool], DeviceBuffer] = {}  # coldest first
        self._lock = threading.Lock()

    def upload(self, space: Space, keys: Keys, budget: Budget) -> Batch:
        step = max(1, self.device.limits.binding_bytes // Layout.of(space).key_bytes)
        pieces = (keys[first : first + step] for first in range(0, len(keys), step))
        parts = [Part(self.device.upload(piece, budget), len(piece)) for piece in pieces]
        return DeviceBatch(space, parts, self.device, budget.memory)

    def children(self, batch: Batch, budget: Budget) -> Batch:
        space, device = batch.space, self.device
        layout, table = Layout.of(space), self._table(space.puzzle, space.backward, budget)
        parts: list[Part] = []
        for parents in _own(batch).parts:
            parts += expansion.children(device, layout, table, space.puzzle.moves, parents, budget)
        return DeviceBatch(space, parts, device, budget.memory)

    def cycles(
        self, space: Space, origin: State, words: Word, counts: Indices, budget: Budget
    ) -> Batch:
        device, layout = self.device, Layout.of(space)
        inverses = self._table(space.puzzle, not space.backward, budget)
        parts = [
            expansion.cycles(device, layout, inverses, origin, words[some], counts[some], budget)
            for some in expansion.cycles_that_fit(device, layout, words.shape[1], counts)
        ]
        return DeviceBatch(space, parts, device, budget.memory)

    def matrix(self, metric: Metric, queries: State, batch: Batch, budget: Budget) -> Distances:
        return Survey(metric, _own(batch), budget).matrix(queries)

    def paired(self, metric: Metric, queries: State, batch: Batch, budget: Budget) -> Distances:
        return Survey(metric, _own(batch), budget).paired(queries)

    def nearest(
        self, metric: Metric, queries: State, batch: Batch, count: int, budget: Budget
    ) -> Nearest:
        return Nearest.decode(Survey(metric, _own(batch), budget).nearest(queries, count))

    def _table(self, puzzle: Puzzle, backward: bool, budget: Budget) -> DeviceBuffer:
        key = puzzle.digest, backward
        with self._lock:
            table = self._tables.pop(key, None)
            if table is None:
                table = self.device.upload(
                    puzzle.backward if backward else puzzle.generators, budget
                )
            self._tables[key] = table
            while len(self._tables) > 2 and (
                len(self._tables) > WARM_TABLES
                or sum(kept.size for kept in self._tables.values()) > WARM_BYTES
            ):
                del self._tables[next(iter(self._tables))]
            return table


def _own(batch: Batch) -> DeviceBatch:
    if not isinstance(batch, DeviceBatch):
        raise TypeError("the batch lies on another device")
    return batch
