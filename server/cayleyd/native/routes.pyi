from collections.abc import Iterable, Sequence

from cayleyd.arrays import Permutation
from cayleyd.native.budget import Budget

class Routes:
    def __init__(
        self, targets: Permutation, seeds: Iterable[Sequence[int]], twists: int, budget: Budget
    ) -> None:
        """Each local move has a row of where it takes each cell. A piece has `twists` in a row."""
    @property
    def nbytes(self) -> int: ...
    @property
    def mean_length(self) -> float:
        """About that of the word for a random 3-cycle."""
