"""The one memory budget that all searches and tables share.

Whatever is large, and knows its size beforehand, takes a lease. The daemon also measures its
process, so that all else is counted too: puzzles, rows, paths, and the allocator's own slack.
"""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import ClassVar, TypeVar, cast

import numpy as np
import psutil
from numpy.typing import NDArray

from cayleyd.errors import OutOfMemory
from cayleyd.native import heap
from cayleyd.native.budget import Buffer

ItemT = TypeVar("ItemT", bound=np.generic)

RESERVE_SHARE = 0.25
"""Of a shared budget, what is kept for users who hold little. More leaves a lone user less."""
LARGE = 1 << 20
"""A smaller allocation is not worth measuring the process for."""
RUNNING_COSTS = 96 << 20
"""Stacks, libraries and the database's cache. So much is held beside the budget, or they could
leave a small one no room."""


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

    @property
    def held(self) -> int:
        """All the bytes that are in use, leased or not."""
        return self.used

    def shed(self) -> None:
        """Evicts until all that is held fits. Leases alone always do."""

    def _take(self, size: int) -> bool:
        with self._lock:
            if size > max(0, self.free):
                return False
            self.used += size
            return True

    def _look(self) -> None:
        """Brings `free` up to date."""

    def _reclaim(self) -> bool:
        """Tries to free something, and says whether there was anything to try."""
        return self.evict()


class ProcessMemory(Memory):
    """The budget of a whole process, which also counts what that has grown by without a lease."""

    current: ClassVar["ProcessMemory | None"] = None

    def __init__(self, limit: int) -> None:
        super().__init__(limit)
        self._process = psutil.Process()
        self._at_start = self._process.memory_info().rss
        self._unleased = self._trimmed_to = 0
        ProcessMemory.current = self

    @property
    def free(self) -> int:
        return self.limit - self.used - max(0, self._unleased - RUNNING_COSTS)

    @property
    def held(self) -> int:
        self._look()
        return self.used + self._unleased

    def shed(self) -> None:
        self._look()
        if self._unleased > self._trimmed_to + RUNNING_COSTS // 4:
            self._trim()
        while self.free < 0 and self._reclaim():
            pass

    def _look(self) -> None:
        grown = self._process.memory_info().rss - self._at_start
        self._unleased = max(0, grown - self.used)
        self._trimmed_to = min(self._trimmed_to, self._unleased)

    def _trim(self) -> None:
        heap.trim()
        self._look()
        self._trimmed_to = self._unleased

    def _reclaim(self) -> bool:
        self._look()
        before = self.free
        if self._unleased > max(RUNNING_COSTS, self._trimmed_to + LARGE):
            self._trim()
        if self.free > before:
            return True
        if not self.evict():
            self._trim()
            return self.free > before + LARGE
        self._look()
        return True

    @contextmanager
    def allocating(self, size: int) -> Iterator[None]:
        with self.lease(size):
            yield
        self._look()


def allocating(size: int) -> AbstractContextManager[object]:
    """Makes room for what the block allocates without a lease, or raises `OutOfMemory`."""
    memory = ProcessMemory.current
    return memory.allocating(size) if memory and size >= LARGE else nullcontext()


def make_room(size: int) -> None:
    with allocating(size):
        pass


class Portion(Memory):
    """One user's claim on a budget. The budget's reserve is open to it only up to `fair` bytes."""

    def __init__(self, whole: Memory) -> None:
        super().__init__(whole.limit)
        self.fair = whole.limit
        self._whole, self._lock = whole, whole._lock

    @property
    def free(self) -> int:
        free = self._whole.free
        return max(0, free - int(RESERVE_SHARE * self.limit), min(free, self.fair - self.used))

    def _take(self, size: int) -> bool:
        with self._lock:
            return super()._take(size) and self._whole._take(size)

    def _look(self) -> None:
        self._whole._look()

    def _reclaim(self) -> bool:
        return self._whole._reclaim()


class Lease:
    """Bytes set aside for one owner. They return to the budget when the lease is dropped."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self.size = 0

    def resize(self, size: int) -> None:
        memory = self._memory
        if size - self.size >= LARGE:
            memory._look()
        while not memory._take(size - self.size):
            if size > memory.limit or not memory._reclaim():
                raise OutOfMemory(f"the memory budget of {memory.limit >> 20:,} MiB was reached")
        self.size = size

    def __enter__(self) -> "Lease":
        return self

    def __exit__(self, *_: object) -> None:
        self.resize(0)

    def __del__(self) -> None:
        self.resize(0)
