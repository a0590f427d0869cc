"""An open Vulkan device: it lends buffers, moves bytes, and runs shaders within its limits."""

import os
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import vulkan as vk
from numpy.typing import NDArray

from cayleyd import machine
from cayleyd.compute.fairness import FairQueue
from cayleyd.compute.vulkan.buffers import DeviceBuffer, Pool, capacity_for, shares_memory
from cayleyd.compute.vulkan.driver import (
    Adapter,
    Handle,
    adapters,
    open_instance,
    translated_errors,
)
from cayleyd.compute.vulkan.pipelines import GROUP, SETS, Pipelines
from cayleyd.compute.vulkan.queue import Queue
from cayleyd.compute.vulkan.residents import Residents
from cayleyd.errors import DeviceError, DeviceLost, NoSuchDevice, OutOfMemory, PastLimit
from cayleyd.memory import Memory
from cayleyd.native.budget import Budget

NONE = 0xFFFFFFFF
"""As dispatch.glsl has it."""
HEAP_SHARE, HOST_SHARE = 0.8, 0.25
"""The device's budget by default: that much of its memory, and of the host's where that is it."""
SUBMISSION_SECONDS = 0.04
"""What a submission aims to stay under. Longer ones would waste less on the host, but delay
cancellation, other requests and the desktop."""
FIRST_WORK = 1 << 24
MOST_DISPATCHES = 512


@dataclass(frozen=True)
class Limits:
    """Lavapipe enforces none of its own, so all are enforced here."""

    binding_bytes: int
    groups: int
    work: int
    """The most loop trips of all threads in a submission, however fast the last ones were."""
    staged: bool
    """Whether bytes reach the device's buffers by way of a mapped one."""
    batched_width: int
    """Beams up to this wide leave the device mostly idle, and so share dispatches."""
    ball_states: int
    """A larger goal ball would shorten runs, but take a large part of a request to index."""
    trips: int = 1 << 14
    """The loop trips of one thread. Lavapipe silently ends loops at four times as many."""
    staging_bytes: int = 1 << 24

    @staticmethod
    def of(adapter: Adapter) -> "Limits":
        return Limits(
            binding_bytes=min(adapter.binding_bytes, 1 << (31 if adapter.discrete else 30)),
            groups=adapter.groups,
            work=1 << (23 if adapter.software else 33 if adapter.discrete else 29),
            staged=not shares_memory(adapter),
            ball_states=1 << (18 if adapter.software else 26),
            batched_width=1 << (8 if adapter.software else 13),
        )


def _memory_limit(adapter: Adapter) -> int:
    if asked := os.environ.get("CAYLEY_DEVICE_MEMORY", "").strip():
        if not asked.isdecimal():
            raise DeviceError(f"CAYLEY_DEVICE_MEMORY must be a number of MiB, but is {asked!r}")
        return int(asked) << 20
    own = int(HEAP_SHARE * adapter.memory_bytes)
    return own if adapter.discrete else min(own, int(HOST_SHARE * machine.usable_memory()))


class Job(NamedTuple):
    """A shader's threads. It sees all that the jobs before it wrote."""

    shader: str
    buffers: Sequence[DeviceBuffer]
    constants: Sequence[int]
    """Those that follow the range of threads."""
    threads: int
    trips: int
    """About how many loop trips a thread takes."""


class _Dispatch(NamedTuple):
    job: Job
    first: int
    end: int


def fill(buffer: DeviceBuffer, value: int) -> Job:
    return Job("fill", (buffer,), (value,), buffer.size // 4, 1)


class Device:
    """Any thread may call it. Users take turns, a submission at a time."""

    def __init__(self, number: int = 0, validate: bool = False, software: bool = True) -> None:
        self.name = f"vulkan:{number}"
        self.lost = False
        self.traffic = self.dispatches = 0
        """The bytes that have crossed to or from the host, and the dispatches so far."""
        self._lock = threading.Lock()
        self._fair = FairQueue()
        self._closed = False
        self._pace = FIRST_WORK  # the work that has lately fitted a submission
        with translated_errors(), ExitStack() as cleanup:
            found = adapters(open_instance(cleanup, validate))
            if number >= len(found):
                names = ", ".join(f"vulkan:{i} ({one.name})" for i, one in enumerate(found))
                raise NoSuchDevice(f"there is no device {self.name}: choose from {names}")
            self.adapter = adapter = found[number]
            if adapter.software and not software:
                raise DeviceError(f"{adapter.name} is a software driver")
            self.limits, self.memory = Limits.of(adapter), Memory(_memory_limit(adapter))
            self.residents = Residents(self.memory)
            queues = [
                vk.VkDeviceQueueCreateInfo(
                    queueFamilyIndex=adapter.queue_family, queueCount=1, pQueuePriorities=[1.0]
                )
            ]
            info = vk.VkDeviceCreateInfo(pQueueCreateInfos=queues)
            device = vk.vkCreateDevice(adapter.handle, info, None)
            cleanup.callback(vk.vkDestroyDevice, device, None)
            self._pool = Pool(device, adapter, self._lock)
            cleanup.callback(self._pool.close)
            self._pipelines = Pipelines(device, cleanup)
            self._queue = Queue(device, adapter.queue_family, cleanup)
            self._cleanup = cleanup.pop_all()

    def describe(self) -> str:
        held = f"{self._pool.nbytes / 2**20:,.1f} of {self.memory.limit >> 20:,} MiB"
        state = "lost" if self.lost else held
        return f"{self.name}: {self.adapter.name}, {self.adapter.kind}, {state}"

    @property
    def shaders_run(self) -> set[str]:
        return self._pipelines.names

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._cleanup.close()

    def buffer(self, size: int) -> DeviceBuffer:
        """Makes room by dropping cold residents, whether the budget or the driver lacks it."""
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
        while True:
            try:
                with self._turn():
                    return self._pool.lend(size, not self.limits.staged, lease)
            except OutOfMemory:
                if not self._make_room():
                    raise

    def upload(self, array: NDArray[Any], budget: Budget) -> DeviceBuffer:
        buffer = self.buffer(array.nbytes)
        self.write(buffer, array, 0, budget)
        return buffer

    def write(self, buffer: DeviceBuffer, array: NDArray[Any], offset: int, budget: Budget) -> None:
        source = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
        for first in range(0, len(source), self.limits.staging_bytes):
            budget.check()
            piece, at = source[first : first + self.limits.staging_bytes], offset + first
            with self._turn():
                self.traffic += len(piece)
                if (mapped := buffer.allocation.mapped) is not None:
                    mapped[at : at + len(piece)] = piece
                    continue
                stage, window = self._stage(len(piece))
                window[:] = piece
                with self._queue.submission():
                    self._queue.copy(stage, 0, buffer, at, len(piece))

    def download(self, buffer: DeviceBuffer, array: NDArray[Any], offset: int = 0) -> None:
        """Fills a contiguous array."""
        target = array.reshape(-1).view(np.uint8)
        for first in range(0, len(target), self.limits.staging_bytes):
            piece, at = target[first : first + self.limits.staging_bytes], offset + first
            with self._turn():
                self.traffic += len(piece)
                if (mapped := buffer.allocation.mapped) is not None:
                    piece[:] = mapped[at : at + len(piece)]
                    continue
                stage, window = self._stage(len(piece))
                with self._queue.submission():
                    self._queue.copy(buffer, at, stage, 0, len(piece))
                piece[:] = window

    def read(self, buffer: DeviceBuffer, count: int, first: int = 0) -> NDArray[np.uint32]:
        self.download(buffer, uints := np.empty(count, np.uint32), 4 * first)
        return uints

    def run(self, jobs: Iterable[Job], budget: Budget) -> None:
        for dispatches in self._submissions(jobs):
            with self._fair.turn(budget), self._turn():
                for job, _, _ in dispatches:  # compiling is no part of the pace
                    self._pipelines.named(job.shader)
                began = time.perf_counter()
                self._submit(dispatches)
                self._note_pace(dispatches, time.perf_counter() - began)

    def _submit(self, dispatches: list[_Dispatch]) -> None:
        pipelines = self._pipelines
        sets: dict[tuple[DeviceBuffer, ...], Handle] = {}
        with self._queue.submission():
            for job, first, end in dispatches:
                if (buffers := tuple(job.buffers)) not in sets:
                    sets[buffers] = pipelines.descriptors(len(sets), buffers)
                self._queue.dispatch(
                    pipelines.named(job.shader),
                    pipelines.layout,
                    sets[buffers],
                    (first, end, *job.constants),
                    -(-(end - first) // GROUP),
                )
        self.dispatches += len(dispatches)

    def _note_pace(self, dispatches: list[_Dispatch], seconds: float) -> None:
        work = sum((end - first) * job.trips for job, first, end in dispatches)
        if 2 * work >= min(self._pace, self.limits.work):
            fits = int(work * SUBMISSION_SECONDS / seconds)
            self._pace = max(FIRST_WORK >> 4, min(fits, 2 * self._pace, self.limits.work))

    def _submissions(self, jobs: Iterable[Job]) -> Iterator[list[_Dispatch]]:
        dispatches: list[_Dispatch] = []
        sets: set[tuple[DeviceBuffer, ...]] = set()
        work = 0
        for job in jobs:
            first = 0
            while first < job.threads:
                most = min(self._pace, self.limits.work)
                step = GROUP * max(1, min(self.limits.groups, most // job.trips // GROUP))
                end = min(first + step, job.threads)
                cost = (end - first) * job.trips
                full = len(sets) == SETS or len(dispatches) == MOST_DISPATCHES
                if dispatches and (full or work + cost > most):
                    yield dispatches
                    dispatches, sets, work = [], set(), 0
                dispatches.append(_Dispatch(job, first, end))
                sets.add(tuple(job.buffers))
                first, work = end, work + cost
        if dispatches:
            yield dispatches

    def _make_room(self) -> bool:
        held = self._pool.nbytes
        with self._turn():
            self._pool.drain()
        return self._pool.nbytes < held or self.residents.evict()

    def _stage(self, size: int) -> tuple[DeviceBuffer, NDArray[np.uint8]]:
        stage = self._pool.lend(size, mapped=True)
        assert stage.allocation.mapped is not None
        return stage, stage.allocation.mapped[:size]

    @contextmanager
    def _turn(self) -> Iterator[None]:
        with self._lock:
            if self.lost:
                raise DeviceLost("the Vulkan device was lost")
            if self._closed:
                raise DeviceError("the Vulkan device is closed")
            try:
                with translated_errors():
                    yield
            except DeviceLost:
                self.lost = True
                raise
