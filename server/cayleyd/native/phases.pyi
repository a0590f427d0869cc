"""A state here is its *places*: for each cell of the goal, the cell in which its token now is."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Permutation, State, Word
from cayleyd.native.beam import Guide
from cayleyd.native.budget import Budget
from cayleyd.native.layers import Layers
from cayleyd.native.scorer import Views

MOST_CELLS: int
MOST_MOVES: int

Phase: TypeAlias = tuple[Views, Word, Sequence[int], Cosets]

def row_bytes(cells: int) -> int: ...
def padded(permutations: Permutation | Indices, size: int) -> NDArray[np.uint8]: ...

class Cosets:
    """Those of a group that permutes the cells of each label freely, and the others as a chain with
    these transversals does. `orbits` numbers the orbits of the whole group."""

    def __init__(
        self,
        levels: Sequence[tuple[int, Indices]],
        labels: NDArray[np.uint8],
        orbits: NDArray[np.uint8],
    ) -> None: ...
    def hashes(self, rows: NDArray[np.uint8]) -> list[int]: ...

class PhaseGuide(Guide):
    """Action `m` takes the token in cell `c` to `steps[m, c]`.

    A phase has its tables, the action of each of their lanes, the lanes that are barred after each
    action up to `MOST_MOVES`, which stands for none, and the group in which it ends. Before the
    last phase, the beam keeps up to `copies` states of a coset.
    """

    def __init__(self, steps: Permutation, phases: Sequence[Phase], copies: int) -> None: ...
    def finish_in(self, ball: Layers, goal: State, ball_score: int) -> None:
        """Also arrives in the ball, where it looks for the states that score up to `ball_score`."""
    def scores(self, rows: NDArray[np.uint8], budget: Budget) -> NDArray[np.uint32]:
        """For each row and move. A move that is barred has the highest there is."""
    def rows(self, places: Permutation | Indices | NDArray[np.uint8]) -> NDArray[np.uint8]: ...
