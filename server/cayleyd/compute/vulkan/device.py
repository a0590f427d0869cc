"""An open Vulkan device: it lends buffers, moves bytes, and runs shaders within its limits."""

import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cayleyd.compute.fairness import FairQueue
from cayleyd.compute.vulkan.adapters import adapters
from cayleyd.compute.vulkan.allocation import passed_over, usable
from cayleyd.compute.vulkan.buffers import DeviceBuffer, Place, Pool, capacity_for
from cayleyd.compute.vulkan.commands import Command, Copy, Job, Shader
from cayleyd.compute.vulkan.driver import open_instance, translated_errors
from cayleyd.compute.vulkan.limits import Limits, memory_limit
from cayleyd.compute.vulkan.pacing import Pace
from cayleyd.compute.vulkan.queue import Queue
from cayleyd.compute.vulkan.recording import Recorder, Recording
from cayleyd.compute.vulkan.residents import Residents
from cayleyd.errors import DeviceError, DeviceLost, NoSuchDevice, OutOfMemory, PastLimit
from cayleyd.memory import Memory
from cayleyd.native.budget import Budget

FREE_SHARE = 0.9
"""Of what the card has free, the most to take. The driver and other programs need some."""
TIDY_SECONDS = 1.0
"""Between looks at what is idle, and the longest that closing waits for a submission."""


class Device:
    """Any thread may call it. Users take turns, a submission at a time."""

    def __init__(self, number: int = 0, validate: bool = False, software: bool = True) -> None:
        self.name = f"vulkan:{number}"
        self.lost = False
        self.traffic = self.dispatches = 0
        """The bytes that have crossed to or from the host, and the dispatches so far."""
        self._lock, self._fair, self._closed = threading.Lock(), FairQueue(), threading.Event()
        with translated_errors(), ExitStack() as cleanup:
            instance = open_instance(cleanup, validate)
            listed = adapters(instance) if instance else []
            self.passed_over = passed_over(listed)
            if number >= len(found := usable(listed)):
                names = ", ".join(f"vulkan:{i} ({one.name})" for i, one in enumerate(found))
                raise NoSuchDevice(f"there is no device {self.name}: choose from {names}")
            self.adapter = adapter = found[number]
            if adapter.software and not software:
                raise DeviceError(f"{adapter.name} is a software driver")
            self.limits, self.memory = Limits.of(adapter), Memory(memory_limit(adapter))
            self.residents, self._pace = Residents(self.memory), Pace(self.limits.first_work)
            device = adapter.open(cleanup)
            self._pool = Pool(device, adapter)
            cleanup.callback(self._pool.close)
            self._recorder = Recorder(device, adapter.queue_family, cleanup)
            self._queue = Queue(device, adapter.queue_family, cleanup)
            self._cleanup = cleanup.pop_all()
        threading.Thread(target=self._tidy, name="device", daemon=True).start()

    def describe(self) -> str:
        held = f"{self._pool.nbytes / 2**20:,.1f} of {self.memory.limit >> 20:,} MiB"
        state = "lost" if self.lost else held
        return f"{self.name}: {self.adapter.name}, {self.adapter.kind}, {state}"

    @property
    def shaders_run(self) -> set[str]:
        return self._recorder.pipelines.names

    @property
    def submissions(self) -> int:
        return self._queue.submissions

    @property
    def free_bytes(self) -> int:
        """Within its budget, and within what other programs leave of the card."""
        with self._calling():
            left = FREE_SHARE * self.adapter.free_bytes() + self._pool.idle_bytes
        return min(self.memory.free, int(left))

    def close(self) -> None:
        """What a stuck driver is still using is left to the end of the process."""
        with self._lock:
            self._closed.set()
            settled = True
            with suppress(DeviceError), translated_errors():
                settled = self._queue.settle(TIDY_SECONDS)
            if settled:
                self._cleanup.close()

    def buffer(self, size: int, mapped: bool = False) -> DeviceBuffer:
        """Makes room by dropping cold residents, whether the budget or the driver lacks it.

        One that is `mapped` takes no submission to read, and may be slow for a shader.
        """
        if size > self.limits.binding_bytes:
            raise PastLimit(
                f"a buffer of {size:,} bytes is past the Vulkan device's limit of"
                f" {self.limits.binding_bytes:,}: use the cpu device"
            )
        size = max(4, -(-size // 4) * 4)  # shaders read whole uints
        try:
            lease = self.memory.lease(capacity_for(size))
        except OutOfMemory:
            limit = self.memory.limit >> 20
            raise OutOfMemory(f"the device's memory budget of {limit:,} MiB was reached") from None
        place = (Place.HOST if mapped else Place.DEVICE) if self.limits.staged else Place.BOTH
        while True:
            try:
                with self._calling():
                    return self._pool.lend(size, place, self.memory.limit, lease)
            except OutOfMemory:
                if not self._make_room():
                    raise

    def upload(self, array: NDArray[Any], budget: Budget) -> DeviceBuffer:
        buffer = self.buffer(array.nbytes)
        self.write(buffer, array, 0, budget)
        return buffer

    def write(self, buffer: DeviceBuffer, array: NDArray[Any], offset: int, budget: Budget) -> None:
        for piece, at in self._pieces(np.ascontiguousarray(array), offset):
            budget.check()
            with self._window(buffer, at, len(piece)) as (stage, window):
                window[:] = piece
            if stage is not buffer:
                self.submit([self.record([Copy(stage, 0, buffer, at, len(piece))])], budget)

    def download(
        self, buffer: DeviceBuffer, array: NDArray[Any], budget: Budget, offset: int = 0
    ) -> None:
        """Fills a contiguous array."""
        for piece, at in self._pieces(array, offset):
            with self._window(buffer, at, len(piece)) as (stage, window):
                pass
            if stage is not buffer:
                self.submit([self.record([Copy(buffer, at, stage, 0, len(piece))])], budget)
            with self._calling():
                piece[:] = window

    def read(
        self, buffer: DeviceBuffer, count: int, budget: Budget, first: int = 0
    ) -> NDArray[np.uint32]:
        self.download(buffer, uints := np.empty(count, np.uint32), budget, 4 * first)
        return uints

    def record(self, commands: Sequence[Command], repeated: bool = False) -> Recording:
        with self._calling():
            return self._recorder.record(commands, repeated)

    def submit(self, recordings: Sequence[Recording], budget: Budget, used: object = None) -> float:
        """Returns the seconds that they took. `used` holds what they know only by address."""
        with self._flight(recordings, budget, used):
            began = time.perf_counter()
        return time.perf_counter() - began

    def run(self, jobs: Iterable[Job], budget: Budget, used: object = None) -> None:
        """Each submission is recorded while the one before it runs."""
        jobs = list(jobs)
        with self._calling():
            for job in jobs:  # compiling is no part of the pace
                self._recorder.pipelines.of(Shader(job.shader, job.shape))
        submissions = self._pace.cut(jobs, self.limits.groups, self.limits.work)
        recorded = ((it, self.record(it.dispatches)) for it in submissions)
        following = next(recorded, None)
        while following:
            submission, recording = following
            with self._flight([recording], budget, used):
                began, following = time.perf_counter(), next(recorded, None)
            self._pace.note(submission, time.perf_counter() - began)

    @contextmanager
    def _flight(
        self, recordings: Sequence[Recording], budget: Budget, used: object
    ) -> Iterator[None]:
        """The block runs while the device does."""
        with self._fair.turn(budget), self._watching():
            self._queue.wait(budget)
            with self._calling():
                self._queue.submit(recordings, used)
                self.dispatches += sum(it.dispatches for it in recordings)
            yield
            self._queue.wait(budget)

    def _pieces(self, array: NDArray[Any], offset: int) -> Iterator[tuple[NDArray[np.uint8], int]]:
        whole, step = array.reshape(-1).view(np.uint8), self.limits.staging_bytes
        self.traffic += len(whole)
        return ((whole[at : at + step], offset + at) for at in range(0, len(whole), step))

    @contextmanager
    def _window(
        self, buffer: DeviceBuffer, at: int, size: int
    ) -> Iterator[tuple[DeviceBuffer, NDArray[np.uint8]]]:
        """The buffer itself if it is mapped, or else a stage, and those bytes of it."""
        with self._calling():
            if buffer.allocation.mapped is None:
                buffer, at = self._pool.lend(size, Place.HOST, self.memory.limit + size), 0
            assert buffer.allocation.mapped is not None
            yield buffer, buffer.allocation.mapped[at : at + size]

    def _make_room(self) -> bool:
        held = self._pool.nbytes
        with self._calling():
            self._pool.trim(0)
        return self._pool.nbytes < held or self.residents.evict()

    def _tidy(self) -> None:
        with suppress(DeviceError):
            while not self._closed.wait(TIDY_SECONDS):
                with self._watching():
                    self._queue.settle(0)
                with self._calling():
                    self._pool.trim()

    @contextmanager
    def _calling(self) -> Iterator[None]:
        """Holds the lock, which is never held while the device is waited for."""
        with self._lock, self._watching():
            if self.lost:
                raise DeviceLost("the Vulkan device was lost")
            if self._closed.is_set():
                raise DeviceError("the Vulkan device is closed")
            yield

    @contextmanager
    def _watching(self) -> Iterator[None]:
        try:
            with translated_errors():
                yield
        except DeviceLost:
            self.lost = True
            raise
