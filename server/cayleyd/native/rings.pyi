from collections.abc import Iterable, Sequence

from cayleyd.arrays import Indices, State, Word
from cayleyd.native.population import Chain

class RingPath(Chain):
    """A path on two rings that cross twice. A turn is a ring, 0 or 1, and a signed amount."""

    def __init__(
        self,
        rings: Sequence[Indices],
        start: State,
        goal: State,
        wildcards: int,
        even: bool,
        turns: Iterable[tuple[int, int]],
        seed: int,
        jumps: bool = False,
    ) -> None:
        """Each ring lists its cells from the same crossing. A turn fills each from the next.

        With `even`, annealing keeps the parity of the path's permutation. With `jumps`, a turn by
        any amount is one move.
        """
    @property
    def length(self) -> int: ...
    @property
    def wrong(self) -> int: ...
    @property
    def word(self) -> Word: ...
    @property
    def least(self) -> int:
        """The moves of `shortest`, or -1."""
    @property
    def shortest(self) -> Word | None:
        """The shortest path so far that solved the problem."""
