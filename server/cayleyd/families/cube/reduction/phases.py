"""The search for reductions, with many ends of each phase carried into the next.

The first puts two opposite colours' centres on one axis. The second puts the others on theirs, and
parts the wings into two halves with even parities. The third solves centres and pairs wings.
"""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from cayleyd.descriptions import Description
from cayleyd.families.cube.reduction.frame import FACE, TURNS, WIDE, frame
from cayleyd.native.budget import Budget
from cayleyd.native.reduction import PAIRING_DEPTH, Reduction
from cayleyd.puzzles.group import is_odd
from cayleyd.schedule.pool import parallel_map
from cayleyd.schedule.work import Work
from cayleyd.tables.cache import Key

Cubes = NDArray[np.void]

TABLES_WORK = 4.0
NODE_WORK = 240e-9, 120e-9, 500e-9
ENDS_A_UNIT = 40_000, 2500, 0
"""Of each phase, for the work of the whole search."""
LEAST_ENDS, MOST_EFFORT = (1000, 60, 1), 1.0
"""More ends gain little: seven times as many saved a sixth of a move."""
PARTS, CHUNK = 16, (1, 16, 2)
"""So many chunks of so many states are searched between looks at how many ends there are."""
SPREAD = 1 << 14


@dataclass(frozen=True)
class Phases:
    kernel: Reduction

    @property
    def nbytes(self) -> int:
        return self.kernel.nbytes

    @property
    def description(self) -> Description:
        return Description("distances for the reduction of {}", frame().cube.name)

    def reduced(self, cubes: Cubes, effort: float, work: Work, budget: Budget) -> Cubes:
        """One or more, shortest first."""
        for phase, (a_unit, least) in enumerate(zip(ENDS_A_UNIT, LEAST_ENDS, strict=True)):
            cubes = self._ends(
                phase, cubes, max(least, int(a_unit * min(effort, MOST_EFFORT))), work, budget
            )
        return cubes

    def _ends(self, phase: int, cubes: Cubes, wanted: int, work: Work, budget: Budget) -> Cubes:
        """The states that have the least to search go first."""
        bounds, found, count = self.kernel.bounds(phase, cubes), [], 0
        order = np.lexsort((-bounds, -cubes["length"].astype(int)))
        length = int(bounds.min())
        while True:
            budget.check()
            within = cubes[order[bounds[order] <= length]]
            chunks = [within[at : at + CHUNK[phase]] for at in range(0, len(within), CHUNK[phase])]
            search = partial(self.kernel.ends, phase, length=length, wanted=wanted, budget=budget)
            for first in range(0, len(chunks), PARTS):
                for ends, nodes in parallel_map(search, chunks[first : first + PARTS], budget):
                    work.spend(nodes * NODE_WORK[phase])
                    found.append(ends)
                    count += len(ends)
                if count >= wanted:
                    return np.concatenate(found)
            length += 1


KEY = Key(Phases, ())


def build(budget: Budget) -> Phases:
    cube = frame()
    opposite = [sorted(set(range(6)) - set(_belt(axis))) for axis in range(3)]
    colours = opposite[0], [opposite[0][0], *opposite[1]], [it[0] for it in opposite]
    after = [_bits(m for m, it in enumerate(TURNS) if it.follows(last)) for last in TURNS]
    allowed = [_bits(m for m, it in enumerate(TURNS) if it.phases > phase) for phase in range(3)]
    kernel = Reduction(
        cube.sources(cube.centres, cube.moves),
        cube.sources(cube.wings, cube.moves),
        list(map(is_odd, cube.sources(cube.corners, cube.moves))),
        [*after, _bits(range(len(TURNS)))],
        [*allowed, _bits(m for m, it in enumerate(TURNS) if it.layers != WIDE)],
        list(map(_bits, colours)),
        budget.memory,
    )

    def mask(faces: list[int]) -> int:
        return _bits(np.flatnonzero(np.isin(cube.centres // FACE, faces)).tolist())

    # A half turn of the whole cube takes two of the three colours to their opposite faces.
    goals = [
        mask([it[k] for it, k in zip(opposite, sides, strict=True)])
        for sides in itertools.product((0, 1), repeat=3)
        if sum(sides) % 2 == 0
    ]
    patterns = np.unique(kernel.measure_centres(2, goals, budget) & mask(opposite[0]))
    goals_of = [[mask(opposite[0])], (patterns | mask(opposite[1])).tolist()]
    parallel_map(
        lambda phase: kernel.measure_centres(phase, goals_of[phase], budget), (1, 0), budget
    )
    _measure_pairings(kernel, budget)
    return Phases(kernel)


def _measure_pairings(kernel: Reduction, budget: Budget) -> None:
    def spread(depth: int, pairings: NDArray[np.uint8]) -> NDArray[np.uint8]:
        budget.check()
        return kernel.spread_pairings(pairings, depth)

    layer = np.arange(12, dtype=np.uint8)[None]
    for depth in range(1, PAIRING_DEPTH + 1):
        parts = np.split(layer, range(SPREAD, len(layer), SPREAD))
        layer = np.concatenate(parallel_map(partial(spread, depth), parts, budget))


def _belt(axis: int) -> list[int]:
    """The faces through which its slices pass."""
    cube = frame()
    move = cube.cube.generators[2 * (4 * axis + 1)]
    return list(map(int, np.flatnonzero(move != np.arange(len(move))) // FACE))


def _bits(numbers: Iterable[int]) -> int:
    return sum(1 << it for it in numbers)
