"""States are places, as in `phases`."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Permutation
from cayleyd.native.budget import Budget
from cayleyd.native.phases import PhaseGuide

BLOCK_STATES: int
NAT: int
"""One nat, in the weights of `rise`."""
PULLS: int
PULL_STEP: int

class Walks:
    """Random walks from products of the `pool`'s elements.

    After the steps `a` and `b`, the next is the first whose `odds[a, b]` exceed a random 32 bits.
    The number of steps stands for none.
    """

    def __init__(self, steps: Permutation, odds: NDArray[np.uint32], pool: Permutation) -> None: ...
    def ends(self, count: int, length: int, seed: int) -> NDArray[np.uint8]: ...

class Fitting:
    """Changes weights in place, on the caller's thread. Several threads may use it at once."""

    def __init__(self, cells: int) -> None: ...
    def add_view(
        self, first: int, tokens: Sequence[int], radices: Sequence[int], digits: NDArray[np.uint8]
    ) -> None:
        """Its table begins at the weight `first`."""
    def rise(
        self,
        weights: NDArray[np.int32],
        walks: Walks,
        skipped: int,
        length: int,
        blocks: int,
        pulls: NDArray[np.int32],
        seed: int,
    ) -> None:
        """Makes the value rise along walks, over the `length` states after the first `skipped`.

        A step that raises it by `r` is pulled by `pulls[r // PULL_STEP + PULLS // 2]`, or by the
        nearest of them.
        """
    def follow(
        self,
        weights: NDArray[np.float32],
        rows: NDArray[np.uint8],
        targets: NDArray[np.float32],
        runs: Indices,
        rate: float,
    ) -> None:
        """Moves values toward minus their targets, but for a constant in each run of rows.

        A run is at most a block, given by its first row and its end.
        """

def back_up(
    guide: PhaseGuide,
    start: NDArray[np.uint8],
    tree: NDArray[np.int32],
    nat: float,
    decay: float,
    budget: Budget,
) -> tuple[NDArray[np.uint8], NDArray[np.float32], Indices]:
    """The rows of a beam's tree, the logarithm of each one's weight, and where its layers begin.

    A leaf weighs exp(-score / nat), and any other state what its children do together. A child that
    has children counts by its own weight with the share `decay`, and by its score with the rest.
    """
