"""The growth of a Cayley graph: how many states lie at each distance from the nearest of some."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cayleyd.arrays import State
from cayleyd.compute.interface import Compute, Space
from cayleyd.errors import Exhausted
from cayleyd.events import Progress
from cayleyd.native.budget import Budget
from cayleyd.puzzles.puzzle import Puzzle


@dataclass(frozen=True)
class Growth:
    layers: tuple[int, ...]
    """Every one is exact, even if later ones are missing."""
    complete: bool
    reason: str = ""
    """The limit that stopped it, if it is not complete."""


def growth(
    puzzle: Puzzle, goals: State, compute: Compute, budget: Budget
) -> Iterator[Progress | Growth]:
    origins = np.unique(np.atleast_2d(goals), axis=0)
    sizes, space = [len(origins)], Space(puzzle, int(origins.max()) + 1)
    try:
        for size in compute.growth(space, origins, budget):
            sizes.append(size)
            yield Progress(f"layer {len(sizes)}", sum(sizes))
    except Exhausted as limit:
        yield Growth(tuple(sizes), complete=False, reason=str(limit))
    else:
        yield Growth(tuple(sizes), complete=True)
