"""The ways in which a request is refused or a search is cut short."""


class BadInput(ValueError):
    """The request is wrong. The message is one line that names the cause."""


class PastLimit(BadInput):
    """The request is larger than a stated limit."""


class DeviceError(RuntimeError):
    """The device that was asked for cannot be had. The message says how to mend that."""


class NoSuchDevice(DeviceError):
    """There are devices, but fewer than its number needs."""


class DeviceLost(DeviceError):
    """A device failed while it worked, and all that lay on it is gone."""


class Exhausted(Exception):
    """Work met a limit. This ends a search with an outcome, and the message names the limit."""


class OutOfTime(Exhausted):
    """The deadline passed, or the work was cancelled."""


class OutOfMemory(Exhausted):
    """The memory budget cannot hold what the work needs next."""
