"""A pattern guide as it lies on a device: its tables, its views and its goal ball."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cayleyd.compute.beams import Scoring, TableLayout, View
from cayleyd.compute.vulkan.batch import Layout
from cayleyd.compute.vulkan.buffers import DeviceBuffer
from cayleyd.compute.vulkan.device import NONE, Device
from cayleyd.compute.vulkan.residents import Resident
from cayleyd.compute.vulkan.store import DeviceStore, Part, Segment
from cayleyd.descriptions import Description
from cayleyd.native.budget import Budget
from cayleyd.native.layers import Layers

MOST_SCORE = 0xFFFE
BALL_SLICE = 1 << 18


class Pass(NamedTuple):
    """Some views, and the buffer that holds some or all of their entries."""

    entries: DeviceBuffer
    first_view: int
    end_view: int


@dataclass(frozen=True)
class Tables:
    layout: Layout
    moves: int
    view_size: int
    entry_words: int
    distinct: bool
    bins: int
    """How many scores there can be."""
    permutations: DeviceBuffer
    guide: DeviceBuffer
    passes: list[Pass]

    @property
    def quads(self) -> int:
        return -(-self.moves // 4)


class Ball(NamedTuple):
    segment: Segment
    depth: int
    """It has the host's layers up to this one: all that are within the device's limits."""


def tables(device: Device, scoring: Scoring, budget: Budget) -> Resident[Tables]:
    upload = partial(_upload_tables, device, scoring, budget)
    return device.residents.get(("tables", scoring.identity), upload, budget)


def ball(device: Device, layout: TableLayout, budget: Budget) -> Resident[Ball]:
    layers = layout.ball
    room = min(device.limits.ball_states, DeviceStore(device, 2 * layers.moves.words).segment_room)
    depth = max(0, int(np.cumsum(layers.sizes).searchsorted(room, "right")) - 1)
    upload = partial(_upload_ball, device, layers, depth, layout.scoring.name, budget)
    return device.residents.get(("ball", layout.scoring.goal, depth), upload, budget)


def _upload_ball(
    device: Device, layers: Layers, depth: int, name: str, budget: Budget
) -> Resident[Ball]:
    count = sum(layers.sizes[: depth + 1])
    store = DeviceStore(device, 2 * layers.moves.words, count)
    for first in range(0, count, BALL_SLICE):
        keys = layers.store.take(np.arange(first, min(first + BALL_SLICE, count)))
        store.add(Part(device.upload(keys, budget), len(keys)), first, budget)
    (segment,) = store.segments
    description = Description(f"goal ball of {{}}: depth {depth}, {count:,} states", name)
    nbytes = segment.keys.size + segment.slots.size + segment.rows.size
    return Resident(Ball(segment, depth), description, nbytes)


def _upload_tables(device: Device, scoring: Scoring, budget: Budget) -> Resident[Tables]:
    (moves, cells), labels = scoring.generators.shape, len(scoring.first_tokens)
    size, entry_bytes = len(scoring.views[0].tokens), scoring.views[0].entries.shape[1]
    views_a_pass = max(1, device.limits.trips // (size + 1))
    first_tokens = np.pad(scoring.first_tokens, (0, cells - labels))
    records = [np.where(scoring.undoing < 0, NONE, scoring.undoing.astype(np.int64)), first_tokens]
    passes, count = [], 0
    for entries, based in _lay_out(device, scoring, budget):
        records += [_record(view, base, scoring) for view, base in based]
        end = count + len(based)
        passes += [
            Pass(entries, v, min(v + views_a_pass, end)) for v in range(count, end, views_a_pass)
        ]
        count = end
    width = max(1, (labels - 1).bit_length())
    uploaded = Tables(
        Layout(cells, width, 2 * -(-cells * width // 64)),
        moves,
        size,
        entry_bytes // 4,
        labels == cells,
        min(255 * len(scoring.views), MOST_SCORE) + 1,
        device.upload(scoring.generators, budget),
        device.upload(np.concatenate([r.astype(np.uint32) for r in records]), budget),
        passes,
    )
    nbytes = sum(buffer.size for buffer in {one.entries for one in passes})
    template = f"pattern tables of {{}}: {len(scoring.views)} sets of {size} tokens"
    return Resident(uploaded, Description(template, scoring.name), nbytes)


def _lay_out(
    device: Device, scoring: Scoring, budget: Budget
) -> Iterator[tuple[DeviceBuffer, list[tuple[View, int]]]]:
    """Puts the tables end to end, and cuts them into bindings. With each buffer come the views that
    read it, and where their tables begin from its start."""
    tables = {id(view.entries): view.entries for view in scoring.views}
    bounds = np.cumsum([0, *map(len, tables.values())]).tolist()
    entry_bytes = scoring.views[0].entries.shape[1]
    room = device.limits.binding_bytes // entry_bytes
    for first in range(0, bounds[-1], room):
        end = min(first + room, bounds[-1])
        buffer, bases = device.buffer((end - first) * entry_bytes), {}
        for (name, entries), start in zip(tables.items(), bounds, strict=False):
            if len(rows := entries[max(0, first - start) : max(0, end - start)]):
                device.write(buffer, rows, max(0, start - first) * entry_bytes, budget)
                bases[name] = start - first
        yield buffer, [(v, bases[id(v.entries)]) for v in scoring.views if id(v.entries) in bases]


def _record(view: View, base: int, scoring: Scoring) -> NDArray[np.uint32]:
    """As beam_score.comp reads it."""
    fields = [np.array([base & NONE], np.uint32), _uints(np.array(view.lanes, np.uint8))]
    for token, radix, digits in zip(view.tokens, view.radices, view.digits, strict=True):
        fields += [np.array([token | radix << 16], np.uint32), _uints(digits[scoring.places])]
    return np.concatenate(fields)


def _uints(small: NDArray[np.uint8]) -> NDArray[np.uint32]:
    return np.pad(small, (0, -len(small) % 4)).view(np.uint32)
