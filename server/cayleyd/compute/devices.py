"""The choice of a device, and the lifetime of those that are open."""

import itertools
import logging
import re
import threading
from functools import partial
from types import ModuleType
from typing import TYPE_CHECKING

from cayleyd.compute.automatic import Automatic
from cayleyd.compute.costs import Costs
from cayleyd.compute.cpu import Cpu
from cayleyd.compute.interface import Card, Compute
from cayleyd.descriptions import Description
from cayleyd.errors import BadInput, DeviceError

if TYPE_CHECKING:
    from cayleyd.compute.vulkan import Vulkan

log = logging.getLogger(__name__)


class Devices:
    """Opens a Vulkan device when it is first wanted, and keeps it open until `close`.

    Vulkan's devices are numbered from 0, best first.
    """

    def __init__(self, validate: bool = False) -> None:
        self._validate = validate
        self._costs = Costs()
        self._open: dict[int, Vulkan] = {}
        self._opener: threading.Thread | None = None
        self._lock = threading.Lock()

    def choose(self, name: str) -> Compute:
        name = name.strip().lower()
        if name == "auto":
            return Automatic(self._costs, self._cards)
        if name == "cpu":
            return Cpu()
        if not (match := re.fullmatch(r"vulkan(?::(\d{1,3}))?", name)):
            raise BadInput(f"there is no device {name!r}: choose auto, cpu, vulkan or vulkan:N")
        return self.vulkan(int(match[1] or 0))

    def vulkan(self, number: int, software: bool = True) -> "Vulkan":
        """Opens it, or opens it again if it was lost."""
        load_vulkan()
        from cayleyd.compute.vulkan import Device, Vulkan

        with self._lock:
            if number in self._open and self._open[number].device.lost:
                self._open.pop(number).device.close()
            if number not in self._open:
                device = Device(number, self._validate, software)
                self._open[number] = Vulkan(device, partial(self.vulkan, number))
            return self._open[number]

    def describe(self) -> list[str]:
        return ["cpu", *(one.device.describe() for _, one in sorted(self._open.copy().items()))]

    def residents(self) -> list[tuple[Description, int]]:
        """What stays on the devices between requests, with its bytes."""
        return [
            (Description(f"{one.device.name}: {template}", puzzle), resident.nbytes)
            for _, one in sorted(self._open.copy().items())
            for resident in one.device.residents.held()
            for template, puzzle in [resident.description]
        ]

    def close(self) -> None:
        if self._opener is not None:
            self._opener.join()
        with self._lock:
            while self._open:
                self._open.popitem()[1].device.close()

    def _cards(self) -> list[Card]:
        """Those of hardware. No request waits while they are looked for or opened."""
        opened = [one for _, one in sorted(self._open.copy().items())]
        if self._lock.acquire(blocking=False):
            lost = any(one.device.lost for one in opened)
            if self._opener is None or (lost and not self._opener.is_alive()):
                self._opener = threading.Thread(target=self._look, name="devices")
                self._opener.start()
            self._lock.release()
        return [one for one in opened if not (one.device.lost or one.device.adapter.software)]

    def _look(self) -> None:
        for number in itertools.count():
            try:
                self.vulkan(number, software=False)
            except DeviceError as absence:
                if not number:
                    log.info("the device auto keeps to the CPU: %s", absence)
                return


def load_vulkan() -> ModuleType:
    try:
        from cayleyd.compute import vulkan
    except OSError:  # the binding looks for the loader as it is imported
        raise DeviceError(
            "there is no Vulkan loader: install it and your GPU's driver"
            " (on Debian, libvulkan1 and mesa-vulkan-drivers), or use the cpu device"
        ) from None
    return vulkan
