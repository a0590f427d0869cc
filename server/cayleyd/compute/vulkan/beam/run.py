"""One run of the beam on a device. The host sees a few counters, and the final path."""

import math
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Word
from cayleyd.compute.beams import Stride, TableLayout, Widths
from cayleyd.compute.vulkan.beam import ball, storage
from cayleyd.compute.vulkan.beam.control import FORGOTTEN, Capacity, new_run
from cayleyd.compute.vulkan.beam.guide import resident_guide
from cayleyd.compute.vulkan.beam.stepper import Member
from cayleyd.compute.vulkan.commands import NONE
from cayleyd.compute.vulkan.device import Device
from cayleyd.errors import OutOfMemory, PastLimit
from cayleyd.native.budget import Budget

HEADROOM = 1.5
"""A beam has room to widen by this factor, if asked."""
FREE_SHARE = 0.8
"""Of what the device has free, the most for one beam. The rest is for whoever comes next."""
USUAL_STEPS = 128
MOST_STEPS = 64
"""In one submission. Those that follow the end of a run are dispatched in vain."""
MOST_PARTS = 256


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
        self._device, self._layout, self._row = device, layout, start
        try:
            self._guide = resident_guide(device, layout.scoring, budget)
            self._ball = ball.resident(device, layout, budget)
        except OutOfMemory as limit:  # which no narrower beam would change
            raise PastLimit(f"the puzzle's tables do not fit: {limit}") from None
        row = self._guide.value.tables.tokens.row(*layout.places(start))
        self._start = np.concatenate([row, np.zeros(-len(row) % 8, np.uint8)])
        self._actions: Word = np.empty(0, np.int32)
        self.cost = self.expanded = self._until = 0
        self.remaining = layout.remaining(start)
        self.over = self.remaining >= 0
        first, self._most, self._storage = self._allocate(widths)
        self._run = run = new_run(seed, layout.ball_score, layout.copies)
        run["ball_slots"], run["trail_pages"] = self._ball.value.slots, self._storage.trail_pages
        run["slots"], self.width = Capacity.of(self._most).slots, first

    @property
    def width(self) -> int:
        return self._width

    @width.setter
    def width(self, width: int) -> None:
        self._run["width"] = self._width = max(1, min(width, self._most))
        self._run["room"] = self._room = Capacity.of(self._width).layer

    @property
    def best_score(self) -> int:
        return int(self._run["best_score"])

    def advance(self, states: int, cost_limit: int, patience: int, budget: Budget) -> None:
        self._aim(states, cost_limit, patience)
        while self._due:
            _step([self], budget)

    def actions(self) -> Word:
        return self._actions

    def row(self) -> NDArray[np.uint8]:
        return self._row

    def _allocate(self, widths: Widths) -> tuple[int, int, storage.Storage]:
        device, tables = self._device, self._guide.value.tables
        limit, steps = storage.widest(tables), widths.steps or USUAL_STEPS
        if widths.exact and widths.first > limit:
            raise PastLimit(
                f"a width of {widths.first:,} is past this device's limit of {limit:,} here"
            )
        first, most = widths.first, min(limit, widths.most, int(HEADROOM * widths.first))
        if widths.exact:
            return first, most, storage.Storage(device, tables, first, most, 0)
        cold = (it for it in device.residents.held() if it not in (self._guide, self._ball))
        room = FREE_SHARE * (device.free_bytes + sum(it.nbytes for it in cold))
        while True:
            first = min(first, most)
            if most == 1 or storage.expected_bytes(tables, first, most, steps) <= room:
                try:
                    return first, most, storage.Storage(device, tables, first, most, steps)
                except OutOfMemory:
                    if most == 1:
                        raise
                    room = storage.expected_bytes(tables, first, most, steps) / 2
            most = most * 7 // 8

    def _aim(self, states: int, cost_limit: int, patience: int) -> None:
        cost_limit += self._layout.ball.depth - self._ball.value.depth
        self._run["cost_limit"] = max(0, min(cost_limit, NONE))
        self._run["patience"], self._until = min(patience, NONE), self.expanded + states
        self.over |= self._due and self._stalled

    @property
    def _due(self) -> bool:
        return not self.over and self.expanded < self._until

    @property
    def _stalled(self) -> bool:
        run = self._run
        lost = self.cost - int(run["best_cost"]) >= run["patience"] or not run["count"]
        return bool(lost or self.cost >= run["cost_limit"])

    def _parts(self, fitting: int) -> int:
        """Into how many its next step is to be cut, for time and for the limit on workgroups."""
        tables, count = self._guide.value.tables, int(self._run["count"])
        states = max(count, min(self._width, count * tables.moves))
        a_state = max(1 / tables.tile_parents, tables.moves / tables.tile_size(self._width))
        forgetting = int(self._run["slots"]) / FORGOTTEN
        groups = 1 + max(forgetting, (max(count, self._room) + 4) * a_state)
        needed = max(min(MOST_PARTS, states / fitting), groups / self._device.limits.groups)
        return 1 << (math.ceil(needed) - 1).bit_length()

    def _member(self, steps: int) -> Member:
        run, wanted = self._run, min(self._until - self.expanded, NONE // 2)
        needed = -(-wanted // self._width) * 17 // 16  # layers may be a little short of the width
        steps = min(steps, needed, int(run["cost_limit"]) - self.cost)
        run["expanded"], run["until"], run["steps"] = 0, wanted, steps
        trail = self._storage.trail(self.cost, int(run["count"]), self._room, steps)
        return Member(run, self._start, [*self._storage.arrays, self._ball.value.pages, trail])

    def _conclude(self, budget: Budget) -> None:
        run, layout = self._run, self._layout
        self.cost, self.expanded = int(run["cost"]), self.expanded + int(run["expanded"])
        if arrivals := [it for it in run["arrivals"].tolist() if it != NONE]:
            self._actions = self._storage.trace(arrivals[-1], self.cost, budget)
            row = layout.guide.play(self._row, self._actions)
            self.remaining, run["arrivals"] = layout.remaining(row), NONE
            self._row = row if self.remaining >= 0 else self._row  # two hashes may be equal
        self.over = self.remaining >= 0 or not run["count"] or (self._due and self._stalled)


def advance_together(strides: Sequence[Stride], budget: Budget) -> None:
    groups: dict[object, list[ResidentBeam]] = {}
    for beam, *aim in strides:
        if isinstance(beam, ResidentBeam):
            beam._aim(*aim)
            groups.setdefault(beam._guide, []).append(beam)
    for beams in groups.values():
        with suppress(OutOfMemory):  # each meets it again on its own
            while beams := [it for it in beams if it._due]:
                _step(beams, budget)


def _step(beams: Sequence[ResidentBeam], budget: Budget) -> None:
    """One submission's worth for as many as fit it, or one step of the first."""
    budget.check()
    guide, limits = beams[0]._guide.value, beams[0]._device.limits
    fitting = guide.fitting
    widths = np.cumsum([it._width for it in beams])
    beams = beams[: max(1, min(limits.groups, int(widths.searchsorted(fitting, "right"))))]
    steps = max(1, min(MOST_STEPS, fitting // int(widths[len(beams) - 1])))
    parts = max(it._parts(fitting) for it in beams)
    with guide.stepper() as stepper:
        members = [it._member(steps if parts == 1 else 1) for it in beams]
        fit = int(np.cumsum([it.nbytes for it in members]).searchsorted(stepper.room, "right"))
        used = [(it._storage, it._ball) for it in beams]
        seconds = stepper.step(members[:fit], parts, used, budget)
    guide.note(sum(int(it.run["expanded"]) for it in members) / parts, seconds / parts)
    for beam in beams[:fit]:
        beam._conclude(budget)
