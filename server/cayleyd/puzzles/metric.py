"""What a user pays for a word in which move 2k turns layer k, and 2k + 1 turns it back."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Word

MOST_LAYERS = 1024


@dataclass(frozen=True, eq=False)
class Metric:
    costs: Indices
    """By layer and amount, the user's moves that it takes."""
    orders: Indices
    blocks: bool = False
    """Whether an amount is that of a layer against the next on its axis, as with outer blocks. The
    last layer of each axis then costs nothing."""

    @cached_property
    def either_way(self) -> NDArray[np.float64]:
        """The mean of each cost and that of its undoing."""
        back = -np.arange(self.costs.shape[1]) % self.orders[:, None]
        return np.asarray((self.costs + np.take_along_axis(self.costs, back, axis=1)) / 2)

    @cached_property
    def scale(self) -> float:
        """What a typical layer's least turn costs."""
        return float(np.median(self.either_way[self.costs[:, 1] > 0, 1]))

    def jumps(self, layer: int) -> bool:
        """Whether every amount of the layer is one move."""
        return bool(self.costs[layer].max() == 1)

    def alone(self, layers: Word) -> NDArray[np.float64]:
        """By amount, what each of these costs either way, while those beside it stay."""
        return np.asarray(self.either_way[layers] + self.blocks * self.either_way[layers - 1])
