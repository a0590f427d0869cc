"""A Vulkan device behind the interface of all devices."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Keys, State, Word
from cayleyd.compute.beams import Beam, Stride, TableLayout, Widths
from cayleyd.compute.cpu import Cpu
from cayleyd.compute.interface import (
    Batch,
    Card,
    Compute,
    Distances,
    Metric,
    Nearest,
    Placements,
    Sizer,
    Space,
    StateSet,
)
from cayleyd.compute.lessons import Learner, Lessons
from cayleyd.compute.vulkan import expansion, layers
from cayleyd.compute.vulkan.batch import DeviceBatch, DeviceStateSet, Layout, own
from cayleyd.compute.vulkan.beam import ResidentBeam, advance_together, resident_guide
from cayleyd.compute.vulkan.buffers import DeviceBuffer
from cayleyd.compute.vulkan.device import Device
from cayleyd.compute.vulkan.expansion import Tracer
from cayleyd.compute.vulkan.learning import DeviceLearner
from cayleyd.compute.vulkan.measuring import Survey
from cayleyd.compute.vulkan.residents import Resident
from cayleyd.compute.vulkan.store import Part, Stretch
from cayleyd.descriptions import Description
from cayleyd.errors import DeviceError, OutOfMemory, PastLimit
from cayleyd.native.budget import Budget
from cayleyd.puzzles.puzzle import Puzzle


class Vulkan(Card):
    """Bound to one opening of a device. `reopen` gives its successor, should it be lost."""

    name = "vulkan"
    required = True

    def __init__(self, device: Device, reopen: Callable[[], Compute] | None = None) -> None:
        self.device, self.label, self._reopen = device, device.name, reopen

    @property
    def builder(self) -> Compute:
        """A software driver takes about 25 times as long as the CPU that it runs on."""
        return Cpu() if self.device.adapter.software else self

    def cards(self, seconds: float) -> Sequence[Card]:
        return [self]

    def rate(self, layout: TableLayout, budget: Budget) -> float:
        return resident_guide(self.device, layout.scoring, budget).value.rate

    def advance(self, strides: Sequence[Stride], budget: Budget) -> None:
        advance_together(strides, budget)

    def recover(self) -> tuple[Compute, str]:
        if self._reopen is None:
            raise DeviceError("the Vulkan device was lost")
        try:
            return self._reopen(), "it was reopened"
        except DeviceError as error:
            raise DeviceError(f"the Vulkan device was lost, and did not reopen: {error}") from None

    def beam(
        self,
        layout: TableLayout,
        start: NDArray[np.uint8],
        widths: Widths,
        seed: int,
        budget: Budget,
    ) -> Beam:
        return ResidentBeam(self.device, layout, start, widths, seed, budget)

    def learner(self, lessons: Lessons, budget: Budget) -> Learner:
        return DeviceLearner(self.device, lessons, budget)

    def growth(self, space: Space, origins: State, budget: Budget) -> Iterator[int]:
        first = own(self.upload(space, space.moves.pack(origins), budget))
        return layers.growth(first, self._table(space.puzzle, space.backward, budget), budget)

    def measure(self, distances: NDArray[np.uint8], graph: Placements, budget: Budget) -> None:
        """A table that the device has no room for is built on the host, which needs it anyway."""
        try:
            layers.measure(self.device, distances, graph, budget)
        except (OutOfMemory, PastLimit):
            Cpu().measure(distances, graph, budget)

    def state_set(self, space: Space, budget: Budget) -> StateSet:
        return DeviceStateSet(self.device, space)

    def common(self, ours: Batch, theirs: Batch, budget: Budget) -> Keys:
        seen = DeviceStateSet(self.device, ours.space, len(ours))
        seen.add(ours, budget)
        return seen.among(theirs, budget)

    def sizer(self, space: Space, origin: State, limit: int, budget: Budget) -> Sizer:
        return self._tracer(space, origin, budget, limit)

    def upload(self, space: Space, keys: Keys, budget: Budget) -> Batch:
        step = max(1, self.device.limits.binding_bytes // Layout.of(space).key_bytes)
        pieces = (keys[first : first + step] for first in range(0, len(keys), step))
        parts = [Part(self.device.upload(piece, budget), len(piece)) for piece in pieces]
        return DeviceBatch(space, parts, self.device, budget)

    def children(self, batch: Batch, budget: Budget) -> Batch:
        space, device = batch.space, self.device
        layout, table = Layout.of(space), self._table(space.puzzle, space.backward, budget)
        parts: list[Part] = []
        for buffer, size in own(batch).parts:
            parents = Stretch(buffer, 0, size)
            parts += expansion.children(device, layout, table, space.puzzle.moves, parents, budget)
        return DeviceBatch(space, parts, device, budget)

    def cycles(
        self, space: Space, origin: State, words: Word, counts: Indices, budget: Budget
    ) -> Batch:
        parts = self._tracer(space, origin, budget).states(words, counts)
        return DeviceBatch(space, parts, self.device, budget)

    def matrix(self, metric: Metric, queries: State, batch: Batch, budget: Budget) -> Distances:
        return Survey(metric, own(batch), budget).matrix(queries)

    def paired(self, metric: Metric, queries: State, batch: Batch, budget: Budget) -> Distances:
        return Survey(metric, own(batch), budget).paired(queries)

    def nearest(
        self, metric: Metric, queries: State, batch: Batch, count: int, budget: Budget
    ) -> Nearest:
        return Nearest.decode(Survey(metric, own(batch), budget).nearest(queries, count))

    def _tracer(self, space: Space, origin: State, budget: Budget, limit: int = 0) -> Tracer:
        inverses = self._table(space.puzzle, not space.backward, budget)
        return Tracer(self.device, Layout.of(space), inverses, origin, budget, limit)

    def _table(self, puzzle: Puzzle, backward: bool, budget: Budget) -> DeviceBuffer:
        def upload() -> Resident[DeviceBuffer]:
            table = self.device.upload(puzzle.backward if backward else puzzle.generators, budget)
            description = Description("inverse " * backward + "moves of {}", puzzle.name)
            return Resident(table, description, table.size)

        return self.device.residents.get(("moves", puzzle.digest, backward), upload, budget).value
