"""The buffers of one or more beams that step in the same dispatches. beam.glsl has their layout."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Keys, Word
from cayleyd.compute.vulkan.buffers import DeviceBuffer
from cayleyd.compute.vulkan.device import NONE, Device, Job, fill
from cayleyd.compute.vulkan.guide import Ball, Pass, Tables
from cayleyd.compute.vulkan.pipelines import GROUP
from cayleyd.compute.vulkan.residents import Resident
from cayleyd.compute.vulkan.store import offsets
from cayleyd.native.budget import Budget

_COUNTERS = (
    "steps width room seed ball_score until cost_limit patience cost count expanded best_score"
    " best_cost arrival node forget remembered bids cutoff below ties taken least"
)
RUN = np.dtype([*((name, np.uint32) for name in _COUNTERS.split()), ("surplus", np.float32)])

LEAST_MEMORY, MEMORY_LAYERS, MOST_SURPLUS = 1 << 15, 3, 3
"""As beam_close.comp has them."""
TRAIL_BYTES, TRAIL_STEPS = 1 << 28, 128
"""The trail grows by a buffer within both."""
MOST_STEPS = 48
"""In one request. Those that follow the end of a run are recorded in vain."""
_FIRST, _LAST = 1, 2  # as beam_score.comp has them


class Capacity(NamedTuple):
    """How many states a run of some width may have in a layer, among the chosen, and as seen."""

    layer: int
    chosen: int
    seen: int

    @staticmethod
    def of(width: int) -> "Capacity":
        """A layer has some slack, since how many of the chosen will be new is only guessed."""
        chosen, remembered = MOST_SURPLUS * width, max(LEAST_MEMORY, MEMORY_LAYERS * width)
        return Capacity(width + width // 2 + 2, chosen, -(-(remembered + chosen) // 192) * 256)


def widest(device: Device, tables: Tables) -> int:
    """The widest beam whose every buffer fits a binding."""
    room = device.limits.binding_bytes
    a_state = max(tables.layout.key_bytes, 8 * tables.quads)
    return min((room // a_state - 2) * 2 // 3, (room - 2048) // 64)


@dataclass(eq=False)
class StepRequest:
    """Asks for a run's next steps. Whoever serves it leaves the run's new counters in `run`."""

    member: int
    run: NDArray[np.void]
    served: bool = False


class BeamBatch:
    """Any thread may bring a request, and serves those that wait along with its own."""

    def __init__(
        self,
        device: Device,
        held: Resident[Tables],
        ball: Resident[Ball],
        members: int,
        width: int,
        budget: Budget,
    ) -> None:
        self._device, self._tables, self._ball = device, held.value, ball.value
        self._residents, tables = (held, ball), held.value  # so that neither is uploaded twice
        self._members, self._capacity = members, Capacity.of(width)
        self.vacant = list(range(members))[::-1]
        self._waiting: list[StepRequest] = []
        self._lock = threading.Lock()

        layer, chosen, seen = (members * room for room in self._capacity)
        groups = _span(max(self._capacity.layer * tables.quads, self._capacity.chosen)) // GROUP
        keys = layer * tables.layout.key_bytes
        sizes = members * RUN.itemsize, keys, keys, 4 * layer, 8 * layer * tables.quads
        rest = 4 * members * tables.bins, 8 * members * (groups + 1), 8 * chosen, 8 * seen
        self._work = [device.buffer(size) for size in (*sizes, *rest)]
        self._runs, self._even, *_, histogram, _, _, _ = self._work
        device.run([fill(histogram, 0)], budget)
        room = min(TRAIL_BYTES, device.limits.binding_bytes)
        self._trail_steps = max(1, min(TRAIL_STEPS, room // (4 * layer)))
        self._trail: list[DeviceBuffer] = []
        self._trail_for(0)

    @property
    def nbytes(self) -> int:
        return sum(buffer.size for buffer in self._work + self._trail)

    def place(self, member: int, start: Keys, budget: Budget) -> None:
        self._device.write(self._even, start, member * self._capacity.layer * start.nbytes, budget)

    def serve(self, request: StepRequest, budget: Budget) -> None:
        """If the budget ends in the middle of a step, no run of the batch can go on."""
        self._waiting.append(request)
        with self._lock:
            if request.served:
                return
            try:
                leg = self._leg(request)
                requests = [one for one in self._waiting[:] if self._leg(one) == leg]
                self._step(requests, leg, budget)
            except BaseException:
                self._waiting.remove(request)
                raise
            for one in requests:
                one.served = True
                self._waiting.remove(one)

    def trace(self, member: int, run: NDArray[np.void], budget: Budget) -> Word:
        """The moves that led to the state that arrived."""
        device, cost, some = self._device, int(run["cost"]), self._tables.passes[0]
        path = device.buffer(4 * cost)
        with self._lock:
            device.write(self._runs, run, member * RUN.itemsize, budget)
            buffers, constants = self._buffers(some, 0), self._constants(0, member, some)
            jobs = [Job("beam_arrival", buffers, constants, int(run["count"]), 2)]
            for leg in reversed(range(-(-cost // self._trail_steps))):
                end = min(cost, (leg + 1) * self._trail_steps)
                buffers, constants = self._buffers(some, leg), self._constants(end, member, some)
                jobs.append(Job("beam_trace", (*buffers, path), constants, 1, self._trail_steps))
            device.run(jobs, budget)
        return device.read(path, cost).astype(np.int32)

    def _leg(self, request: StepRequest) -> int:
        """The buffer of the trail that it writes to. Requests that are served together share it."""
        return int(request.run["cost"]) // self._trail_steps

    def _trail_for(self, leg: int) -> None:
        if leg == len(self._trail):
            size = 4 * self._members * self._trail_steps * self._capacity.layer
            self._trail.append(self._device.buffer(size))

    def _step(self, requests: list[StepRequest], leg: int, budget: Budget) -> None:
        self._trail_for(leg)
        runs = np.zeros(1 + max(request.member for request in requests), RUN)
        for request in requests:
            runs[request.member] = request.run
        left = self._trail_steps - runs["cost"] % self._trail_steps
        runs["steps"] = np.minimum(runs["steps"], np.minimum(left, MOST_STEPS))
        self._device.write(self._runs, runs, 0, budget)
        self._device.run(self._jobs(runs, leg), budget)
        self._device.download(self._runs, runs)
        for request in requests:
            request.run[...] = runs[request.member]

    def _jobs(self, runs: NDArray[np.void], leg: int) -> Iterator[Job]:
        """Early layers are small, and so are their dispatches."""
        parents, room = int(runs["count"].max()), int(runs["room"].max())
        chosen = MOST_SURPLUS * int(runs["width"].max())
        for _ in range(int(runs["steps"].max())):
            children = parents * self._tables.moves
            yield from self._one_step(len(runs), parents, min(chosen, children), leg)
            parents = min(room, children)

    def _one_step(self, members: int, parents: int, chosen: int, leg: int) -> Iterator[Job]:
        tables, totals = self._tables, self._work[6]
        cells, passes = tables.layout.cells, tables.passes
        # A thread that forgets must not have too many slots to clear.
        least = 4 * self._capacity.seen // self._device.limits.trips
        quads, taken = _span(parents * tables.quads), _span(chosen)

        def job(shader: str, span: int, trips: int, flag: int = 0, some: Pass = passes[0]) -> Job:
            constants = self._constants(span, flag, some)
            return Job(shader, self._buffers(some, leg), constants, members * span, trips)

        for some in passes:
            flag = _FIRST * (some is passes[0]) | _LAST * (some is passes[-1])
            trips = cells + (some.end_view - some.first_view) * (tables.view_size + 1)
            yield job("beam_score", max(quads, _span(least)), trips, flag, some)
        yield job("beam_cutoff", GROUP, 2 * -(-tables.bins // GROUP))
        yield job("beam_choose", quads, 8)
        yield offsets(totals, quads // GROUP, members)
        yield job("beam_choose", quads, 12, flag=1)
        yield job("beam_claim", taken, cells)
        yield job("beam_build", taken, 8)
        yield offsets(totals, taken // GROUP, members)
        yield job("beam_build", taken, cells, flag=1)
        yield job("beam_close", taken, 1)._replace(threads=members)

    def _buffers(self, some: Pass, leg: int) -> tuple[DeviceBuffer, ...]:
        tables, segment = self._tables, self._ball.segment
        guide = tables.permutations, tables.guide, some.entries
        return *guide, *self._work, self._trail[leg], segment.keys, segment.slots

    def _constants(self, span: int, flag: int, some: Pass) -> tuple[int, ...]:
        tables, entry_count = self._tables, some.entries.size // (4 * self._tables.entry_words)
        shape = *tables.layout, tables.moves, tables.quads, tables.bins, 2 * self._ball.segment.room
        views = some.first_view, some.end_view, tables.view_size, tables.entry_words, entry_count
        return *shape, *self._capacity, self._trail_steps, span, flag, *views, tables.distinct


def new_run(seed: int, ball_score: int) -> NDArray[np.void]:
    run = np.zeros((), RUN)
    run["seed"], run["ball_score"] = (seed ^ seed >> 32) & NONE, ball_score
    run["count"] = run["forget"] = run["surplus"] = 1
    run["best_score"] = run["arrival"] = NONE
    return run


def _span(threads: int) -> int:
    """No workgroup serves two runs."""
    return max(1, -(-threads // GROUP)) * GROUP
