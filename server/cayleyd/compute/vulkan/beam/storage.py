"""The memory of one run: its layers, its scores, the states that it has seen, and its trail."""

import numpy as np

from cayleyd.arrays import Word
from cayleyd.compute.vulkan.adapters import GROUP
from cayleyd.compute.vulkan.beam.control import Capacity
from cayleyd.compute.vulkan.beam.tables import SMALLEST_TILE, Tables
from cayleyd.compute.vulkan.commands import NONE, Job
from cayleyd.compute.vulkan.device import Device
from cayleyd.compute.vulkan.pages import ALIGNMENT, Arena, page_bits
from cayleyd.native.budget import Budget


def widest(tables: Tables) -> int:
    """Every child has a name of 32 bits, and every half of a slot a number."""
    return min((NONE // tables.moves - 16) * 4 // 5, 1 << 28)


def expected_bytes(tables: Tables, first: int, most: int, steps: int) -> int:
    arrays = [*_arrays(tables, most), *[(Capacity.of(first).layer, 4)] * steps]
    return sum(count * size + ALIGNMENT for count, size in arrays)


def _arrays(tables: Tables, width: int) -> list[tuple[int, int]]:
    """The items of each of `ARRAYS` but the ball, and their bytes."""
    layer, slots = Capacity.of(width)
    quads, rows = -(-layer // 4) * tables.moves, (layer, tables.tokens.row_bytes)
    tiles = -(-4 * quads // SMALLEST_TILE)
    return [
        rows,
        rows,
        (quads, 16),
        (-(-quads // 32), 16),
        (tiles, 4),
        (-(-tiles // GROUP), 4),
        (slots, 8),
    ]


class Storage:
    """For a run up to `most` wide, which is expected to take `steps` at the width `first`."""

    def __init__(self, device: Device, tables: Tables, first: int, most: int, steps: int) -> None:
        self._device, self._moves = device, tables.moves
        self.arena = Arena(device, expected_bytes(tables, first, most, steps))
        self.arrays = [self.arena.array(*it) for it in _arrays(tables, most)]
        self.trail_pages = -(-4 * Capacity.of(most).layer >> page_bits(device))
        """Of each step."""
        self._trail: list[int] = []
        self._rooms: list[int] = []

    def trail(self, cost: int, count: int, room: int, steps: int) -> list[int]:
        """The pages for so many steps after that cost, from a layer of `count` states."""
        size = self.trail_pages
        for step in range(cost, cost + steps):
            count = min(room, count * self._moves)
            if step == len(self._rooms) or self._rooms[step] < count:
                pages = self.arena.array(count, 4)
                self._trail[step * size : (step + 1) * size] = pages + [0] * (size - len(pages))
                self._rooms[step : step + 1] = [count]
        return self._trail[cost * size : (cost + steps) * size]

    def trace(self, child: int, cost: int, budget: Budget) -> Word:
        """The moves that led to a child of the last layer but one."""
        device, size, names = self._device, self.trail_pages, [np.array([child], np.uint32)]
        step = min(device.limits.trips, device.limits.binding_bytes // (8 * size))
        for end in range(cost - 1, 0, -step):
            first = max(0, end - step)
            pages = np.array(self._trail[first * size : end * size], np.uint64)
            buffers = (
                device.buffer(pages.nbytes, mapped=True),
                device.buffer(4 * (end - first), mapped=True),
            )
            device.write(buffers[0], pages, 0, budget)
            constants = page_bits(device), self._moves, end - first, size, int(names[0][0])
            device.run([Job("beam_trace", buffers, constants, 1, end - first)], budget, self.arena)
            names.insert(0, device.read(buffers[1], end - first, budget))
        return (np.concatenate(names) // 4 % self._moves).astype(np.int32)
