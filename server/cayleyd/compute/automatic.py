"""The device `auto`: the CPU, with the cards beside it, and in its place where they cost less."""

import time
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Word
from cayleyd.compute.beams import Beam, TableLayout, Widths
from cayleyd.compute.costs import Costs
from cayleyd.compute.cpu import Cpu
from cayleyd.compute.interface import Assignment, Card, Compute
from cayleyd.errors import OutOfMemory, PastLimit
from cayleyd.native.budget import Budget

TIME_TO_TRY = 2.0
"""With fewer seconds left, a request does not pay for uploads that may not pay back."""
LEAST_SPAN = 0.2
"""Seconds. A card that works for less beside the cores is more likely to hold them up."""
USUAL_STEPS = 64


class Automatic(Cpu):
    """One request's choices. `cards` gives those that are open, best first, and never waits."""

    def __init__(self, costs: Costs, cards: Callable[[], Sequence[Card]]) -> None:
        self._costs, self._cards = costs, cards

    def cards(self, seconds: float) -> Sequence[Card]:
        return self._cards() if seconds >= LEAST_SPAN else ()

    def assign(self, kind: Hashable, size: int, budget: Budget) -> Assignment:
        kind = kind, budget.threads
        favoured = self._costs.favour_gpu(kind, size, budget.remaining >= TIME_TO_TRY)
        gpu = next(iter(self._cards()), None) if favoured else None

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
        """Only a width that the user named is weighed. A card runs wider beams of its own."""
        if widths.exact:
            assignment = self.assign(layout.scoring.problem, USUAL_STEPS * widths.first, budget)
            with suppress(OutOfMemory, PastLimit):
                beam = assignment.compute.beam(layout, start, widths, seed, budget)
                return _TimedBeam(beam, assignment)
        return super().beam(layout, start, widths, seed, budget)

    def recover(self) -> tuple[Compute, str]:
        """The next request may try the GPU again."""
        self._cards, self.name = tuple, Cpu.name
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
