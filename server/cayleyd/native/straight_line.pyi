import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Permutation, Word
from cayleyd.native.budget import Budget

class StraightLinePrograms:
    """Letters that are closed under inverses, of which the first `moves` are a puzzle's own."""

    def __init__(
        self, letters: Permutation, inverses: Word, costs: NDArray[np.float64], moves: int
    ) -> None: ...
    def short_relation(self, move: int, trials: int, budget: Budget) -> tuple[Word, int]:
        """Moves that begin with `move`, and their order, which is 0 if every one was too large."""
