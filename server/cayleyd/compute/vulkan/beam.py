"""A beam whose states never leave the device. The host sees a few counters, and the final path."""

import math
import weakref
from contextlib import suppress
from functools import partial

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Word
from cayleyd.compute.beams import TableLayout, Widths
from cayleyd.compute.vulkan import guide
from cayleyd.compute.vulkan.beam_batch import BeamBatch, Capacity, StepRequest, new_run, widest
from cayleyd.compute.vulkan.device import NONE, Device
from cayleyd.compute.vulkan.residents import Resident
from cayleyd.descriptions import Description
from cayleyd.errors import OutOfMemory, PastLimit
from cayleyd.native.budget import Budget

MEMBERS = 16
"""The narrow beams that can share dispatches. Further ones have buffers of their own."""
HEADROOM = 2
"""A beam has room to widen by this factor, if asked."""
TRAIL_ALLOWANCE = 4 * 128
"""The bytes of trail for which each place in a layer is expected to need room."""


class ResidentBeam:
    """As `native.beam.Beam`, but that `actions` and `row` serve only a run that arrived."""

    def __init__(
        self,
        device: Device,
        layout: TableLayout,
        start: NDArray[np.uint8],
        widths: Widths,
        seed: int,
        budget: Budget,
    ) -> None:
        self._device, self._layout = device, layout
        try:
            self._tables = guide.tables(device, layout.scoring, budget)
            self._ball = guide.ball(device, layout, budget)
        except OutOfMemory as limit:  # which no narrower beam would change
            raise PastLimit(f"the puzzle's tables do not fit: {limit}") from None
        self._run = new_run(seed, min(layout.ball_score, NONE))
        self._actions: Word = np.empty(0, np.int32)
        self._shared: Resident[BeamBatch] | None = None
        self.cost = self.expanded = 0
        self.remaining, self.over = -1, False

        key = layout.ball.moves.pack(layout.guide.state(start)[None])
        self._most = min(widths.most, HEADROOM * widths.first)
        self._batch, self._member = self._shared_batch(budget) or self._own_batch(widths, budget)
        self._batch.place(self._member, key, budget)
        self.width = widths.first
        if (number := layout.ball.number(key[0])) is not None:
            self._arrive(number)

    @property
    def width(self) -> int:
        return int(self._run["width"])

    @width.setter
    def width(self, width: int) -> None:
        self._run["width"] = width = max(1, min(width, self._most))
        self._run["room"] = Capacity.of(width).layer

    @property
    def best_score(self) -> int:
        return int(self._run["best_score"])

    def advance(self, states: int, cost_limit: int, patience: int, budget: Budget) -> None:
        run, until = self._run, self.expanded + states
        cost_limit += self._layout.ball.depth - self._ball.value.depth
        run["cost_limit"], run["patience"] = max(0, min(cost_limit, NONE)), min(patience, NONE)
        while not self.over and self.expanded < until:
            stalled = self.cost - int(run["best_cost"]) >= patience
            if self.cost >= cost_limit or stalled or not run["count"]:
                self.over = True
                return
            budget.check()
            wanted = min(until - self.expanded, NONE // 2)
            run["expanded"], run["until"], run["steps"] = 0, wanted, -(-wanted // self.width)
            # Other runs share a narrow one's steps, which are short, so those are never cut off.
            allowed = Budget(math.inf, 1, budget.memory) if self._shared else budget
            self._batch.serve(StepRequest(self._member, run), allowed)
            self.cost, self.expanded = int(run["cost"]), self.expanded + int(run["expanded"])
            if run["arrival"] != NONE:
                self._actions = self._batch.trace(self._member, run, budget)
                self._arrive(int(run["arrival"]))

    def actions(self) -> Word:
        return self._actions

    def row(self) -> NDArray[np.uint8]:
        ball = self._layout.ball
        return self._layout.guide.row(ball.moves.unpack(ball.key(self._arrival)[None])[0])

    def _arrive(self, number: int) -> None:
        self._arrival, self.over = number, True
        self.remaining = int(np.cumsum(self._layout.ball.sizes).searchsorted(number, "right"))

    def _shared_batch(self, budget: Budget) -> tuple[BeamBatch, int] | None:
        device, scoring = self._device, self._layout.scoring
        if self._most > device.limits.batched_width:
            return None
        with suppress(OutOfMemory, PastLimit, IndexError):  # no room for a batch, or no place in it
            key = "batch", scoring.identity, self._ball.value.depth
            shared = device.residents.get(key, partial(self._gather, budget), budget)
            member = shared.value.vacant.pop()
            weakref.finalize(self, _vacate, shared.value.vacant, member)
            self._shared = shared
            return shared.value, member
        return None

    def _gather(self, budget: Budget) -> Resident[BeamBatch]:
        device, width = self._device, self._device.limits.batched_width
        batch = BeamBatch(device, self._tables, self._ball, MEMBERS, width, budget)
        room = f"room for {MEMBERS} beams of {width:,} on {{}}"
        return Resident(batch, Description(room, self._layout.scoring.name), batch.nbytes)

    def _own_batch(self, widths: Widths, budget: Budget) -> tuple[BeamBatch, int]:
        device, tables = self._device, self._tables.value
        limit = widest(device, tables)
        if widths.exact and widths.first > limit:
            raise PastLimit(
                f"a width of {widths.first:,} is past this device's limit of {limit:,} here"
            )
        if not widths.exact:
            a_state = 3 * tables.layout.key_bytes + 12 * tables.quads + 2 * TRAIL_ALLOWANCE
            room = device.memory.limit - self._tables.nbytes - self._ball.nbytes
            self._most = max(1, min(self._most, limit, room // a_state))
        while True:
            try:
                return BeamBatch(device, self._tables, self._ball, 1, self._most, budget), 0
            except OutOfMemory:
                if widths.exact or self._most == 1:
                    raise
            self._most //= 2


def _vacate(vacant: list[int], member: int) -> None:
    """The lowest number is taken first, since dispatches reach up to the highest in use."""
    vacant.append(member)
    vacant.sort(reverse=True)
