"""The moves of transposons."""

import numpy as np

from cayleyd.arrays import State
from cayleyd.families.members import Form, require
from cayleyd.puzzles.implicit import Subsets


def transposons(n: int) -> Subsets:
    """T[i,j,k] exchanges the cells from i to j with those after them up to k."""
    require(n >= 2, "transposons_n needs n >= 2")
    return Subsets(n + 1, 3, "T", (0, -1, -1), _exchange)


def _exchange(state: State, first: int, second: int, end: int) -> None:
    state[first:end] = np.concatenate([state[second:end], state[first:second]])


TRANSPOSONS = Form(transposons)
