"""The growth of a Cayley graph: how many states lie at each distance from the nearest of some.

The first layers are counted in a hash store. Once two bits for every state would be the cheaper,
the count begins again in a table of the coset space, which goes on disk if it must.
"""

import shutil
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cayleyd.arrays import Indices, State
from cayleyd.compute import interface
from cayleyd.compute.interface import Compute
from cayleyd.errors import Exhausted, OutOfMemory
from cayleyd.events import Progress
from cayleyd.native.budget import Budget
from cayleyd.puzzles import pieces
from cayleyd.puzzles.group import group_of
from cayleyd.puzzles.parts import part
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.puzzle import Puzzle
from cayleyd.tables.cosets.labellings import MOST_CELLS, MOST_MOVES, Labellings
from cayleyd.tables.cosets.layers import InMemory, OnDisk, Search
from cayleyd.tables.cosets.space import Space
from cayleyd.tables.cosets.split import Split, best_split

LEAST_STORED, ENTRIES_A_STORED_STATE = 30_000, 500
"""A hash store is kept until it has the one, and for as long as a table would have more than the
other."""
BITS, MOST_STATES = 2, 1e15
MEMORY_SHARE, DISK_SHARE = 0.8, 0.5
"""Of what is free."""


@dataclass(frozen=True)
class Growth:
    layers: tuple[int, ...]
    """Every one is exact, even if later ones are missing."""
    complete: bool
    reason: str = ""
    """The limit that stopped it, if it is not complete."""


@dataclass(frozen=True)
class Ranking:
    labellings: Labellings
    split: Split
    origins: State
    cells: Indices
    """Those of the puzzle that it keeps."""
    labels: State
    """For each of its labels, the puzzle's."""


class Layer(NamedTuple):
    distance: int
    size: int
    states: Callable[[], Iterator[State]] = lambda: iter(())
    """Lists them in runs, until the next layer has come."""


def growth(
    puzzle: Puzzle, goals: State, compute: Compute, folder: Path, budget: Budget
) -> Iterator[Progress | Growth]:
    """A table that the memory cannot hold goes in that folder."""
    origins = np.unique(np.atleast_2d(goals), axis=0)
    sizes = [len(origins)]
    counted = compute.growth(interface.Space(puzzle, int(origins.max()) + 1), origins, budget)
    stored = (Layer(distance, size) for distance, size in enumerate(counted, 1))
    del counted  # the hash store must go once a table has taken over
    try:
        for layer in layers(puzzle, origins, stored, not compute.required, folder, budget):
            if layer.distance == len(sizes):
                sizes.append(layer.size)
                yield Progress(f"layer {len(sizes)}", sum(sizes))
    except Exhausted as limit:
        yield Growth(tuple(sizes), complete=False, reason=str(limit))
    else:
        yield Growth(tuple(sizes), complete=True)


def layers(
    puzzle: Puzzle,
    origins: State,
    stored: Generator[Layer],
    may_rank: bool,
    folder: Path,
    budget: Budget,
) -> Iterator[Layer]:
    """Those of a hash store and then, if a table takes over, the table's from distance 1 on."""
    ranking, states = None, 0
    try:
        for layer in stored:
            yield layer
            if states < LEAST_STORED <= states + layer.size and may_rank:
                with suppress(OutOfMemory):
                    ranking = _ranking(puzzle, origins, folder, budget)
            states += layer.size
            del layer
            if ranking and ranking.split.entries < ENTRIES_A_STORED_STATE * states:
                break
        else:
            return
    except OutOfMemory:
        if not ranking:
            raise
    stored.close()
    yield from _ranked(ranking, origins[0], folder, budget)


def _ranking(puzzle: Puzzle, origins: State, folder: Path, budget: Budget) -> Ranking | None:
    """None if the states are not one coset space, or if no table of it can be had."""
    moving = np.flatnonzero((puzzle.generators != np.arange(puzzle.cells)).any(axis=0))
    if len(moving) > MOST_CELLS or puzzle.moves > MOST_MOVES or len(origins) > MOST_CELLS:
        return None
    problems = [Problem(puzzle, it, origins[0]) for it in origins]
    if any(group_of(puzzle, budget).carry(it, budget) is None for it in problems[1:]):
        return None
    seen = [pieces.views(it) for it in problems]
    labels = pieces.ranks(np.stack([start for start, _ in seen])[:, moving].ravel())
    refined = labels.reshape(len(origins), -1).astype(np.uint16)
    labellings = Labellings(part(puzzle, moving)[0], refined[0], True, budget)
    if labellings.states(pattern := labellings.finest) > MOST_STATES:
        return None
    split = best_split(labellings, pattern, labellings.features, budget, len(origins) == 1)
    if split is None or split.overhead > MEMORY_SHARE * budget.memory.limit:
        return None
    room = max(MEMORY_SHARE * budget.memory.limit, DISK_SHARE * shutil.disk_usage(folder).free)
    own = np.zeros(len(moving), np.uint16)
    own[refined] = origins[:, moving]
    return Ranking(labellings, split, refined, moving, own) if split.nbytes(BITS) <= room else None


def _ranked(ranking: Ranking, origin: State, folder: Path, budget: Budget) -> Iterator[Layer]:
    def states(search: Search) -> Iterator[State]:
        for some in search.last_layer():
            whole = np.tile(origin, (len(some), 1))
            whole[:, ranking.cells] = ranking.labels[some]
            yield whole

    def listed(search: Search) -> Iterator[Layer]:
        for distance, size in enumerate(search.layers(), 1):
            yield Layer(distance, size, partial(states, search))

    space = Space(ranking.labellings, ranking.split, True, budget)
    shape = space.shape(BITS)
    try:
        search = Search(space, BITS, InMemory(shape, budget), ranking.origins, budget)
    except OutOfMemory:
        pass
    else:
        yield from listed(search)
        return
    room = int(MEMORY_SHARE * (budget.memory.free - Search.nbytes(space, budget)))
    with closing(OnDisk(shape, room, folder, budget)) as rows:
        yield from listed(Search(space, BITS, rows, ranking.origins, budget))
