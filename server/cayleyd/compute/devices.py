"""The choice of a device, and the lifetime of those that are open."""

import threading
from typing import TYPE_CHECKING

from cayleyd.compute.cpu import Cpu
from cayleyd.compute.interface import Compute
from cayleyd.errors import BadInput, DeviceError

if TYPE_CHECKING:
    from cayleyd.compute.vulkan import Vulkan


class Devices:
    """Opens Vulkan when it is first asked for, and keeps it open until `close`."""

    def __init__(self) -> None:
        self._cpu = Cpu()
        self._vulkan: Vulkan | None = None
        self._lock = threading.Lock()

    def choose(self, name: str) -> Compute:
        # The hash stores are on the host, so every state that a GPU makes must cross to it.
        if name in ("auto", "cpu"):
            return self._cpu
        if name != "vulkan":
            raise BadInput(f"there is no device {name!r}: choose auto, cpu or vulkan")
        with self._lock:
            if self._vulkan is None:
                self._vulkan = _open_vulkan()
            return self._vulkan

    def describe(self) -> list[str]:
        vulkan = self._vulkan
        return ["cpu"] if vulkan is None else ["cpu", vulkan.device.describe()]

    def close(self) -> None:
        with self._lock:
            if self._vulkan is not None:
                self._vulkan.device.close()
                self._vulkan = None


def _open_vulkan() -> "Vulkan":
    try:
        from cayleyd.compute.vulkan import Device, Vulkan
    except OSError:  # the binding looks for the loader as it is imported
        raise DeviceError(
            "there is no Vulkan loader: install it and your GPU's driver"
            " (on Debian, libvulkan1 and mesa-vulkan-drivers), or use the cpu device"
        ) from None
    return Vulkan(Device())
