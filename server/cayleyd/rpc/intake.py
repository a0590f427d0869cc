"""Keeps requests within the memory budget, from before they are read until they are let go.

gRPC hands over a message only once it is whole, tells nothing of its size beforehand, and gives
Python no quota for its buffers. But it takes in little of a message that nobody has asked for. So
messages that may be large are asked for one at a time, and are counted as soon as they are here.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from cayleyd.errors import OutOfMemory, PastLimit
from cayleyd.limits import Limit
from cayleyd.memory import Lease, Memory
from cayleyd.wire.refusals import Busy

REQUEST_BYTES = Limit("bytes in a request", 900 << 20)
"""A request is stored as one value, of which SQLite takes a billion bytes."""
SMALL_MESSAGE = 4 << 20
"""gRPC's usual cap, which every budget allows."""
MESSAGE_SHARE = 1 / 16
"""Of the budget, the largest message. gRPC holds three copies as it hands one over."""
REQUESTS_SHARE = 1 / 2
"""Of the budget, what all requests may hold. The rest is left for the work that they ask for."""
UNCOUNTED = 64 << 10
"""A request that holds less always passes, so that a full daemon can still be told to cancel."""
RETRY_SECONDS = 1.0

BYTE_COST = 8
"""A byte is held in the message, as up to four in an array of integers, and again to be stored."""
ELEMENT_TAGS, ELEMENT_COST = b"\x0a\x12", 48
"""Each label, move and row begins with one of these tags, and takes so much more once parsed."""


def largest_message(memory: Memory) -> int:
    return min(REQUEST_BYTES.value, max(SMALL_MESSAGE, int(MESSAGE_SHARE * memory.limit)))


def footprint(data: bytes) -> int:
    """About what a message comes to hold. Protobuf does not tell, and after parsing is too late."""
    octets = np.frombuffer(data, np.uint8)
    elements = sum(int(np.count_nonzero(octets == tag)) for tag in ELEMENT_TAGS)
    return BYTE_COST * len(data) + ELEMENT_COST * elements


class Turns:
    """A lock that a holder loses after `seconds`, since its client may never send anything."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._queue, self._free = threading.Lock(), threading.Event()
        self._free.set()
        self._deadline = 0.0
        self._on_loss: Callable[[], object] = lambda: None

    @contextmanager
    def turn(self, on_loss: Callable[[], object] = lambda: None) -> Iterator[None]:
        with self._queue:
            if not self._free.wait(self._deadline - time.monotonic()):
                self._on_loss()
            self._free = done = threading.Event()
            self._deadline, self._on_loss = time.monotonic() + self._seconds, on_loss
        try:
            yield
        finally:
            done.set()


class Intake:
    """The account of what requests hold."""

    def __init__(self, memory: Memory) -> None:
        self.turns = Turns(2.0)
        self._memory, self._most = memory, int(REQUESTS_SHARE * memory.limit)
        self._held = 0
        self._lock = threading.Lock()

    def lease(self) -> Lease:
        return self._memory.lease()

    def check_message(self, size: int) -> None:
        REQUEST_BYTES.check(size)
        if size > (largest := largest_message(self._memory)):
            raise PastLimit(f"a message of {size:,} bytes is past {largest:,}, {self._advice}")

    def resize(self, lease: Lease, size: int) -> None:
        """A request that is refused gives back its room at once, so that its rivals get through."""
        if size < UNCOUNTED and not lease.size:
            return
        with self._lock:
            others = self._held - lease.size
            try:
                if size > self._most:
                    raise OutOfMemory(
                        f"the request needs over {self._most:,} bytes, {self._advice}"
                    )
                if others + size > self._most or not _grown(lease, size):
                    raise Busy("other work holds the memory for this request", RETRY_SECONDS)
            except (OutOfMemory, Busy):
                lease.resize(0)
                raise
            finally:
                self._held = others + lease.size

    @property
    def _advice(self) -> str:
        budget = f"{self._memory.limit >> 20:,} MiB"
        return f"its part of the memory budget of {budget}: send less, or raise --memory"


def _grown(lease: Lease, size: int) -> bool:
    try:
        lease.resize(size)
    except OutOfMemory:
        return False
    return True
