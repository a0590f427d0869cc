from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cayleyd.arrays import Indices
from cayleyd.native.budget import Budget
from cayleyd.native.cosets import CosetSpace

class Sweep:
    """`counts` has three rows, with a number for each class: its entries in the last layer, those
    in the next so far, and those that are reached. A block is some rows of the table."""

    def __init__(
        self, space: CosetSpace, bits: int, counts: NDArray[np.int32], budget: Budget
    ) -> None: ...
    def relax(
        self,
        target: NDArray[np.uint64],
        first: int,
        source: NDArray[np.uint64],
        source_first: int,
        code: int,
    ) -> None:
        """Gives the next code to the new states that a move takes to the source's `code`."""
    def age(self, target: NDArray[np.uint64], first: int) -> None:
        """Lowers each code above 1."""

def census(table: NDArray[np.uint64], bits: int, weights: NDArray[np.uint16]) -> Indices:
    """How many entries have each code, if those of each row count that many times."""

class Bounds:
    """A table, whose codes stand for these `values`, as states of so many cells see it."""

    def __init__(
        self,
        space: CosetSpace,
        table: NDArray[np.uint64],
        bits: int,
        values: Sequence[int],
        cells: int,
    ) -> None: ...
    def add_view(
        self,
        base_cells: ArrayLike,
        base_labels: ArrayLike,
        fibre_cells: ArrayLike,
        fibre_labels: ArrayLike,
        inverse: bool,
        stirring: int,
    ) -> None:
        """As `Viewpoint` and `View` have them. Views of the inverse state come last."""
    def places(self, rows: NDArray[np.uint8], view: int) -> Indices:
        """The entry of each state, which is taken as it is by a view of the inverse too.
        It is negative for a state outside the space."""
