from cayleyd.memory import Memory
from cayleyd.native.budget import Budget

class Meter:
    """One user's share of the cores. It may be changed while work runs."""

    cores: float
    """The CPU seconds a second that the threads which poll may use together. Zero: any number."""
    team: int
    """The most threads in the parallel loops of one job, while `cores` is set."""
    def take(self) -> float:
        """About the CPU seconds used since the last call, counting the helpers of loops too."""

class Metered(Budget):
    """A budget that, like its shares, pauses a thread that polls it while its user is ahead."""

    def __init__(self, seconds: float, threads: int, memory: Memory, meter: Meter) -> None: ...
