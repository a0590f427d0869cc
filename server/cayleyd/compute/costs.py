"""The measured costs by which the automatic choice of a device is made."""

import threading
from collections.abc import Hashable

WORTH_TRYING = 0.05
"""Work that the CPU does in fewer seconds stays there: a GPU could save little of it."""
MOST_KINDS = 4096


class Costs:
    """Seconds for a unit of work, by its kind, its device and the scale of its size.

    A GPU's cost falls with the size of the work. So one that lost at some scale is tried again at
    a larger, and one that won is trusted there.
    """

    def __init__(self) -> None:
        self._rates: dict[tuple[Hashable, bool], dict[int, float]] = {}
        self._lock = threading.Lock()

    def record(self, kind: Hashable, on_gpu: bool, size: int, rate: float) -> None:
        """A GPU's first time for a kind is left out, since it went into compiling shaders."""
        with self._lock:
            warm = (kind, on_gpu) in self._rates or not on_gpu
            rates = self._rates.pop((kind, on_gpu), {})
            if warm:
                rates[_scale(size)] = (rates.get(_scale(size), rate) + rate) / 2
            self._rates[kind, on_gpu] = rates
            if len(self._rates) > MOST_KINDS:
                del self._rates[next(iter(self._rates))]

    def favour_gpu(self, kind: Hashable, size: int, may_try: bool) -> bool:
        """`may_try` says whether there is time for a GPU to turn out slower."""
        scale = _scale(size)
        with self._lock:
            cpu, gpu = (dict(self._rates.get((kind, on_gpu), {})) for on_gpu in (False, True))
        if not cpu:
            return False
        rival = cpu[min(cpu, key=lambda measured: abs(measured - scale))]
        nearest = max((measured for measured in gpu if measured <= scale), default=None)
        if nearest is not None and gpu[nearest] < rival:
            return True
        return may_try and nearest != scale and rival * size >= WORTH_TRYING


def _scale(size: int) -> int:
    """Sizes within a factor of about four count as one."""
    return size.bit_length() // 2
