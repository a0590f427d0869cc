"""Takes the steps of some runs of one guide, in dispatches that they share."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cayleyd.compute.vulkan.beam.control import ARRAYS, HEADER, RUN, Grid
from cayleyd.compute.vulkan.beam.tables import Tables
from cayleyd.compute.vulkan.commands import Copy, Dispatch, Shader
from cayleyd.compute.vulkan.device import Device
from cayleyd.compute.vulkan.pages import page_bits
from cayleyd.compute.vulkan.recording import SETS, Recording
from cayleyd.native.budget import Budget

CONTROL_BYTES = 1 << 19
SEVERAL = 8
"""Steps in one recording. The device idles for a moment between two."""


class Member(NamedTuple):
    """A run's counters, and its memory."""

    run: NDArray[np.void]
    start: NDArray[np.uint8]
    """The row of the first state, padded to whole addresses."""
    arrays: Sequence[Sequence[int]]
    """The pages of each of `ARRAYS`, and then of the trail of the steps that it is to take."""

    @property
    def nbytes(self) -> int:
        return RUN.itemsize + len(self.start) + 8 * (2 + sum(map(len, self.arrays)))


class Stepper:
    """It serves one thread at a time. Its dispatches are recorded once, and sized on the device."""

    def __init__(self, device: Device, tables: Tables) -> None:
        self._device, self._tables = device, tables
        self._control = device.buffer(min(CONTROL_BYTES, device.limits.binding_bytes))
        self._mirror = device.buffer(self._control.size, mapped=True)
        self._brackets: dict[int, tuple[Recording, Recording]] = {}
        step = [it for stage in self._stages(1) for it in stage]
        self._one, self._several = self._recorded(step), self._recorded(step * SEVERAL)
        self._cut: dict[int, list[list[Recording]]] = {}

    @property
    def room(self) -> int:
        """For members."""
        return self._control.size - HEADER.itemsize

    def step(self, members: Sequence[Member], parts: int, used: object, budget: Budget) -> float:
        """Brings their counters up to date, and returns the seconds that the device took.

        With several `parts` it takes one step, and each part of each long pass is a submission.
        """
        device, runs = self._device, np.stack([it.run for it in members])
        message = self._message(runs, members, parts)
        device.write(self._mirror, message, 0, budget)
        opening, closing = self._bracket(len(message))
        if parts == 1:
            severals, ones = divmod(int(runs["steps"].max()), SEVERAL)
            submissions = [[*self._several * severals, *self._one * ones]]
        else:
            if parts not in self._cut:
                self._cut[parts] = list(map(self._recorded, self._stages(parts)))
            submissions = list(map(list, self._cut[parts]))
        submissions[0].insert(0, opening)
        submissions[-1].append(closing)
        seconds = sum(device.submit(it, budget, used) for it in submissions)
        device.download(self._mirror, runs, budget, HEADER.itemsize)
        for member, run in zip(members, runs, strict=True):
            member.run[...] = run
        return seconds

    def _bracket(self, size: int) -> tuple[Recording, Recording]:
        """What takes a message of that size in, and what brings the counters back."""
        size = min(1 << (size - 1).bit_length(), self._control.size)
        if size not in self._brackets:
            self._brackets[size] = (
                self._device.record([Copy(self._mirror, 0, self._control, 0, size), self._plan()]),
                self._device.record([Copy(self._control, 0, self._mirror, 0, size)]),
            )
        return self._brackets[size]

    def _message(
        self, runs: NDArray[np.void], members: Sequence[Member], parts: int
    ) -> NDArray[np.uint8]:
        tile_size = self._tables.tile_size(int(runs["width"].sum()))
        header = np.array((0, len(members), parts, tile_size), HEADER)
        first = -(-(header.nbytes + runs.nbytes) // 8)
        pages: list[int] = []
        firsts: list[int] = []
        for member in members:
            pages += member.start.view(np.uint64).tolist()
            row = self._control.allocation.address + 8 * (first + len(pages)) - len(member.start)
            for array in [row], *member.arrays:
                firsts.append(first + len(pages))
                pages += array
        names = "start", *ARRAYS, "trail"
        for number, name in enumerate(names):
            runs[name] = firsts[number :: len(names)]
        counters = (header.tobytes() + runs.tobytes()).ljust(8 * first, b"\0")
        return np.frombuffer(counters + np.array(pages, np.uint64).tobytes(), np.uint8)

    def _recorded(self, dispatches: list[Dispatch]) -> list[Recording]:
        size = SETS if len({it.buffers for it in dispatches}) > SETS else len(dispatches)
        firsts = range(0, len(dispatches), size)
        return [self._device.record(dispatches[at : at + size], repeated=True) for at in firsts]

    def _stages(self, parts: int) -> Iterator[list[Dispatch]]:
        """One step."""
        tables, control, every = self._tables, (self._control,), range(parts)
        claiming, building = (*control, tables.steps, *tables.hashing), (*control, tables.steps)

        def dispatch(name: str, grid: Grid, part: int) -> Dispatch:
            return Dispatch(Shader(name), control, self._constants(part), grid=grid)

        for part in every:
            yield [
                Dispatch(shader, control + buffers, self._constants(part) + own, grid=Grid.SCORE)
                for shader, buffers, own in tables.passes
            ]
        yield [dispatch("beam_cutoff", Grid.CUTOFF, 0)]
        for part in every:
            shader = Shader("beam_claim", tables.shape)
            yield [Dispatch(shader, claiming, self._constants(part), grid=Grid.TILES)]
        yield [dispatch("beam_tally", Grid.TALLY, part) for part in every]
        for part in every:
            shader = Shader("beam_build", tables.shape)
            yield [Dispatch(shader, building, self._constants(part), grid=Grid.TILES)]
        yield [self._plan()]

    def _plan(self) -> Dispatch:
        return Dispatch(Shader("beam_plan"), (self._control,), self._constants(0), 1)

    def _constants(self, part: int) -> tuple[int, ...]:
        tables, no_threads = self._tables, (0, 0)
        sizes = page_bits(self._device), tables.moves, tables.tile_parents
        return *no_threads, *sizes, part
