"""A guide as it lies on a device: its tables, its views and its phases."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cayleyd.compute.beams import Scoring, View
from cayleyd.compute.vulkan.adapters import GROUP
from cayleyd.compute.vulkan.beam.tokens import RowTokens, zobrist
from cayleyd.compute.vulkan.buffers import DeviceBuffer
from cayleyd.compute.vulkan.commands import NONE, Shader
from cayleyd.compute.vulkan.device import Device
from cayleyd.compute.vulkan.pages import item_bits
from cayleyd.errors import PastLimit
from cayleyd.native.budget import Budget

MOST_LANES, MOST_PARENTS = 64, 128
PLACES_BYTES = 12 << 10
"""Of shared memory, for the tokens of the parents that a workgroup scores."""
LARGEST_TILE, MOVES_A_QUAD = 4096, 6
"""A thread of beam_claim.comp takes a quad for every so many moves, so that about one is chosen."""
SMALLEST_TILE, ENOUGH_TILES = 256, 256
"""A narrow layer has smaller tiles, which do more work in all, but keep more of a card busy."""
MOST_HASH_TRIPS = 13_000
"""With phases it hashes up to four children, and lavapipe ends loops at 65,535 trips in all."""


class Pass(NamedTuple):
    """One dispatch of beam_score.comp."""

    shader: Shader
    buffers: tuple[DeviceBuffer, ...]
    constants: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Tables:
    tokens: RowTokens
    moves: int
    shape: tuple[int, ...]
    """The specialisation constants of beam_rows.glsl."""
    largest_tile: int
    tile_parents: int
    trips: int
    """To score a state, and to keep one."""
    steps: DeviceBuffer
    hashing: tuple[DeviceBuffer, ...]
    passes: list[Pass]

    def tile_size(self, width: int) -> int:
        size = width * self.moves // ENOUGH_TILES // SMALLEST_TILE * SMALLEST_TILE
        return max(SMALLEST_TILE, min(size, self.largest_tile))

    @property
    def nbytes(self) -> int:
        buffers = {*self.hashing, *(buffer for it in self.passes for buffer in it.buffers)}
        return sum(it.size for it in buffers)


def upload(device: Device, scoring: Scoring, budget: Budget) -> Tables:
    tokens, (moves, cells) = RowTokens(scoring), scoring.steps.shape
    count, phases = len(tokens.homes), scoring.phases
    lanes = min(MOST_LANES, max(4, 1 << item_bits(moves)))
    parents = min(MOST_PARENTS, 4 * GROUP // lanes, 1 << (PLACES_BYTES // count).bit_length() - 1)
    quads = max(1, moves // MOVES_A_QUAD) if len(phases) == 1 else 1
    a_hash = count + sum(len(elements) + count for it in phases[:-1] for _, elements in it.chain)
    if a_hash > MOST_HASH_TRIPS:
        raise PastLimit("the phases' subgroups are too large for the Vulkan device")
    shape = moves, count, cells, len(phases), item_bits(tokens.row_bytes)
    steps = device.upload(scoring.steps.T.astype(np.uint8), budget)
    return Tables(
        tokens,
        moves,
        shape,
        largest_tile=min(LARGEST_TILE, 4 * GROUP * quads),
        tile_parents=parents,
        trips=a_hash + max(len(it.views) for it in phases) * (lanes + 8),
        steps=steps,
        hashing=tuple(device.upload(it, budget) for it in _hashing(scoring, tokens)),
        passes=list(_passes(device, scoring, tokens, (*shape, parents, lanes), steps, budget)),
    )


def _passes(
    device: Device,
    scoring: Scoring,
    tokens: RowTokens,
    shape: tuple[int, ...],
    steps: DeviceBuffer,
    budget: Budget,
) -> Iterator[Pass]:
    """One for each phase, binding of entries, run of views and run of moves."""
    moves, lanes, fresh = len(scoring.steps), shape[-1], True
    barred = np.pad([it.barred for it in scoring.phases], ((0, 0), (0, 0), (0, -moves % 32)))
    common = [
        device.upload(it, budget) for it in (np.packbits(barred, 2, "little"), tokens.likes())
    ]
    for number, phase in enumerate(scoring.phases):
        size = max(len(it.tokens) for it in phase.views)
        entry_bytes, step = (
            phase.views[0].entries.shape[1],
            max(1, device.limits.trips // (size + 2)),
        )
        shader = Shader("beam_score", (*shape, size, entry_bytes, scoring.ordered))
        for entries, views, bases in _lay_out(device, phase.views, budget):
            records, digits = zip(*(tokens.translated(it, size) for it in views), strict=True)
            based = np.column_stack([bases, records]).astype(np.uint32)
            own = based, np.stack(digits), np.array([it.lanes for it in views], np.uint32)
            buffers = steps, *common, *(device.upload(it, budget) for it in own), entries
            zero = entries.size // entry_bytes - 1
            for first in range(0, len(views), step):
                end = min(first + step, len(views))
                for move in range(0, moves, lanes):
                    yield Pass(shader, buffers, (number, first, end, move, zero, fresh))
                fresh = False


def _lay_out(
    device: Device, views: Sequence[View], budget: Budget
) -> Iterator[tuple[DeviceBuffer, list[View], list[int]]]:
    """Puts the tables end to end, and cuts them into bindings that end in an entry of zeros. With
    each come the views that read it, and where their tables begin from its start."""
    tables = {id(view.entries): view.entries for view in views}
    bounds = np.cumsum([0, *map(len, tables.values())]).tolist()
    entry_bytes = views[0].entries.shape[1]
    room = device.limits.binding_bytes // entry_bytes - 1
    for first in range(0, bounds[-1], room):
        count = min(room, bounds[-1] - first)
        buffer, bases = device.buffer((count + 1) * entry_bytes), {}
        device.write(buffer, np.zeros(entry_bytes, np.uint8), count * entry_bytes, budget)
        for (name, entries), start in zip(tables.items(), bounds, strict=False):
            if len(rows := entries[max(0, first - start) : max(0, first + count - start)]):
                device.write(buffer, rows, max(0, start - first) * entry_bytes, budget)
                bases[name] = (start - first) & NONE
        readers = [it for it in views if id(it.entries) in bases]
        yield buffer, readers, [bases[id(it.entries)] for it in readers]


def _hashing(scoring: Scoring, tokens: RowTokens) -> Iterator[NDArray[Any]]:
    """The buffers of beam_hash.glsl."""
    labellings = [*(it.labels for it in scoring.phases[:-1]), scoring.goal]
    yield np.stack([tokens.keys(labels) for labels in labellings])
    targets, levels, cells = [], [(0, 0)], np.arange(tokens.cells)
    transversals = np.empty((0, 1 + tokens.cells), np.uint8)
    for phase, labels in zip(scoring.phases, labellings, strict=True):
        least, first = cells, len(levels)
        for base, elements in phase.chain:
            least = least[elements[least[elements[:, base]].argmin()]]
            levels.append((len(transversals), len(transversals) + len(elements)))
            transversals = np.vstack(
                [transversals, np.c_[elements[:, base], elements].astype(np.uint8)]
            )
        high, low = divmod(int(np.bitwise_xor.reduce(zobrist()[labels, least])), 2**32)
        targets.append((low, high, first, len(levels)))
    yield from (np.array(targets, np.uint32), np.array(levels, np.uint32), transversals)
