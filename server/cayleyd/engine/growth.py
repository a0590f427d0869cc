"""The growth of a Cayley graph: how many states lie at each distance from a given one."""

from collections.abc import Iterator
from dataclasses import dataclass

from cayleyd.arrays import State
from cayleyd.errors import Exhausted
from cayleyd.events import Progress
from cayleyd.native.budget import Budget
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.puzzle import Puzzle
from cayleyd.tables import balls


@dataclass(frozen=True)
class Growth:
    layers: tuple[int, ...]
    """Every one is exact, even if later ones are missing."""
    complete: bool
    reason: str = ""
    """The limit that stopped it, if it is not complete."""


def growth(puzzle: Puzzle, origin: State, budget: Budget) -> Iterator[Progress | Growth]:
    sizes = [1]
    try:
        layers = balls.around_start(Problem(puzzle, origin, origin), budget)
        while not layers.exhausted:
            yield Progress(f"layer {layers.depth + 1}", len(layers))
            layers.grow(budget)
            sizes = layers.sizes
    except Exhausted as limit:
        yield Growth(tuple(sizes), complete=False, reason=str(limit))
    else:
        yield Growth(tuple(sizes), complete=True)
