"""Distances between two lists of states: all pairs, row against row, or each row's closest."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cayleyd import limits
from cayleyd.arrays import Indices, State
from cayleyd.compute.interface import (
    METRICS,
    Batch,
    Compute,
    Distances,
    Metric,
    MetricName,
    Space,
    is_ring,
)
from cayleyd.errors import BadInput, DeviceLost, OutOfMemory, PastLimit
from cayleyd.events import Outcome, Result
from cayleyd.native import metrics
from cayleyd.native.budget import Budget
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.puzzle import Puzzle

BLOCK = 65_536
"""The most entries in a block."""
BAND = 16 * BLOCK
"""The entries that are measured at once: more would keep a GPU busier, and delay the first."""
BAND_PAIRS = 1 << 28
"""And the pairs that are compared for them. The device is chosen afresh for each band."""
EVEN_SHARES = 4
"""A proof may take this many even shares of the time, since it warms tables for the next."""
SHORTEST_PROOF = 0.02
"""Where time is short, some pairs get this many seconds, rather than all too few to begin."""
ENTRY_SECONDS = 4e-8
"""To bound and send one, until that has been measured."""

Kinds: TypeAlias = NDArray[np.uint8]
Prover: TypeAlias = Callable[[Problem, Budget], Result]


class Kind(IntEnum):
    EXACT = 0
    AT_LEAST = 1
    UNREACHABLE = 2


@dataclass(frozen=True)
class DistanceBlock:
    """Entries in the order of their rows, and within a row by column, or else closest first."""

    rows: NDArray[np.uint32]
    columns: NDArray[np.uint32]
    values: Distances
    kinds: Kinds


@dataclass(frozen=True)
class Comparison:
    """`a` and `b` hold a state a row, each label as its position in `labels`."""

    puzzle: Puzzle
    a: State
    b: State
    labels: Sequence[str]
    metric: str
    paired: bool = False
    nearest: int = 0
    """How many of `b` to report for each of `a`. Zero for all of them, in their own order."""

    def __post_init__(self) -> None:
        if self.metric not in (*METRICS, "exact"):
            raise BadInput(
                f"unknown metric {self.metric!r}; choose from {', '.join(METRICS)}, exact"
            )
        if self.nearest < 0:
            raise BadInput(f"nearest must be positive, but is {self.nearest}")
        if self.paired and self.nearest:
            raise BadInput("choose either paired or nearest, not both")
        for which, states in ("first", self.a), ("second", self.b):
            if not len(states):
                raise BadInput(f"the {which} list holds no states")
            limits.BATCH_ROWS.check(len(states))
            if states.shape[1] != self.puzzle.cells:
                raise BadInput(
                    f"{self.puzzle.name} has {self.puzzle.cells} cells,"
                    f" but the states of the {which} list have {states.shape[1]}"
                )
        if self.paired and len(self.a) != len(self.b):
            raise BadInput(
                f"pairs need two lists of one length, but they hold {len(self.a):,}"
                f" and {len(self.b):,} states"
            )

    def bands(self, width: int, entries: int) -> Iterator[Indices]:
        """The rows of `a`, in runs that have about `entries` entries if a row has `width`."""
        step = max(1, entries // width)
        for first in range(0, len(self.a), step):
            yield np.arange(first, min(first + step, len(self.a)))


def distances(
    asked: Comparison, compute: Compute, prove: Prover, budget: Budget
) -> Iterator[DistanceBlock]:
    """`exact` ends with lower bounds where the budget ends, and other metrics raise `OutOfTime`."""
    for name in METRICS:
        if name == asked.metric:
            return _measured(asked, name, compute, budget)
    if compute.required:
        raise BadInput(f"the metric exact does not run on the device {compute.name}")
    _require_same_labels(asked)
    return _proved(asked, prove, budget)


def _measured(
    asked: Comparison, name: MetricName, compute: Compute, budget: Budget
) -> Iterator[DistanceBlock]:
    a, b, cells = asked.a, asked.b, asked.puzzle.cells
    space = Space(asked.puzzle, len(asked.labels))
    quick = name == "breakpoints" and space.labels == cells and _distinct(a) and _distinct(b)
    metric = Metric(name, is_ring(asked.puzzle), permutations=quick)
    if asked.paired:
        for rows in asked.bands(cells, 16 * BAND):
            batch = compute.upload(space, space.moves.pack(b[rows]), budget)
            values = compute.paired(metric, a[rows], batch, budget)
            yield from _blocks(rows, rows[:, None], values[:, None])
        return
    batches: dict[str, Batch] = {}  # `b`, on each device that has been chosen

    def band(rows: Indices) -> tuple[Indices, Distances]:
        size = len(rows) * len(b)
        device, record = compute.assign((metric, cells, asked.nearest), size, budget)
        if device.name not in batches:
            batches[device.name] = device.upload(space, space.moves.pack(b), budget)
        batch, began = batches[device.name], budget.elapsed
        found = (
            device.nearest(metric, a[rows], batch, asked.nearest, budget)
            if asked.nearest
            else (np.arange(len(b)), device.matrix(metric, a[rows], batch, budget))
        )
        record(size, budget.elapsed - began)
        return found

    width = max(cells, min(asked.nearest or len(b), len(b)), len(b) * BAND // BAND_PAIRS)
    with budget.memory.lease(8 * space.moves.words * len(b)):
        for rows in asked.bands(width, BAND):
            try:
                found = band(rows)
            except (DeviceLost, OutOfMemory, PastLimit):
                if compute.required:
                    raise
                compute, _ = compute.recover()
                found = band(rows)
            yield from _blocks(rows, *found)


def _distinct(states: State) -> bool:
    return bool((np.sort(states) == np.arange(states.shape[1])).all())


def _blocks(
    rows: Indices, columns: Indices, values: Distances, kinds: Kinds | None = None
) -> Iterator[DistanceBlock]:
    """Cuts up a table of `values` that has a line for each of `rows`."""
    kinds = np.zeros(values.shape, np.uint8) if kinds is None else kinds
    whole = rows[:, None].astype(np.uint32), columns.astype(np.uint32), values, kinds
    flat: list[NDArray[Any]] = [np.broadcast_to(part, values.shape).ravel() for part in whole]
    for first in range(0, values.size, BLOCK):
        yield DistanceBlock(*(part[first : first + BLOCK] for part in flat))


def _require_same_labels(asked: Comparison) -> None:
    a, b = np.sort(asked.a), np.sort(asked.b)
    if asked.paired:
        pairs = [(row, row) for row in np.flatnonzero((a != b).any(axis=1))[:1]]
    else:
        pairs = [(0, column) for column in np.flatnonzero((b != a[0]).any(axis=1))[:1]]
        pairs += [(row, 0) for row in np.flatnonzero((a != b[0]).any(axis=1))[:1]]
    for row, column in pairs:
        here, there = (np.bincount(s, minlength=len(asked.labels)) for s in (a[row], b[column]))
        label = np.flatnonzero(here != there)[0]
        raise BadInput(
            f"the count of label {asked.labels[label]!r} is {here[label]} in state {row + 1} of"
            f" the first list, but {there[label]} in state {column + 1} of the second"
        )


def _proved(asked: Comparison, prove: Prover, budget: Budget) -> Iterator[DistanceBlock]:
    """Each band's proofs leave the later bands the time that their bounds and output will take."""
    puzzle, width = asked.puzzle, 1 if asked.paired else len(asked.b)
    reach = (puzzle.generators != np.arange(puzzle.cells, dtype=np.uint16)).sum(axis=1).max()
    reach, moves = max(1, int(reach)), Space(puzzle, len(asked.labels)).moves
    keys, unhurried = moves.pack(asked.b), Budget(math.inf, 1, budget.memory)
    began, proving, a_row = budget.elapsed, 0.0, ENTRY_SECONDS * width
    for rows in asked.bands(max(width, puzzle.cells), BAND):
        if budget.cancelled:
            budget.check()
        if asked.paired:
            columns, wrong = rows[:, None], (asked.a[rows] != asked.b[rows]).sum(1, keepdims=True)
        else:
            columns = np.arange(width)
            wrong = metrics.matrix(moves, Metric("hamming"), asked.a[rows], keys, unhurried)
        # No move puts more cells right than it moves.
        values = ((wrong + (reach - 1)) // reach).astype(np.uint32, copy=False)
        kinds = (values > 0).view(np.uint8) * np.uint8(Kind.AT_LEAST)
        if done := int(rows[0]):
            a_row = (budget.elapsed - began - proving) / done
        left = len(asked.a) - done
        share = budget.share(max(0.0, budget.remaining / left - a_row) * len(rows))
        _settle(asked, rows, values, kinds, prove, share)
        proving += share.elapsed
        if asked.nearest:
            columns = _closest(values, kinds, asked.nearest)
            values, kinds = (np.take_along_axis(it, columns, 1) for it in (values, kinds))
        yield from _blocks(rows, columns, values, kinds)


def _closest(values: Distances, kinds: Kinds, count: int) -> Indices:
    """Each row's columns by distance or bound, then proved ones first, and then in their order."""
    ranks = np.where(kinds == Kind.UNREACHABLE, 2**31 - 1, 2 * values.astype(np.int64) + kinds)
    codes = ranks << 32 | np.arange(width := values.shape[1])
    codes.partition(min(count, width) - 1)
    return np.sort(codes[:, :count]) & 0xFFFFFFFF


def _settle(
    asked: Comparison, rows: Indices, values: Distances, kinds: Kinds, prove: Prover, budget: Budget
) -> None:
    """Turns bounds into distances, in passes, so that hard pairs get the time that is left."""
    count = int(np.count_nonzero(kinds))
    waiting: Iterable[tuple[int, int]] = (
        (row, place) for row, line in enumerate(kinds) for place in np.flatnonzero(line).tolist()
    )
    while count and not budget.expired:
        again = []
        for done, (row, place) in enumerate(waiting):
            if budget.expired:
                return
            if asked.nearest and _outranked(values[row], kinds[row], place, asked.nearest):
                continue
            left = count - done
            seconds = budget.remaining * EVEN_SHARES / (left + EVEN_SHARES - 1)
            share = budget.share(max(seconds, SHORTEST_PROOF))
            start, goal = asked.a[rows[row]], asked.b[rows[row] if asked.paired else place]
            result = prove(_problem(asked.puzzle, start, goal), share)
            if result.outcome is Outcome.UNREACHABLE:
                values[row, place], kinds[row, place] = 0, Kind.UNREACHABLE
                continue
            values[row, place] = max(values[row, place], result.lower_bound)
            if result.path is not None and len(result.path) <= values[row, place]:
                values[row, place], kinds[row, place] = len(result.path), Kind.EXACT
            elif share.expired:
                again.append((row, place))
        waiting, count = again, len(again)


def _outranked(values: Distances, kinds: Kinds, place: int, count: int) -> bool:
    """Whether `count` states of the row are already proved closer than the one at `place`."""
    return int(np.count_nonzero((kinds == Kind.EXACT) & (values < values[place]))) >= count


def _problem(puzzle: Puzzle, start: State, goal: State) -> Problem:
    used = np.unique(goal)
    start, goal = (used.searchsorted(state).astype(np.uint16) for state in (start, goal))
    return Problem(puzzle, start, goal)
