from collections.abc import Callable

from cayleyd.memory import Memory

def enter_background() -> None:
    """From now on this thread's loops get helpers of their own, which inherit its priority."""

class Budget:
    """The time, threads and memory of one piece of work. Its clock starts when it is made."""

    width: int
    """How many of its threads may work at once for now. Any thread may change this."""

    def __init__(self, seconds: float, threads: int, memory: Memory) -> None: ...
    @property
    def threads(self) -> int: ...
    @property
    def memory(self) -> Memory: ...
    @property
    def elapsed(self) -> float: ...
    @property
    def remaining(self) -> float: ...
    @property
    def expired(self) -> bool: ...
    @property
    def cancelled(self) -> bool: ...
    def share(self, seconds: float, threads: int | None = None) -> Budget:
        """A part of this budget, which also ends when this one does."""
    def lend(self, threads: int) -> None:
        """Lets so many more work for it, in place of threads that wait. Negative takes back."""
    def call_each(self, function: Callable[[int], None], parts: int) -> None:
        """Calls the function, which must not raise, with each part's number, on the pool."""
    def cancel(self) -> None:
        """Ends the budget now. Any thread may call this."""
    def check(self) -> int:
        """Raises `OutOfTime` if the budget has ended."""

class Buffer:
    """Zeroed bytes that count against the memory budget for as long as they live."""

    def __init__(self, memory: Memory, size: int = 0) -> None: ...
    @property
    def size(self) -> int: ...
    def __buffer__(self, flags: int, /) -> memoryview: ...
