"""Reduction of a 4x4x4 cube: its centres are solved and its wings paired, and then it is a 3x3x3.

It pays where an outer block is one move. The phases are those of Charles Tsai's method, as Chen
Shuang's three-phase reduction joins them.
"""

from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import replace
from functools import cache, partial

import numpy as np

from cayleyd.arrays import Permutation, State, Word
from cayleyd.events import Event, Progress, Solution
from cayleyd.families.cube.layout import embedded_cells, layout
from cayleyd.families.cube.moves import CUBE
from cayleyd.families.cube.reduction import phases
from cayleyd.families.cube.reduction.frame import FACE, SIZE, TURNS, WIDE, Turn, frame
from cayleyd.native.axes import Axes
from cayleyd.puzzles.group import matching
from cayleyd.puzzles.metric import Metric
from cayleyd.puzzles.pieces import views
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.puzzle import Puzzle
from cayleyd.schedule.incumbent import Incumbent
from cayleyd.schedule.task import PAUSE, Pause, Search, Steps, Task
from cayleyd.search import beam, fitted
from cayleyd.search.beam import patterns

NAME = "reduction"
ODDS = 6
"""It is far ahead of annealing, but has no use for the first, short slices."""
LEAST_ROUND, SEARCH_SHARE = 0.06, 0.12
"""The work of a round, and the part of it that reduces. The 3x3x3 gains more from the rest."""
OUTER = [it for it in TURNS if it.layers != WIDE]
SMALL_CELLS = embedded_cells(SIZE, np.array([0, 1, SIZE - 1]))
SMALL_GOAL = (SMALL_CELLS // FACE).astype(np.uint16)


def tasks(problem: Problem, metric: Metric | None) -> list[Task]:
    """For a cube's own problem, whose path will be paid for in that metric."""
    if problem.puzzle.sizes[0] != SIZE or not (metric and metric.blocks) or _homes(problem) is None:
        return []
    guides = fitted.Guides(beam.no_guide)
    fitting = [
        replace(it, steps=partial(_in_small, it.steps)) for it in guides.tasks(_small(SMALL_GOAL))
    ]
    return [Task(NAME, partial(_rounds, guides), odds=ODDS), *fitting]


def warm(search: Search) -> Iterator[Progress]:
    yield Progress("reduction tables")
    search.tables.get(phases.KEY, phases.build, search.budget)
    small = replace(search, problem=_small(SMALL_GOAL))
    yield from patterns.warm(small)
    yield from fitted.warm(small)


def _rounds(guides: fitted.Guides, search: Search) -> Steps:
    work, homes = search.work, _homes(search.problem)
    assert homes is not None
    tables, starts = (yield from _tables(search)), frame().starts(homes)
    while True:
        work.restart_clock()
        if work.slice.left >= LEAST_ROUND:
            yield Progress(NAME)
            end = tables.reduced(starts, SEARCH_SHARE * work.slice.left, work, search.budget)[0]
            turns = [TURNS[it] for it in end["path"][: end["length"]]]
            yield from _finished(search, guides, homes, int(end["origin"]), turns)
        yield PAUSE


def _tables(search: Search) -> Generator[Pause, None, phases.Phases]:
    """A request that is too short for them leaves them to an idle daemon."""
    work, tables = search.work, search.tables
    while search.repeatable or not tables.peek(phases.KEY):
        if 2 * (cost := phases.TABLES_WORK / work.sharers) <= work.outlook - work.spent:
            work.spend(cost)
            break
        if not search.repeatable:
            tables.finish_later(phases.KEY, phases.build, search.budget.threads)
        yield PAUSE
    return tables.get_or_finish_later(phases.KEY, phases.build, search.budget)


def _finished(
    search: Search, guides: fitted.Guides, homes: Permutation, origin: int, turns: list[Turn]
) -> Iterator[Event]:
    """Whole paths, as the beam finds shorter ones for the 3x3x3 in the rest of the slice."""
    cube, (held, _) = frame(), frame().views[origin]
    reduced = cube.cube.play(
        homes[held], np.concatenate([np.empty(0, np.int32), *(it.word for it in turns)])
    )
    faces = reduced[cube.centres] // FACE
    goal = next(it for it in cube.orientations if np.array_equal(it[cube.centres] // FACE, faces))
    start: State = (goal.argsort()[reduced[SMALL_CELLS]] // FACE).astype(np.uint16)
    small = replace(search, problem=_small(start), incumbent=Incumbent(), metric=None)
    axes = layout(SIZE)
    cost = Axes(axes.axes, axes.orders, cube.cube.inverses, search.metric).cost
    for event in beam.improve(small, beam.no_guide, guides.configs):
        if isinstance(event, Pause):
            return
        if isinstance(event, Solution) and small.incumbent.absorb(event, small.problem):
            rest = [OUTER[it] for it in event.path]
            path: Word = cube.spelled(turns + rest, held, goal, cost)
            yield Solution(path, NAME)


def _homes(problem: Problem) -> Permutation | None:
    """Where each cell's token belongs, if only the centres of each face are alike."""
    start, goal = views(problem)
    centres = frame().centres
    kinds = np.arange(len(goal))
    kinds[centres] = -1 - centres // FACE
    alike = np.array_equal(kinds[:, None] == kinds, goal[:, None] == goal)
    if not (alike and np.array_equal(np.sort(start), np.sort(goal))):
        return None
    return matching(start, goal).argsort().astype(np.uint16)


def _in_small(
    steps: Callable[[Search], Iterable[Event | Pause]], search: Search
) -> Iterable[Event | Pause]:
    return steps(replace(search, problem=_small(SMALL_GOAL), metric=None))


def _small(start: State) -> Problem:
    return Problem(_small_cube(), start, SMALL_GOAL)


@cache
def _small_cube() -> Puzzle:
    """In the outer turns."""
    cube, moves = CUBE.member(3), []
    for axis, (layer,), quarters in OUTER:
        word = np.full(quarters, 2 * (3 * axis + min(layer, 2)), np.int32)
        moves.append(cube.play(np.arange(cube.cells, dtype=np.uint16), word))
    return Puzzle(f"{cube.name}:htm", tuple(map(str, range(len(moves)))), np.stack(moves))
