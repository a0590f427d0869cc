from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Keys, State, Word
from cayleyd.native.beam import Guide
from cayleyd.native.budget import Budget
from cayleyd.native.layers import Layers
from cayleyd.native.moves import MoveSet

MOST_TOKENS: int
PAGE_MOVES: int
"""Where entries are wider than twice this, `lanes` must keep each move within its page."""

class Views:
    """Tables with a column for each move, each seen through any number of views."""

    def __init__(self, moves: int) -> None: ...
    def add_view(
        self,
        entries: NDArray[np.uint8],
        tokens: Sequence[int],
        radices: Sequence[int],
        digits: NDArray[np.uint8],
        lanes: Sequence[int],
    ) -> None:
        """`digits` has a row of 256 for each token, from its place to the table's digit. Move `m`
        reads column `lanes[m]` of `entries`, whose rows must be aligned to their size or to 32."""

class Scorer(Views):
    """Pattern tables, for states of labels.

    `places` gives each cell's place in its orbit. The cells that hold a label are, in their order,
    the tokens from `first_tokens[label]` on.
    """

    def __init__(self, moves: MoveSet, places: Indices, first_tokens: Indices) -> None: ...
    @property
    def moves(self) -> MoveSet: ...
    def children(self, keys: Keys, largest: bool, budget: Budget) -> NDArray[np.uint32]:
        """For each key and move, the sum of the child's entries, or the largest."""

class PatternGuide(Guide):
    """Actions are the scorer's moves. Only states that score up to `ball_score` are looked for in
    the ball."""

    def __init__(self, scorer: Scorer, undoing: Word, ball: Layers, ball_score: int) -> None: ...
    def allow(self, shown: State, goal: State, wildcards: int) -> None:
        """Also arrives where `shown[state]` differs from `goal` in at most `wildcards` cells."""
    def row(self, state: State) -> NDArray[np.uint8]: ...
    def state(self, row: NDArray[np.uint8]) -> State: ...
