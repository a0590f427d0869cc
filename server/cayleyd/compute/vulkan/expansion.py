"""Jobs that make states: the children of a batch, and the cycles of words, with their sizes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, State, Word
from cayleyd.compute.vulkan.batch import Layout
from cayleyd.compute.vulkan.buffers import DeviceBuffer
from cayleyd.compute.vulkan.commands import NONE, Job, fill
from cayleyd.compute.vulkan.device import Device
from cayleyd.compute.vulkan.store import Part, Stretch
from cayleyd.native.budget import Budget

CHILDREN_BYTES, CYCLES_BYTES = 64 << 20, 256 << 20
"""The states that are made at once. More would save a few submissions, and cost memory."""
FIRST_REACH = 4096
LAPS_A_THREAD = 16


def children(
    device: Device,
    layout: Layout,
    table: DeviceBuffer,
    moves: int,
    parents: Stretch,
    budget: Budget,
) -> Iterator[Part]:
    total = parents.size * moves
    step = max(1, min(device.limits.binding_bytes, CHILDREN_BYTES) // layout.key_bytes)
    for first in range(0, total, step):
        size, (parent, move) = min(step, total - first), divmod(first, moves)
        keys = device.buffer(size * layout.key_bytes)
        buffers = table, parents.buffer, keys
        constants = *layout, moves, parents.first + parent, move
        job = Job("children", buffers, constants, size * layout.words, layout.cells_a_word)
        device.run([job], budget)
        yield Part(keys, size)


@dataclass(frozen=True)
class Tracer:
    """The cycles that repeated words trace from one state. It sizes them up to `limit`."""

    device: Device
    layout: Layout
    inverses: DeviceBuffer
    origin: State
    budget: Budget
    limit: int = 0

    def states(self, words: Word, counts: Indices) -> list[Part]:
        return [self._expand(self._plan(words[s], counts[s])) for s in self._fit(words, counts)]

    def moves(self, words: Word) -> Indices:
        """Follows all cycles for a while, and then those that are still open for longer."""
        moves, reach = np.zeros(len(words), np.int64), 0
        while reach < self.limit and len(waiting := np.flatnonzero(moves == reach)):
            reach = min(self.limit, max(FIRST_REACH, 8 * reach))
            counts = np.full(len(waiting), reach)
            for some in self._fit(words[waiting], counts):
                moves[waiting[some]] = self._homing(self._plan(words[waiting[some]], counts[some]))
        return moves

    def sizes(self, words: Word) -> tuple[Indices, Indices]:
        moves = self.moves(words)
        unique = [self._variety(self._plan(words[s], moves[s])) for s in self._fit(words, moves)]
        return moves, np.concatenate(unique).astype(np.int64)

    def _fit(self, words: Word, counts: Indices) -> Iterator[slice]:
        """Runs of cycles whose plan, tables and keys each fit a binding, or else one alone."""
        span, layout = words.shape[1], self.layout
        permutations = np.maximum(span + 4, -(-counts // span))
        sizes = np.maximum(4 * (layout.cells + 1) * permutations, layout.key_bytes * counts)
        room = min(self.device.limits.binding_bytes, CYCLES_BYTES)
        bounds, first = np.concatenate([[0], sizes.cumsum()]), 0
        while first < len(counts):
            end = int(bounds.searchsorted(bounds[first] + room, "right")) - 1
            yield slice(first, first := max(end, first + 1))

    def _plan(self, words: Word, counts: Indices) -> "_Plan":
        """The first two passes of plan.glsl."""
        device, cells, (count, span) = self.device, self.layout.cells, words.shape
        lap_counts = -(-counts // span)
        entries = self.origin, words.ravel(), [0], lap_counts.cumsum(), [0], counts.cumsum()
        plan = device.upload(np.hstack(entries).astype(np.uint32), self.budget)
        prefixes = device.buffer(4 * cells * count * (span + 1))
        buffers = device.buffer(4 * cells * int(lap_counts.sum())), plan, prefixes

        shape, longest = (cells, count, span), int(lap_counts.max())
        jobs = [Job("prefixes", (self.inverses, plan, prefixes), shape, count * cells, span)]
        step = min(longest, device.limits.trips)
        jobs += [
            Job("laps", buffers, (*shape, first, first + step), count * cells, step)
            for first in range(0, longest, step)
        ]
        device.run(jobs, self.budget)
        return _Plan(buffers, shape, count, int(counts.sum()))

    def _expand(self, plan: "_Plan") -> Part:
        layout, keys = self.layout, self.device.buffer(plan.states * self.layout.key_bytes)
        constants = *plan.shape, layout.width, layout.words
        trips = layout.cells_a_word + plan.cycles.bit_length()
        job = Job("cycles", (*plan.buffers, keys), constants, plan.states * layout.words, trips)
        self.device.run([job], self.budget)
        return Part(keys, plan.states)

    def _homing(self, plan: "_Plan") -> NDArray[np.uint32]:
        device, (cells, cycles, span) = self.device, plan.shape
        moves, reach = device.buffer(4 * cycles), plan.states // cycles
        laps = max(1, min(LAPS_A_THREAD, device.limits.trips // cells))
        threads = cycles * span * -(-reach // (span * laps))
        job = Job("homing", (*plan.buffers, moves), (*plan.shape, laps), threads, 2 * laps)
        device.run([fill(moves, reach), job], self.budget)
        return device.read(moves, cycles, self.budget)

    def _variety(self, plan: "_Plan") -> NDArray[np.uint32]:
        device, words = self.device, self.layout.words
        slots, counts = device.buffer(8 * plan.states), device.buffer(4 * plan.cycles)
        buffers = slots, *plan.buffers[1:], self._expand(plan).buffer, counts
        trips = 2 * words + plan.cycles.bit_length()
        job = Job("variety", buffers, (*plan.shape, words), plan.states, trips)
        device.run([fill(slots, NONE), fill(counts, 0), job], self.budget)
        return device.read(counts, plan.cycles, self.budget)


class _Plan(NamedTuple):
    buffers: tuple[DeviceBuffer, ...]
    """The laps, the plan itself and the prefixes."""
    shape: tuple[int, int, int]
    """Cells, cycles and the moves of a word."""
    cycles: int
    states: int
