from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Keys, Word
from cayleyd.native.bloom import BloomFilter
from cayleyd.native.budget import Budget
from cayleyd.native.coset_tables import Bounds
from cayleyd.native.layers import Layers
from cayleyd.native.moves import MoveSet
from cayleyd.native.scorer import Scorer

class IdaStar:
    """`automaton[context, move]` is the next context, or -1 where that move may not follow."""

    def __init__(
        self, moves: MoveSet, automaton: NDArray[np.int32], bounds: Bounds | None
    ) -> None: ...
    def filter_by(self, bloom: BloomFilter, depth: int) -> None:
        """Also prunes by a filter of all states within that depth of the goal."""
    def score_by(self, scorer: Scorer, summed: bool, cutoffs: Sequence[int], a_score: int) -> None:
        """Also prunes by the largest entry of these pattern tables, or by their sum, for so much
        work a parent. `cutoffs` has the most that this may be with each number of moves to go."""
    @property
    def work(self) -> int:
        """Since `begin`, in about nanoseconds, whatever the threads and the pauses."""
    @property
    def paused(self) -> bool:
        """Whether the search is unfinished."""
    def begin(
        self, start: Keys, context: int, length: int, reach: int, every: bool, budget: Budget
    ) -> None:
        """A search for one path of that length, or `every` one, with a ball of depth `reach`."""
    def advance(self, ball: Layers, budget: Budget, allowance: int = ...) -> Word:
        """Goes on for about so much work, or until it has found some paths, which are the rows."""
