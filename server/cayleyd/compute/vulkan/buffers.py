"""Device memory. A buffer that is dropped goes back to a pool, and serves the next request."""

import threading
from collections import deque
from dataclasses import dataclass

import numpy as np
import vulkan as vk
from numpy.typing import NDArray

from cayleyd.compute.vulkan.driver import Adapter, Handle
from cayleyd.memory import Lease

IDLE_BYTES = 64 << 20
"""What the pool keeps of unused buffers, outside the memory budget, to save allocating again."""
IDLE_BUFFERS = 128
"""Drivers need allow no more than 4,096 allocations in all."""
SMALLEST = 1 << 12

_LOCAL = vk.VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT
_MAPPABLE = vk.VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | vk.VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
_CACHED = vk.VK_MEMORY_PROPERTY_HOST_CACHED_BIT  # without it, reading on the host is very slow
_USAGE = (
    vk.VK_BUFFER_USAGE_STORAGE_BUFFER_BIT
    | vk.VK_BUFFER_USAGE_TRANSFER_SRC_BIT
    | vk.VK_BUFFER_USAGE_TRANSFER_DST_BIT
)


@dataclass(frozen=True, eq=False)
class Allocation:
    buffer: Handle
    memory: Handle
    capacity: int
    mapped: NDArray[np.uint8] | None


class DeviceBuffer:
    """An allocation on loan from the pool. It holds junk until it is written."""

    def __init__(
        self, allocation: Allocation, size: int, lease: Lease | None, pool: "Pool"
    ) -> None:
        self.allocation, self.size = allocation, size
        self._lease, self._pool = lease, pool

    def __del__(self) -> None:
        self._pool.take_back(self.allocation)


def capacity_for(size: int) -> int:
    """Rounds up by at most a quarter, so that buffers of like sizes can stand in for each other."""
    step = max(SMALLEST, 1 << max(0, size.bit_length() - 3))
    return -(-size // step) * step


class Pool:
    """Callers hold `lock`, except to give a buffer back."""

    def __init__(self, device: Handle, adapter: Adapter, lock: threading.Lock) -> None:
        self._device, self._types, self._lock = device, adapter.memory_types, lock
        self._all: set[Allocation] = set()
        self._returned: deque[Allocation] = deque()
        self._idle: list[Allocation] = []  # coldest first
        self.nbytes = 0

    def lend(self, size: int, mapped: bool, lease: Lease | None = None) -> DeviceBuffer:
        self._shelve()
        capacity = capacity_for(size)
        for allocation in reversed(self._idle):
            if allocation.capacity == capacity and (allocation.mapped is not None) == mapped:
                self._idle.remove(allocation)
                break
        else:
            allocation = self._allocate(capacity, mapped)
        return DeviceBuffer(allocation, size, lease, self)

    def take_back(self, allocation: Allocation) -> None:
        """Never waits, since the collector may call it on the thread that holds the lock."""
        self._returned.append(allocation)
        if self._lock.acquire(blocking=False):
            try:
                self._shelve()
            finally:
                self._lock.release()

    def drain(self) -> None:
        """Gives the driver back what is idle."""
        self._shelve()
        while self._idle:
            self._free(self._idle.pop())

    def close(self) -> None:
        self._idle.clear()
        for allocation in list(self._all):
            self._free(allocation)

    def _shelve(self) -> None:
        while self._returned:
            if (allocation := self._returned.popleft()) in self._all:  # unless the pool has closed
                self._idle.append(allocation)
        excess = sum(allocation.capacity for allocation in self._idle) - IDLE_BYTES
        while excess > 0 or len(self._idle) > IDLE_BUFFERS:
            excess -= self._idle[0].capacity
            self._free(self._idle.pop(0))

    def _allocate(self, capacity: int, mapped: bool) -> Allocation:
        description = vk.VkBufferCreateInfo(size=capacity, usage=_USAGE)
        buffer, memory = vk.vkCreateBuffer(self._device, description, None), vk.ffi.NULL
        try:
            needs = vk.vkGetBufferMemoryRequirements(self._device, buffer)
            request = vk.VkMemoryAllocateInfo(
                allocationSize=needs.size,
                memoryTypeIndex=self._memory_type(needs.memoryTypeBits, mapped),
            )
            memory = vk.vkAllocateMemory(self._device, request, None)
            vk.vkBindBufferMemory(self._device, buffer, memory, 0)
            view = vk.vkMapMemory(self._device, memory, 0, capacity, 0) if mapped else None
        except vk.VkError:
            vk.vkDestroyBuffer(self._device, buffer, None)
            vk.vkFreeMemory(self._device, memory, None)
            raise
        window = None if view is None else np.frombuffer(view, np.uint8)
        self._all.add(allocation := Allocation(buffer, memory, capacity, window))
        self.nbytes += capacity
        return allocation

    def _memory_type(self, allowed: int, mapped: bool) -> int:
        """Vulkan promises every buffer a mappable type, and lists the faster of equals first."""
        needed, wanted = (_MAPPABLE, _CACHED) if mapped else (0, _LOCAL)
        types = [i for i, has in enumerate(self._types) if allowed >> i & 1 and not needed & ~has]
        return max(types, key=lambda i: self._types[i] & wanted)

    def _free(self, allocation: Allocation) -> None:
        vk.vkDestroyBuffer(self._device, allocation.buffer, None)
        vk.vkFreeMemory(self._device, allocation.memory, None)
        self._all.remove(allocation)
        self.nbytes -= allocation.capacity


def shares_memory(adapter: Adapter) -> bool:
    """Whether the host can read the device's own memory at full speed, so that none is staged."""
    return any(not (_LOCAL | _MAPPABLE | _CACHED) & ~flags for flags in adapter.memory_types)
