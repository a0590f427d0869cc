import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Word
from cayleyd.native.budget import Budget

class Guide:
    """What a beam searches. `cext/search/beam.pxd` gives the interface."""

    @property
    def stride(self) -> int: ...
    def play(self, start: NDArray[np.uint8], actions: Word) -> NDArray[np.uint8]:
        """The row that they lead to."""

class Beam:
    """One run of a beam from the row `start`. `seed` breaks ties."""

    width: int
    """It may be changed between calls of `advance`."""

    def __init__(
        self, guide: Guide, start: NDArray[np.uint8], width: int, seed: int, budget: Budget
    ) -> None: ...
    @property
    def cost(self) -> int:
        """That of the last layer."""
    @property
    def expanded(self) -> int:
        """The states of all layers so far."""
    @property
    def remaining(self) -> int:
        """The guide's cost from the state that arrived to the goal, or -1 if none has."""
    @property
    def over(self) -> bool: ...
    @property
    def best_cost(self) -> int: ...
    @property
    def best_score(self) -> int: ...
    def advance(self, states: int, cost_limit: int, patience: int, budget: Budget) -> None:
        """Steps on until about `states` more are expanded, or the run is over.

        It is over when a state arrives, none is left, the cost reaches `cost_limit`, or the best
        score has stood for a cost of `patience`.
        """
    def actions(self) -> Word:
        """Those that lead to the state that arrived, or else to the best-scoring one."""
    def tree(self) -> NDArray[np.int32]:
        """The parent and the action of every state that was kept, layer by layer."""
    def row(self) -> NDArray[np.uint8]:
        """That state."""
