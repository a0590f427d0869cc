"""The choice of a device, and the lifetime of those that are open."""

from cayleyd.compute.interface import Compute
from cayleyd.errors import BadInput, DeviceError


class Devices:
    def __init__(self) -> None:
        self._cpu = Compute()

    def choose(self, name: str) -> Compute:
        if name in ("auto", "cpu"):
            return self._cpu
        if name == "vulkan":
            raise DeviceError("Vulkan is not built yet")
        raise BadInput(f"there is no device {name!r}: choose auto, cpu or vulkan")

    def describe(self) -> list[str]:
        return ["cpu"]

    def close(self) -> None:
        pass
