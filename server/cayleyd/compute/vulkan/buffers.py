"""Device memory. A buffer that is dropped goes back to a pool, and serves the next request."""

from collections import deque
from dataclasses import dataclass
from enum import Enum
from time import monotonic

import numpy as np
import vulkan as vk
from numpy.typing import NDArray

from cayleyd.compute.vulkan.adapters import Adapter
from cayleyd.compute.vulkan.driver import Handle
from cayleyd.memory import Lease

IDLE_SECONDS = 5.0
"""How long an unused buffer is kept to save allocating again. Other programs may want the room."""
IDLE_BUFFERS = 1024
"""Drivers need allow no more than 4,096 allocations in all."""
SMALLEST = 1 << 12

_LOCAL = vk.VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT
_MAPPABLE = vk.VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | vk.VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
_CACHED = vk.VK_MEMORY_PROPERTY_HOST_CACHED_BIT  # without it, reading on the host is very slow
_USAGE = (
    vk.VK_BUFFER_USAGE_STORAGE_BUFFER_BIT
    | vk.VK_BUFFER_USAGE_TRANSFER_SRC_BIT
    | vk.VK_BUFFER_USAGE_TRANSFER_DST_BIT
    | vk.VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT
    | vk.lib.VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT
)


class Place(Enum):
    """Where a buffer lies: the properties that its memory must have, and should."""

    DEVICE = 0, _LOCAL
    HOST = _MAPPABLE, _CACHED
    BOTH = _MAPPABLE, _LOCAL | _CACHED

    def memory_type(self, adapter: Adapter, allowed: int) -> int:
        """Vulkan promises every buffer a mappable type, and lists the faster of equals first."""
        needed, wanted = self.value

        def faults(number: int) -> tuple[int, bool, int]:
            flags, heap = adapter.memory_types[number]
            elsewhere = bool(wanted & _LOCAL) and heap != adapter.heap
            return (wanted & ~flags).bit_count(), elsewhere, (flags & ~needed & ~wanted).bit_count()

        types = enumerate(adapter.memory_types)
        return min(
            (i for i, it in types if allowed >> i & 1 and not needed & ~it.flags), key=faults
        )


def shares_memory(adapter: Adapter) -> bool:
    """Whether the host can read all the device's own memory at full speed, so none is staged."""
    whole = (flags for flags, heap in adapter.memory_types if heap == adapter.heap)
    return not adapter.discrete and any(not (_LOCAL | _MAPPABLE | _CACHED) & ~it for it in whole)


@dataclass(frozen=True, eq=False)
class Allocation:
    buffer: Handle
    memory: Handle
    capacity: int
    place: Place
    address: int
    mapped: NDArray[np.uint8] | None


class DeviceBuffer:
    """An allocation on loan from the pool. It holds junk until it is written."""

    def __init__(
        self, allocation: Allocation, size: int, lease: Lease | None, returned: deque[Allocation]
    ) -> None:
        self.allocation, self.size = allocation, size
        self._lease, self._returned = lease, returned

    def __del__(self) -> None:
        self._returned.append(self.allocation)


def capacity_for(size: int) -> int:
    """Rounds up by at most a quarter, so that buffers of like sizes can stand in for each other."""
    step = max(SMALLEST, 1 << max(0, size.bit_length() - 3))
    return -(-size // step) * step


class Pool:
    """The caller holds the device's lock."""

    def __init__(self, device: Handle, adapter: Adapter) -> None:
        self._device, self._adapter = device, adapter
        self._all: set[Allocation] = set()
        self._returned: deque[Allocation] = deque()
        self._idle: dict[Allocation, float] = {}  # since when, coldest first
        self.nbytes = 0

    def lend(self, size: int, place: Place, most: int, lease: Lease | None = None) -> DeviceBuffer:
        """Idle buffers are freed as far as is needed to stay within `most` bytes in all."""
        self.trim()
        kind = capacity_for(size), place
        allocation = next(
            (it for it in reversed(self._idle) if (it.capacity, it.place) == kind), None
        )
        if allocation is not None:
            del self._idle[allocation]
        while allocation is None and self._idle and self.nbytes + kind[0] > most:
            self._free(next(iter(self._idle)))
        return DeviceBuffer(allocation or self._allocate(*kind), size, lease, self._returned)

    @property
    def idle_bytes(self) -> int:
        self.trim()
        return sum(it.capacity for it in self._idle)

    def trim(self, seconds: float = IDLE_SECONDS) -> None:
        """Gives the driver back what has been idle for so long."""
        now = monotonic()
        while self._returned:
            self._idle[self._returned.popleft()] = now
        while self._idle:
            coldest, since = next(iter(self._idle.items()))
            if now - since < seconds and len(self._idle) <= IDLE_BUFFERS:
                return
            self._free(coldest)

    def close(self) -> None:
        for allocation in list(self._all):
            self._free(allocation)

    def _allocate(self, capacity: int, place: Place) -> Allocation:
        device, description = self._device, vk.VkBufferCreateInfo(size=capacity, usage=_USAGE)
        buffer, memory = vk.vkCreateBuffer(device, description, None), vk.ffi.NULL
        try:
            needs = vk.vkGetBufferMemoryRequirements(device, buffer)
            addressed = vk.VkMemoryAllocateFlagsInfo(
                flags=vk.lib.VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT
            )
            request = vk.VkMemoryAllocateInfo(
                pNext=addressed,
                allocationSize=needs.size,
                memoryTypeIndex=place.memory_type(self._adapter, needs.memoryTypeBits),
            )
            memory = vk.vkAllocateMemory(device, request, None)
            vk.vkBindBufferMemory(device, buffer, memory, 0)
            view = None if place is Place.DEVICE else vk.vkMapMemory(device, memory, 0, capacity, 0)
        except vk.VkError:
            vk.vkDestroyBuffer(device, buffer, None)
            vk.vkFreeMemory(device, memory, None)
            raise
        which = vk.VkBufferDeviceAddressInfo(buffer=buffer)
        address = vk.lib.vkGetBufferDeviceAddress(device, vk.ffi.addressof(which))
        window = None if view is None else np.frombuffer(view, np.uint8)
        self._all.add(allocation := Allocation(buffer, memory, capacity, place, address, window))
        self.nbytes += capacity
        return allocation

    def _free(self, allocation: Allocation) -> None:
        vk.vkDestroyBuffer(self._device, allocation.buffer, None)
        vk.vkFreeMemory(self._device, allocation.memory, None)
        self._all.remove(allocation)
        self._idle.pop(allocation, None)
        self.nbytes -= allocation.capacity
