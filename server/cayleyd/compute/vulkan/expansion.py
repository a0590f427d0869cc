"""Jobs that make states: the children of a batch, and the cycles of words."""

from collections.abc import Iterator

import numpy as np

from cayleyd.arrays import Indices, State, Word
from cayleyd.compute.vulkan.batch import Layout, Part
from cayleyd.compute.vulkan.buffers import DeviceBuffer
from cayleyd.compute.vulkan.device import Device, Job
from cayleyd.native.budget import Budget


def children(
    device: Device, layout: Layout, table: DeviceBuffer, moves: int, parents: Part, budget: Budget
) -> Iterator[Part]:
    total, step = parents.size * moves, max(1, device.limits.binding_bytes // layout.key_bytes)
    for first in range(0, total, step):
        size = min(step, total - first)
        keys = device.buffer(size * layout.key_bytes, budget)
        buffers, constants = (table, parents.buffer, keys), (*layout, moves, *divmod(first, moves))
        job = Job("children", buffers, constants, size * layout.words, layout.cells_a_word)
        device.run([job], budget)
        yield Part(keys, size)


def cycles_that_fit(device: Device, layout: Layout, span: int, counts: Indices) -> Iterator[slice]:
    """Runs of cycles whose plan, tables and keys each fit a binding, or else one cycle alone."""
    permutations = np.maximum(span + 4, -(-counts // span))
    sizes = np.maximum(4 * (layout.cells + 1) * permutations, layout.key_bytes * counts)
    bounds, first = np.concatenate([[0], sizes.cumsum()]), 0
    while first < len(counts):
        end = int(bounds.searchsorted(bounds[first] + device.limits.binding_bytes, "right")) - 1
        yield slice(first, first := max(end, first + 1))


def cycles(
    device: Device,
    layout: Layout,
    inverses: DeviceBuffer,
    origin: State,
    words: Word,
    counts: Indices,
    budget: Budget,
) -> Part:
    """The three passes of plan.glsl."""
    cells, (count, span), states = layout.cells, words.shape, int(counts.sum())
    lap_counts = -(-counts // span)
    entries = origin, words.ravel(), [0], lap_counts.cumsum(), [0], counts.cumsum()
    plan = device.upload(np.hstack(entries).astype(np.uint32), budget)
    prefixes = device.buffer(4 * cells * count * (span + 1), budget)
    laps = device.buffer(4 * cells * int(lap_counts.sum()), budget)
    keys = device.buffer(states * layout.key_bytes, budget)

    shape, longest = (cells, count, span), int(lap_counts.max())
    jobs = [Job("prefixes", (inverses, plan, prefixes), shape, count * cells, span)]
    step = min(longest, device.limits.trips)
    jobs += [
        Job("laps", (laps, plan, prefixes), (*shape, first, first + step), count * cells, step)
        for first in range(0, longest, step)
    ]
    buffers, constants = (laps, plan, prefixes, keys), (*shape, layout.width, layout.words)
    trips = layout.cells_a_word + count.bit_length()
    device.run([*jobs, Job("cycles", buffers, constants, states * layout.words, trips)], budget)
    return Part(keys, states)
