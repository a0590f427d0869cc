from collections.abc import Iterable, Sequence

from cayleyd.arrays import Indices, State
from cayleyd.native.budget import Budget

class RingPath:
    """A path on two rings that cross twice. A turn is a ring, 0 or 1, and a signed amount."""

    def __init__(
        self,
        rings: Sequence[Indices],
        start: State,
        goal: State,
        wildcards: int,
        turns: Iterable[tuple[int, int]],
        seed: int,
    ) -> None:
        """Each ring lists its cells from the same crossing. A turn fills each from the next."""
    def anneal(self, tries: int, heat: float, price: float, budget: Budget) -> None:
        """Lowers the length plus `price` for each wrong cell that no wildcard excuses."""
    @property
    def length(self) -> int: ...
    @property
    def wrong(self) -> int: ...
    @property
    def turns(self) -> list[tuple[int, int]]: ...
    @property
    def shortest(self) -> list[tuple[int, int]] | None:
        """The shortest path so far that solved the problem."""
