import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Permutation

def cycle_lengths(permutation: Permutation) -> NDArray[np.int32]:
    """The length of each cell's cycle."""

def cycle_marks(permutations: Permutation) -> NDArray[np.uint64]:
    """For each cell, a hash of the lengths of its cycles under all the permutations."""

def orbit_roots(generators: Permutation) -> NDArray[np.int32]:
    """The least cell of each cell's orbit."""

def block_roots(generators: Permutation, one: int, other: int) -> NDArray[np.int32]:
    """The least cell of each cell's block, in the finest block system that joins two cells."""

def parities(permutations: Permutation, classes: Indices, count: int) -> NDArray[np.uint8]:
    """Whether each permutation is odd on each class of cells. No cycle may leave its class."""

def transport(
    generators: Permutation, others: Permutation, source: int, target: int
) -> tuple[Indices, Indices] | None:
    """The orbit of `source` and its images, if some map takes `source` to `target`, and what each
    generator does to what its like among `others` does."""

class Mixer:
    """Elements of a group by product replacement, which tend to be uniform as it runs."""

    def __init__(self, generators: Permutation, seed: int) -> None: ...
    def next(self, steps: int = 1) -> Permutation: ...
