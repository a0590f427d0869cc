"""What stays on a device between requests and clients."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar
from weakref import WeakValueDictionary

from cayleyd.descriptions import Description
from cayleyd.memory import Memory
from cayleyd.native.budget import Budget

MOST_RESIDENTS = 128
"""Drivers need allow no more than 4,096 allocations in all."""
WAIT_SLICE = 0.02

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Resident(Generic[T]):
    value: T
    description: Description
    nbytes: int


class Residents:
    """Uploads each once, and drops the coldest when the device's budget needs the room.

    One that is dropped while a search holds it is found again for as long as that lasts.
    """

    def __init__(self, memory: Memory) -> None:
        self._held: OrderedDict[Hashable, Resident[Any]] = OrderedDict()
        self._alive: WeakValueDictionary[Hashable, Resident[Any]] = WeakValueDictionary()
        self._lock, self._uploading = threading.Lock(), threading.Lock()
        memory.evict = self.evict

    def held(self) -> list[Resident[Any]]:
        with self._lock:
            return list(self._held.values())

    def get(self, key: Hashable, upload: Callable[[], Resident[T]], budget: Budget) -> Resident[T]:
        if (resident := self._alive.get(key)) is None:
            while not self._uploading.acquire(timeout=WAIT_SLICE):
                budget.check()
            try:
                resident = self._alive[key] = self._alive.get(key) or upload()
            finally:
                self._uploading.release()
        with self._lock:
            self._held[key] = resident
            self._held.move_to_end(key)
        if len(self._held) > MOST_RESIDENTS:
            self.evict()
        return resident

    def evict(self) -> bool:
        with self._lock:
            coldest = self._held.popitem(last=False) if self._held else None
        return coldest is not None
