"""States that lie on a Vulkan device."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cayleyd.arrays import Indices, Keys
from cayleyd.compute.interface import Batch, Space
from cayleyd.compute.vulkan.device import Device
from cayleyd.compute.vulkan.store import FIRST_ROOM, DeviceStore, Part, gather
from cayleyd.native.budget import Budget


@dataclass(frozen=True, eq=False)
class DeviceBatch:
    space: Space
    parts: list[Part]
    device: Device
    budget: Budget

    def __len__(self) -> int:
        return sum(part.size for part in self.parts)

    @cached_property
    def keys(self) -> Keys:
        keys, first = self.space.blank(len(self), self.budget.memory), 0
        for part in self.parts:
            self.device.download(part.buffer, keys[first : first + part.size], self.budget)
            first += part.size
        return keys

    def take(self, rows: Indices, budget: Budget) -> Keys:
        rising, places = np.unique(rows, return_inverse=True)
        return self.select(rising, budget).keys[places]

    def select(self, rows: Indices, budget: Budget) -> "DeviceBatch":
        device, words, parts = self.device, Layout.of(self.space).words, []
        step = device.limits.binding_bytes // 4
        for first, part in self.numbered():
            own = rows[(first <= rows) & (rows < first + part.size)] - first
            for some in (own[at : at + step] for at in range(0, len(own), step)):
                listed = Part(device.upload(some.astype(np.uint32), budget), len(some))
                parts.append(gather(device, words, part.buffer, 0, listed, budget))
        return replace(self, parts=parts)

    def rows_of(self, key: Keys, budget: Budget) -> Indices:
        device, rows = self.device, [np.empty(0, np.int64)]
        store = DeviceStore(device, Layout.of(self.space).words, 1)
        store.add(Part(device.upload(key, budget), 1), 0, budget)
        for first, part in self.numbered():
            for offset, listed in store.holds(part, budget):
                rows.append(
                    device.read(listed.buffer, listed.size, budget).astype(np.int64)
                    + first
                    + offset
                )
        return np.concatenate(rows)

    def numbered(self) -> Iterator[tuple[int, Part]]:
        """Each part, after the row of its first key."""
        first = 0
        for part in self.parts:
            yield first, part
            first += part.size


def own(batch: Batch) -> DeviceBatch:
    if not isinstance(batch, DeviceBatch):
        raise TypeError("the batch lies on another device")
    return batch


class DeviceStateSet:
    def __init__(self, device: Device, space: Space, room: int = FIRST_ROOM) -> None:
        self._device, self._words = device, Layout.of(space).words
        self._store = DeviceStore(device, self._words, room)
        self._firsts: list[int] = []  # the first number of each addition

    def __len__(self) -> int:
        return len(self._store)

    def add(self, batch: Batch, budget: Budget) -> None:
        self._firsts.append(len(self))
        for first, part in own(batch).numbered():
            self._store.add(part, first, budget)

    def among(self, batch: Batch, budget: Budget) -> Keys:
        parts = [
            gather(self._device, self._words, part.buffer, offset, listed, budget)
            for part in own(batch).parts
            for offset, listed in self._store.holds(part, budget)
        ]
        return replace(own(batch), parts=parts).keys

    def origin(self, key: Keys, budget: Budget) -> tuple[int, int] | None:
        number = self._store.number(self._device.upload(key, budget), budget)
        if number is None:
            return None
        return bisect_right(self._firsts, number) - 1, self._store.row(number, budget)


class Layout(NamedTuple):
    """How keys are packed, as keys.glsl wants to know it."""

    cells: int
    width: int
    words: int
    """The uints of a key."""

    @staticmethod
    def of(space: Space) -> "Layout":
        return Layout(space.moves.cells, space.width, 2 * space.moves.words)

    @property
    def key_bytes(self) -> int:
        return 4 * self.words

    @property
    def cells_a_word(self) -> int:
        return min(self.cells, 32 // self.width + 2)
