"""The growth of a Cayley graph: how many states lie at each distance from a given one."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from cayleyd.arrays import State
from cayleyd.errors import Exhausted
from cayleyd.events import Progress
from cayleyd.native.budget import Budget
from cayleyd.native.census import Census
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.puzzle import Puzzle
from cayleyd.tables import balls

RANKED_CELLS = 16
BITS_A_STORED_STATE = 512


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
        for sizes in _count(Problem(puzzle, origin, origin), budget):
            yield Progress(f"layer {len(sizes)}", sum(sizes))
    except Exhausted as limit:
        yield Growth(tuple(sizes), complete=False, reason=str(limit))
    else:
        yield Growth(tuple(sizes), complete=True)


def _count(problem: Problem, budget: Budget) -> Iterator[list[int]]:
    """Counts in a hash store until a bit for every permutation would be smaller, and then so."""
    rankable = problem.distinct and problem.puzzle.cells <= RANKED_CELLS
    bits = math.factorial(problem.puzzle.cells) if rankable else math.inf
    layers = balls.around_start(problem, budget)
    while not layers.exhausted and len(layers) * BITS_A_STORED_STATE < bits:
        layers.grow(budget)
        yield layers.sizes
    if layers.exhausted:
        return
    known = layers.depth
    del layers
    census = Census(problem.puzzle.generators, budget)
    while not census.exhausted:
        census.grow(budget)
        if len(census.sizes) > known:
            yield census.sizes
