"""States that lie on a Vulkan device."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from cayleyd.arrays import Keys
from cayleyd.compute.interface import Space
from cayleyd.compute.vulkan.buffers import DeviceBuffer
from cayleyd.compute.vulkan.device import Device
from cayleyd.memory import Memory


class Part(NamedTuple):
    """As many keys as one binding may hold."""

    buffer: DeviceBuffer
    size: int


@dataclass(frozen=True, eq=False)
class DeviceBatch:
    space: Space
    parts: list[Part]
    device: Device
    memory: Memory

    def __len__(self) -> int:
        return sum(part.size for part in self.parts)

    @cached_property
    def keys(self) -> Keys:
        keys, first = self.space.blank(len(self), self.memory), 0
        for part in self.parts:
            self.device.download(part.buffer, keys[first : first + part.size])
            first += part.size
        return keys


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
