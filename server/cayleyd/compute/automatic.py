"""The device `auto`: the CPU, except for work that a GPU has been measured to do for less."""

import time
from collections.abc import Callable, Hashable
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Word
from cayleyd.compute.beams import Beam, TableLayout, Widths
from cayleyd.compute.costs import Costs
from cayleyd.compute.cpu import Cpu
from cayleyd.compute.interface import Assignment, Compute
from cayleyd.errors import OutOfMemory, PastLimit
from cayleyd.native.budget import Budget

TIME_TO_TRY = 2.0
"""With fewer seconds left, a request does not pay for uploads that may not pay back."""
USUAL_STEPS = 64


class Automatic(Cpu):
    """One request's choices. `gpu` gives an open hardware device, if one can be had at once."""

    def __init__(self, costs: Costs, gpu: Callable[[], Compute | None]) -> None:
        self._costs, self._gpu = costs, gpu

    def assign(self, kind: Hashable, size: int, budget: Budget) -> Assignment:
        kind = kind, budget.threads
        favoured = self._costs.favour_gpu(kind, size, budget.remaining >= TIME_TO_TRY)
        gpu = self._gpu() if favoured else None

        def record(units: int, seconds: float) -> None:
            self._costs.record(kind, gpu is not None, size, seconds / max(1, units))
            self.name = gpu.name if gpu else self.name

        return Assignment(gpu or Cpu(), record)

    def beam(
        self,
        layout: TableLayout,
        start: NDArray[np.uint8],
        widths: Widths,
        seed: int,
        budget: Budget,
    ) -> Beam:
        assignment = self.assign(layout.scoring.identity, USUAL_STEPS * widths.first, budget)
        with suppress(OutOfMemory, PastLimit):
            return _TimedBeam(
                assignment.compute.beam(layout, start, widths, seed, budget), assignment
            )
        return super().beam(layout, start, widths, seed, budget)

    def recover(self) -> tuple[Compute, str]:
        """The next request may try the GPU again."""
        self._gpu, self.name = lambda: None, Cpu.name
        return self, "the work goes on by CPU"


class _TimedBeam:
    def __init__(self, beam: Beam, assignment: Assignment) -> None:
        self._beam, self._assignment, self._seconds = beam, assignment, 0.0

    @property
    def width(self) -> int:
        return self._beam.width

    @width.setter
    def width(self, width: int) -> None:
        self._beam.width = width

    @property
    def cost(self) -> int:
        return self._beam.cost

    @property
    def expanded(self) -> int:
        return self._beam.expanded

    @property
    def remaining(self) -> int:
        return self._beam.remaining

    @property
    def over(self) -> bool:
        return self._beam.over

    @property
    def best_score(self) -> int:
        return self._beam.best_score

    def advance(self, states: int, cost_limit: int, patience: int, budget: Budget) -> None:
        began = time.perf_counter()
        self._beam.advance(states, cost_limit, patience, budget)
        self._seconds += time.perf_counter() - began
        if self.over and self.expanded > self.width:
            self._assignment.record(self.expanded, self._seconds)

    def actions(self) -> Word:
        return self._beam.actions()

    def row(self) -> NDArray[np.uint8]:
        return self._beam.row()
