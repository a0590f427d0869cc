"""The growth of a Cayley graph: how many states lie at each distance from the nearest of some.

The first layers are counted in a hash store. Once two bits for every state would be the cheaper,
the count begins again in a table of the coset space, which goes on disk if it must.
"""

import shutil
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from cayleyd.arrays import State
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


def growth(
    puzzle: Puzzle, goals: State, compute: Compute, folder: Path, budget: Budget
) -> Iterator[Progress | Growth]:
    """A table that the memory cannot hold goes in that folder."""
    origins = np.unique(np.atleast_2d(goals), axis=0)
    sizes = [len(origins)]
    try:
        for size in _layers(puzzle, origins, compute, folder, budget):
            sizes.append(size)
            yield Progress(f"layer {len(sizes)}", sum(sizes))
    except Exhausted as limit:
        yield Growth(tuple(sizes), complete=False, reason=str(limit))
    else:
        yield Growth(tuple(sizes), complete=True)


def _layers(
    puzzle: Puzzle, origins: State, compute: Compute, folder: Path, budget: Budget
) -> Iterator[int]:
    stored = compute.growth(interface.Space(puzzle, int(origins.max()) + 1), origins, budget)
    ranking, known, states = None, 0, 0
    try:
        for size in stored:
            yield size
            if states < LEAST_STORED <= states + size and not compute.required:
                with suppress(OutOfMemory):
                    ranking = _ranking(puzzle, origins, folder, budget)
            known, states = known + 1, states + size
            if ranking and ranking.split.entries < ENTRIES_A_STORED_STATE * states:
                break
        else:
            return
    except OutOfMemory:
        if not ranking:
            raise
    del stored
    yield from islice(_ranked(ranking, folder, budget), known, None)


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
    return Ranking(labellings, split, refined) if split.nbytes(BITS) <= room else None


def _ranked(ranking: Ranking, folder: Path, budget: Budget) -> Iterator[int]:
    space = Space(ranking.labellings, ranking.split, True, budget)
    shape = space.shape(BITS)
    try:
        search = Search(space, BITS, InMemory(shape, budget), ranking.origins, budget)
    except OutOfMemory:
        pass
    else:
        yield from search.layers()
        return
    room = int(MEMORY_SHARE * (budget.memory.free - Search.nbytes(space, budget)))
    with closing(OnDisk(shape, room, folder, budget)) as rows:
        yield from Search(space, BITS, rows, ranking.origins, budget).layers()
