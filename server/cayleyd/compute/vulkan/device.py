"""An open Vulkan device: it lends buffers, moves bytes, and runs shaders within its limits."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import vulkan as vk
from numpy.typing import NDArray

from cayleyd.compute.vulkan.buffers import DeviceBuffer, Pool, capacity_for, shares_memory
from cayleyd.compute.vulkan.driver import Adapter, best_adapter, open_instance, translated_errors
from cayleyd.compute.vulkan.pipelines import GROUP, SETS, Pipelines
from cayleyd.compute.vulkan.queue import Queue
from cayleyd.errors import DeviceError, PastLimit
from cayleyd.native.budget import Budget


@dataclass(frozen=True)
class Limits:
    """Lavapipe enforces none of its own, so all are enforced here."""

    binding_bytes: int
    groups: int
    work: int
    """The loop trips of all threads in a submission. More would delay cancellation."""
    staged: bool
    """Whether bytes reach the device's buffers by way of a mapped one."""
    trips: int = 1 << 14
    """The loop trips of one thread. Lavapipe silently ends loops at four times as many."""
    staging_bytes: int = 1 << 24

    @staticmethod
    def of(adapter: Adapter) -> "Limits":
        return Limits(
            binding_bytes=min(adapter.binding_bytes, 1 << 30),  # what every driver can allocate
            groups=adapter.groups,
            work=1 << (21 if adapter.kind == "software" else 28),
            staged=not shares_memory(adapter),
        )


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


class Device:
    """Any thread may call it. Requests take turns, a submission at a time."""

    def __init__(self, validate: bool = False) -> None:
        self._lock = threading.Lock()
        self._closed = False
        with translated_errors(), ExitStack() as cleanup:
            self.adapter = adapter = best_adapter(open_instance(cleanup, validate))
            self.limits = Limits.of(adapter)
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
        held = self._pool.nbytes / 2**20
        return f"vulkan: {self.adapter.name}, {self.adapter.kind}, {held:,.1f} MiB of buffers"

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._cleanup.close()

    def buffer(self, size: int, budget: Budget) -> DeviceBuffer:
        if size > self.limits.binding_bytes:
            raise PastLimit(
                f"a buffer of {size:,} bytes is past the Vulkan device's limit of"
                f" {self.limits.binding_bytes:,}: use the cpu device"
            )
        size = -(-size // 4) * 4  # shaders read whole uints
        lease = budget.memory.lease(capacity_for(size))
        with self._turn():
            return self._pool.lend(size, not self.limits.staged, lease)

    def upload(self, array: NDArray[Any], budget: Budget) -> DeviceBuffer:
        source = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
        buffer = self.buffer(len(source), budget)
        for first in range(0, len(source), self.limits.staging_bytes):
            budget.check()
            piece = source[first : first + self.limits.staging_bytes]
            with self._turn():
                if (mapped := buffer.allocation.mapped) is not None:
                    mapped[first : first + len(piece)] = piece
                    continue
                stage, window = self._stage(len(piece))
                window[:] = piece
                with self._queue.submission():
                    self._queue.copy(stage, 0, buffer, first, len(piece))
        return buffer

    def download(self, buffer: DeviceBuffer, array: NDArray[Any]) -> None:
        """Fills a contiguous array from the start of `buffer`."""
        target = np.frombuffer(array.data, np.uint8)
        for first in range(0, len(target), self.limits.staging_bytes):
            piece = target[first : first + self.limits.staging_bytes]
            with self._turn():
                if (mapped := buffer.allocation.mapped) is not None:
                    piece[:] = mapped[first : first + len(piece)]
                    continue
                stage, window = self._stage(len(piece))
                with self._queue.submission():
                    self._queue.copy(buffer, first, stage, 0, len(piece))
                piece[:] = window

    def run(self, jobs: Iterable[Job], budget: Budget) -> None:
        pipelines = self._pipelines
        for dispatches in self._submissions(jobs):
            budget.check()
            with self._turn(), self._queue.submission():
                for slot, (job, first, end) in enumerate(dispatches):
                    self._queue.dispatch(
                        pipelines.named(job.shader),
                        pipelines.layout,
                        pipelines.descriptors(slot, job.buffers),
                        (first, end, *job.constants),
                        -(-(end - first) // GROUP),
                    )

    def _submissions(self, jobs: Iterable[Job]) -> Iterator[list[_Dispatch]]:
        dispatches: list[_Dispatch] = []
        work = 0
        for job in jobs:
            step = GROUP * max(1, min(self.limits.groups, self.limits.work // job.trips // GROUP))
            for first in range(0, job.threads, step):
                end = min(first + step, job.threads)
                work += (cost := (end - first) * job.trips)
                if dispatches and (work > self.limits.work or len(dispatches) == SETS):
                    yield dispatches
                    dispatches, work = [], cost
                dispatches.append(_Dispatch(job, first, end))
        if dispatches:
            yield dispatches

    def _stage(self, size: int) -> tuple[DeviceBuffer, NDArray[np.uint8]]:
        stage = self._pool.lend(size, mapped=True)
        assert stage.allocation.mapped is not None
        return stage, stage.allocation.mapped[:size]

    @contextmanager
    def _turn(self) -> Iterator[None]:
        with self._lock, translated_errors():
            if self._closed:
                raise DeviceError("the Vulkan device is closed")
            yield
