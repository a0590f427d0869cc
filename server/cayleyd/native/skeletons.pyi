from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import State, Word
from cayleyd.native.population import Chain
from cayleyd.native.turns import TurnSet

class Skeleton(Chain):
    def __init__(
        self,
        turns: TurnSet,
        start: State,
        goal: State,
        weights: NDArray[np.float64],
        word: Word,
        parameters: NamedTuple,
        seed: int,
    ) -> None:
        """Each cell has a weight. Those with negative ones are held, and `word` puts them right."""
    @property
    def word(self) -> Word:
        """The best so far that leaves the held cells right."""
    @property
    def least(self) -> float:
        """Its energy at the last price."""
