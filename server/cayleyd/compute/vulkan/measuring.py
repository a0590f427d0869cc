"""Jobs that measure distances from queries to a batch, and that select the closest."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cayleyd.arrays import State
from cayleyd.compute.interface import Codes, Distances, Metric
from cayleyd.compute.vulkan.adapters import GROUP
from cayleyd.compute.vulkan.batch import DeviceBatch, Layout
from cayleyd.compute.vulkan.buffers import DeviceBuffer
from cayleyd.compute.vulkan.commands import Job
from cayleyd.errors import PastLimit
from cayleyd.native.budget import Budget

TILE_BYTES = 1 << 24
"""The distances on the device at once. More would save a few submissions, and cost memory."""
LONGEST_CHUNK, MOST_KEPT = 256, 32
"""For up to that many closest, a thread sifts a chunk of keys. Longer chunks leave less to merge,
but fewer threads."""

SHORT_CELLS, SHORT_LABELS, SHORT_CHUNK, MANY_QUERIES = 96, 126, 2048, 32
"""Within these, closest_short.comp serves."""

_NEIGHBOURS = 3  # as metrics.glsl numbers it


class Stripe(NamedTuple):
    """Neighbouring keys of a batch."""

    buffer: DeviceBuffer
    first_key: int
    """In `buffer`."""
    columns: slice
    """In the batch."""
    size: int


class Survey:
    """Measures one batch in one metric."""

    def __init__(self, metric: Metric, batch: DeviceBatch, budget: Budget) -> None:
        self._batch, self._device, self._budget = batch, batch.device, budget
        self._layout = layout = Layout.of(batch.space)
        limits, breakpoints = self._device.limits, metric.name == "breakpoints"
        self._inverted = breakpoints and metric.permutations
        self._constants = _NEIGHBOURS if self._inverted else metric.code, metric.pairs(layout.cells)
        self._trips_a_cell = layout.cells if breakpoints and not metric.permutations else 1
        if self._trips_a_cell > limits.trips:
            raise PastLimit(
                f"breakpoints with repeated labels on {layout.cells:,} cells are past the Vulkan"
                f" device's limit of {limits.trips:,}: use the cpu device"
            )
        self._entries = min(TILE_BYTES, limits.binding_bytes) // 8
        self._queries = max(1, 8 * self._entries // layout.key_bytes)

    def paired(self, queries: State) -> Distances:
        distances = np.empty(len(queries), np.uint32)
        for stripe in self._stripes(self._queries):
            found = self._device.buffer(4 * stripe.size)
            aimed = self._aim(queries[stripe.columns])
            self._device.run(self._measure(aimed, None, stripe, found, False), self._budget)
            self._device.download(found, distances[stripe.columns], self._budget)
        return distances

    def matrix(self, queries: State) -> Distances:
        distances = np.empty((len(queries), len(self._batch)), np.uint32)
        for rows, aimed in self._bands(queries, len(self._batch)):
            for stripe in self._stripes(self._entries):
                tile = np.empty((rows.stop - rows.start, stripe.size), np.uint32)
                found = self._device.buffer(tile.nbytes)
                self._device.run(
                    self._measure(aimed, len(tile), stripe, found, False), self._budget
                )
                self._device.download(found, tile, self._budget)
                distances[rows, stripe.columns] = tile
        return distances

    def nearest(self, queries: State, count: int) -> Codes:
        """Only each stripe's closest cross to the host."""
        codes = np.empty((len(queries), min(count, len(self._batch))), np.uint64)
        fits = self._layout.cells <= SHORT_CELLS and self._batch.space.labels <= SHORT_LABELS
        short = fits and self._trips_a_cell == 1 and len(queries) >= MANY_QUERIES
        short = short and self._sifting(count, short)[0] > 1
        chunk, kept = self._sifting(count, short)
        width = _entries(len(self._batch), chunk, kept)
        for rows, aimed in self._bands(queries, width, plain=short):
            heads = [
                self._closest(aimed, rows.stop - rows.start, stripe, count, short)
                for stripe in self._stripes(self._entries // kept * chunk)
            ]
            codes[rows] = np.sort(np.hstack(heads))[:, :count]
        return codes

    def _sifting(self, count: int, short: bool) -> tuple[int, int]:
        """How many keys one thread measures, and how many of them it keeps."""
        cells = self._layout.cells
        a_key = count + (cells // 4 + 2 if short else cells * (self._trips_a_cell + 1))
        chunk = min(SHORT_CHUNK if short else LONGEST_CHUNK, self._device.limits.trips // a_key)
        return (chunk, count) if count <= min(MOST_KEPT, chunk // 2) else (1, 1)

    def _closest(
        self, aimed: DeviceBuffer, rows: int, stripe: Stripe, count: int, short: bool
    ) -> Codes:
        chunk, run = self._sifting(count, short)
        size = _entries(stripe.size, chunk, run)
        entries, spare = (self._device.buffer(8 * rows * size) for _ in "ab")
        if chunk == 1:
            jobs = list(self._measure(aimed, rows, stripe, entries, True))
        elif short:
            (cells, *packing), (metric, pairs) = self._layout, self._constants
            sizes = *packing, pairs, stripe.first_key, stripe.size, rows, chunk, run, size
            buffers, threads = (
                (aimed, stripe.buffer, entries),
                (rows + -rows % GROUP) * -(-stripe.size // chunk),
            )
            jobs = [
                Job(
                    "closest_short",
                    buffers,
                    sizes,
                    threads,
                    chunk * cells // 4 + 1,
                    (cells, metric),
                )
            ]
        else:
            shape = *self._layout, *self._constants, stripe.first_key, stripe.size
            buffers, threads = (aimed, stripe.buffer, entries), rows * -(-stripe.size // chunk)
            trips = chunk * self._layout.cells * self._trips_a_cell
            jobs = [Job("closest", buffers, (*shape, rows, chunk, run, size), threads, trips)]
        while size > run:
            kept = min(2 * run, count)
            whole, rest = divmod(size, 2 * run)
            merged = whole * kept + min(rest, kept)
            constants = size, run, merged, kept
            jobs.append(
                Job("merge", (entries, spare), constants, rows * size, run.bit_length() + 1)
            )
            entries, spare, size, run = spare, entries, merged, kept
        self._device.run(jobs, self._budget)
        codes = np.empty((rows, size), np.uint64)
        self._device.download(entries, codes, self._budget)
        return codes + np.uint64(stripe.columns.start)

    def _measure(
        self,
        aimed: DeviceBuffer,
        rows: int | None,
        stripe: Stripe,
        found: DeviceBuffer,
        coded: bool,
    ) -> Iterator[Job]:
        """With no `rows`, each query is paired with one key."""
        cells, buffers = self._layout.cells, (aimed, stripe.buffer, found)
        shape = *self._layout, *self._constants, stripe.first_key, stripe.size if rows else 0, coded
        step = min(cells, self._device.limits.trips // self._trips_a_cell)
        for first in range(0, cells, step):
            constants = *shape, first, min(first + step, cells)
            threads = (rows or 1) * stripe.size
            yield Job("distances", buffers, constants, threads, step * self._trips_a_cell)

    def _aim(self, queries: State, plain: bool = False) -> DeviceBuffer:
        if self._inverted and not plain:
            queries = queries.argsort(kind="stable").astype(np.uint16)
        return self._device.upload(self._batch.space.moves.pack(queries), self._budget)

    def _bands(
        self, queries: State, width: int, plain: bool = False
    ) -> Iterator[tuple[slice, DeviceBuffer]]:
        """Runs of queries that fill a tile, at `width` entries each."""
        if not len(self._batch):
            return
        step = max(1, min(self._queries, self._entries // width))
        for first in range(0, len(queries), step):
            rows = slice(first, min(first + step, len(queries)))
            yield rows, self._aim(queries[rows], plain)

    def _stripes(self, most: int) -> Iterator[Stripe]:
        column = 0
        for part in self._batch.parts:
            for first in range(0, part.size, most):
                size = min(most, part.size - first)
                yield Stripe(part.buffer, first, slice(column, column + size), size)
                column += size


def _entries(keys: int, chunk: int, kept: int) -> int:
    return keys // chunk * kept + min(keys % chunk, kept)
