from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Word
from cayleyd.native.budget import Budget

MOST_CLASSES: int

class Collision(Exception): ...

class Orbit:
    """The states that `generators` reach from `goal`, in classes under a group of symmetries.

    A symmetry takes a state `x` to `renamings[s, x[images[s]]]`, and the first is the identity. A
    renaming is a permutation with an entry for each cell. The labels of the cells in `read` must
    tell the states apart. There is room for `expected` states at first.
    """

    def __init__(
        self,
        goal: NDArray[np.uint8],
        generators: NDArray[np.uint8],
        images: NDArray[np.uint8],
        renamings: NDArray[np.uint8],
        read: Sequence[int],
        expected: int,
        seed: int,
        budget: Budget,
    ) -> None: ...
    @property
    def classes(self) -> int: ...
    @property
    def states(self) -> int: ...
    @property
    def representatives(self) -> NDArray[np.uint8]: ...
    @property
    def class_sizes(self) -> NDArray[np.uint16]: ...
    def find(self, row: NDArray[np.uint8]) -> tuple[int, int] | None:
        """Its class, and a symmetry that takes it to the representative."""
    def word(self, number: int) -> Word:
        """The moves from the goal to a class's representative."""

class CosetSpace:
    """`fibre` lies in the base's `cells`, and `transversals` are those of its group.

    The actions are the base's moves and then its symmetries. For each, `outer` has where it takes
    each cell, and `inner` where each of the fibre's cells comes from within the goal's own fibre.
    `renamings` has what each symmetry calls the fibre's labels.
    """

    def __init__(
        self,
        base: Orbit,
        fibre: Orbit,
        cells: Sequence[int],
        outer: NDArray[np.uint8],
        inner: NDArray[np.uint8],
        renamings: NDArray[np.uint8],
        transversals: Sequence[tuple[int, Indices]],
        budget: Budget,
    ) -> None: ...
    @property
    def base(self) -> Orbit: ...
    @property
    def fibre(self) -> Orbit: ...
    @property
    def row_entries(self) -> int:
        """A table has a row for each of the base's classes, with a place for each fibre state."""
    @property
    def nbytes(self) -> int:
        """What locating states needs."""
    def forget_edges(self) -> None:
        """Frees all else."""
