"""Breadth-first layers: of a Cayley graph in a store, and of a pattern table in place."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from cayleyd.compute.interface import Placements
from cayleyd.compute.vulkan import expansion
from cayleyd.compute.vulkan.batch import DeviceBatch, Layout
from cayleyd.compute.vulkan.buffers import DeviceBuffer
from cayleyd.compute.vulkan.commands import NONE, Job, fill
from cayleyd.compute.vulkan.device import Device
from cayleyd.compute.vulkan.store import DeviceStore
from cayleyd.native.budget import Budget

FAR = 255
LAYERS_AT_ONCE = 4
"""Of a table, between looks at whether the last was empty."""


def growth(origins: DeviceBatch, table: DeviceBuffer, budget: Budget) -> Iterator[int]:
    device, layout, moves = origins.device, Layout.of(origins.space), origins.space.puzzle.moves
    store, done = DeviceStore(device, layout.words), 0
    for part in origins.parts:
        store.add(part, 0, budget)
    while True:
        layer, done = store.since(done), len(store)
        for parents in layer:
            for children in expansion.children(device, layout, table, moves, parents, budget):
                store.add(children, 0, budget)
        if len(store) == done:
            return
        yield len(store) - done


def measure(device: Device, found: NDArray[np.uint8], graph: Placements, budget: Budget) -> None:
    distances, deepest = device.buffer(len(found)), device.buffer(4)
    for first in range(0, len(found), step := device.limits.staging_bytes):
        budget.check()
        found[first : first + step] = FAR
    found[graph.homes] = 0
    device.run([fill(distances, NONE), fill(deepest, 0)], budget)  # for the bytes past the end
    device.write(distances, found, 0, budget)
    buffers = (
        distances,
        device.upload(graph.high, budget),
        device.upload(graph.low, budget),
        deepest,
    )
    (lows, moves), threads = graph.low.shape, distances.size // 4
    for first in range(0, FAR - 1, LAYERS_AT_ONCE):
        depths = range(first, min(first + LAYERS_AT_ONCE, FAR - 1))
        jobs = [Job("spread", buffers, (lows, moves, d), threads, 4 + moves) for d in depths]
        device.run(jobs, budget)
        if device.read(deepest, 1, budget)[0] < depths.stop:
            break
    device.download(distances, found, budget)
