import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Keys, Word
from cayleyd.native.budget import Budget
from cayleyd.native.layers import Layers
from cayleyd.native.scorer import Scorer

class IdaStar:
    """IDA* from the key `start`, with the scorer's moves.

    `values` gives the entry for each distance. `follows[a, b]` is 1 where move `b` may follow move
    `a`, and has one more row, for the first move.
    """

    def __init__(
        self,
        scorer: Scorer,
        values: NDArray[np.uint8],
        follows: NDArray[np.uint8],
        start: Keys,
    ) -> None: ...
    @property
    def visited(self) -> int:
        """The states of the present or last iteration, whatever the threads and the pauses."""
    @property
    def paused(self) -> bool:
        """Whether an iteration is unfinished."""
    def within(
        self, length: int, ball: Layers, budget: Budget, allowance: int = ...
    ) -> tuple[Word, int] | None:
        """A word, and the number of the state in the ball that it leads to, if the distance is
        `length`. It must be no less, and more than the ball's depth.

        It pauses after about `allowance` states, and goes on at the next call with that length.
        """
