import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import State, Word
from cayleyd.native.axes import Axes
from cayleyd.native.budget import Budget
from cayleyd.native.routes import Routes

class Router:
    def __init__(
        self,
        routes: Routes,
        axes: Axes,
        local: NDArray[np.int16],
        spelled: Word,
        have: State,
        twists: int,
        seed: int,
    ) -> None:
        """For one orbit, as in `orbits.pxd`."""
    def solve(
        self, path: Word, want: State, allowed: int, draws: int, budget: Budget
    ) -> tuple[Word, int, float]:
        """A tidy path that leaves only `allowed` pieces wrong if it can, how many, and the work.

        `want` has the label that the given path asks of each piece. More `draws` make it shorter.
        """
