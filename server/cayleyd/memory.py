"""The one memory budget that all searches and tables share."""

import math
import threading
from collections.abc import Callable
from typing import TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from cayleyd.errors import OutOfMemory
from cayleyd.native.budget import Buffer

ItemT = TypeVar("ItemT", bound=np.generic)

RESERVE_SHARE = 0.25
"""Of a shared budget, what is kept for users who hold little. More leaves a lone user less."""


class Memory:
    """Counts the bytes that leases hold, and has cold tables evicted to make room."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.used = 0
        self.evict: Callable[[], bool] = lambda: False
        """Drops one cold table, and says whether there was one."""
        self._lock = threading.RLock()  # a collected lease may give back in the middle of `_take`

    @property
    def free(self) -> int:
        return self.limit - self.used

    def lease(self, size: int = 0) -> "Lease":
        lease = Lease(self)
        lease.resize(size)
        return lease

    def zeros(self, shape: tuple[int, ...], item: type[ItemT]) -> NDArray[ItemT]:
        """An array, aligned to a cache line, that counts against the budget while it lives."""
        room = Buffer(self, math.prod(shape) * np.dtype(item).itemsize)
        # numpy's stubs know a buffer by its protocol only from Python 3.12.
        return np.frombuffer(cast(memoryview, room), item).reshape(shape)

    def _take(self, size: int) -> bool:
        with self._lock:
            if size > self.free:
                return False
            self.used += size
            return True


class Portion(Memory):
    """One user's claim on a budget. The budget's reserve is open to it only up to `fair` bytes."""

    def __init__(self, whole: Memory) -> None:
        super().__init__(whole.limit)
        self.fair = whole.limit
        self.evict = lambda: whole.evict()
        self._whole, self._lock = whole, whole._lock

    @property
    def free(self) -> int:
        free = self._whole.free
        return max(0, free - int(RESERVE_SHARE * self.limit), min(free, self.fair - self.used))

    def _take(self, size: int) -> bool:
        with self._lock:
            return super()._take(size) and self._whole._take(size)


class Lease:
    """Bytes set aside for one owner. They return to the budget when the lease is dropped."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self.size = 0

    def resize(self, size: int) -> None:
        memory = self._memory
        while not memory._take(size - self.size):
            if size > memory.limit or not memory.evict():
                raise OutOfMemory(f"the memory budget of {memory.limit >> 20:,} MiB was reached")
        self.size = size

    def __enter__(self) -> "Lease":
        return self

    def __exit__(self, *_: object) -> None:
        self.resize(0)

    def __del__(self) -> None:
        self.resize(0)
