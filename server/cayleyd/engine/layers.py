"""The states themselves at some distances from the nearest of some origins."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np

from cayleyd import limits
from cayleyd.arrays import State
from cayleyd.engine.growth import Layer, layers
from cayleyd.errors import PastLimit
from cayleyd.events import Progress
from cayleyd.native.budget import Budget
from cayleyd.native.layers import Layers
from cayleyd.puzzles.puzzle import Puzzle

Wanted: TypeAlias = int | Literal["all", "antipodes", "edges"]
"""A distance, or which layers."""

PART_CELLS = 1 << 20


@dataclass(frozen=True)
class Shell:
    """Some of the states of one layer."""

    distance: int
    states: State
    children: State | None = None
    """For each, where every move leads."""


def listed_layers(
    puzzle: Puzzle, goals: State, wanted: Wanted, toward: bool, folder: Path, budget: Budget
) -> Iterator[Progress | Shell]:
    """With `toward`, distances are those to the goals."""
    origins = np.unique(goals, axis=0)
    graph = Puzzle(puzzle.name, puzzle.move_names, puzzle.backward) if toward else puzzle
    search = partial(_all, graph, origins, folder, budget)
    if wanted == "edges":
        _count_edges(puzzle, search())
    last, states = Layer(-1, 0), 0
    for layer in search():
        if layer.distance > last.distance:
            yield Progress(f"layer {layer.distance}", states := states + layer.size)
            if wanted in (layer.distance, "all", "edges"):
                yield from _shells(puzzle, layer, wanted == "edges", budget)
            if wanted == layer.distance:
                return
        # Where a table counts them again, the hash store is let go.
        last = layer if layer.distance >= last.distance else Layer(last.distance, 0)
    if wanted == "antipodes":
        yield from _shells(puzzle, last, False, budget)


def _all(puzzle: Puzzle, origins: State, folder: Path, budget: Budget) -> Iterator[Layer]:
    yield Layer(0, len(origins), lambda: iter([origins]))
    yield from layers(puzzle, origins, _stored(puzzle, origins, budget), True, folder, budget)


def _stored(puzzle: Puzzle, origins: State, budget: Budget) -> Generator[Layer]:
    moves, back = (puzzle.compiled(int(origins.max()) + 1, it) for it in (False, True))
    found, step = Layers(moves, back, moves.pack(origins), budget), 1 + PART_CELLS // puzzle.cells

    def states(first: int, end: int) -> Iterator[State]:
        for at in range(first, end, step):
            yield moves.unpack(found.store.take(np.arange(at, min(end, at + step))))

    while True:
        first = len(found)
        found.grow(budget)
        if found.exhausted:
            return
        yield Layer(found.depth, len(found) - first, partial(states, first, len(found)))


def _count_edges(puzzle: Puzzle, found: Iterator[Layer]) -> None:
    sizes = {}
    for layer in found:
        sizes[layer.distance] = layer.size
        if puzzle.moves * sum(sizes.values()) > (most := limits.EDGES.value):
            raise PastLimit(f"{puzzle.name} is past the limit of {most:,} edges in a list")


def _shells(puzzle: Puzzle, layer: Layer, edges: bool, budget: Budget) -> Iterator[Shell]:
    step = max(1, PART_CELLS // puzzle.cells // (1 + edges * puzzle.moves))
    for states in _regrouped(layer.states(), step, budget):
        shell = Shell(layer.distance, states)
        yield replace(shell, children=states[:, puzzle.generators]) if edges else shell


def _regrouped(runs: Iterator[State], size: int, budget: Budget) -> Iterator[State]:
    """In runs of about that many."""
    held, count = [], 0
    for run in runs:
        budget.check()
        held.append(run)
        if (count := count + len(run)) >= size:
            yield from np.array_split(np.concatenate(held), -(-count // size))
            held, count = [], 0
    if count:
        yield np.concatenate(held)
