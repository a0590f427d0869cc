"""What a device keeps of a guide between runs."""

from collections.abc import Iterator
from contextlib import contextmanager

from cayleyd.compute.beams import Scoring
from cayleyd.compute.vulkan.beam.stepper import Stepper
from cayleyd.compute.vulkan.beam.tables import Tables, upload
from cayleyd.compute.vulkan.device import Device
from cayleyd.compute.vulkan.pacing import SPEED_UP, SUBMISSION_SECONDS
from cayleyd.compute.vulkan.residents import Resident
from cayleyd.native.budget import Budget

SPARE_STEPPERS = 4


class ResidentGuide:
    """A guide's tables, its idle steppers, and the pace that they have shown."""

    def __init__(self, device: Device, tables: Tables) -> None:
        self._device, self.tables = device, tables
        self._idle = [Stepper(device, tables)]
        self.rate = device.limits.first_work / tables.trips / SUBMISSION_SECONDS
        """States a second."""

    @property
    def fitting(self) -> int:
        """The states of one submission."""
        most = self._device.limits.work // self.tables.trips
        return max(1, min(most, int(self.rate * SUBMISSION_SECONDS)))

    def note(self, states: float, seconds: float) -> None:
        """A few states are slow for want of others, and so count only if they were fast."""
        rate = states / seconds
        if rate > self.rate or seconds > SUBMISSION_SECONDS / 2:
            self.rate = max(self.rate / SPEED_UP, rate)

    @contextmanager
    def stepper(self) -> Iterator[Stepper]:
        """One that fails may still be running, and is not used again."""
        try:
            stepper = self._idle.pop()
        except IndexError:
            stepper = Stepper(self._device, self.tables)
        yield stepper
        if len(self._idle) < SPARE_STEPPERS:
            self._idle.append(stepper)


def resident_guide(device: Device, scoring: Scoring, budget: Budget) -> Resident[ResidentGuide]:
    def made() -> Resident[ResidentGuide]:
        guide = ResidentGuide(device, upload(device, scoring, budget))
        return Resident(guide, scoring.description, guide.tables.nbytes)

    return device.residents.get(("guide", scoring.identity), made, budget)
