"""An n-tuple network: tables of weights, whose sum over all views is a state's value."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices
from cayleyd.compute import beams
from cayleyd.native.budget import Budget
from cayleyd.native.patterns import look_ahead
from cayleyd.native.phases import PhaseGuide
from cayleyd.native.scorer import Views
from cayleyd.tables.fitted.phase import Phase
from cayleyd.tables.patterns.choice import Pattern
from cayleyd.tables.patterns.design import MOST_SCORE
from cayleyd.tables.patterns.table import entry_bytes, neighbours

BYTES = np.arange(256, dtype=np.uint8)
SAMPLE = 512
STATE_WORK, CELL_WORK, VIEW_WORK = 60e-9, 0.5e-9, 2.2e-9
LEVEL_WORK = 25e-9
"""For each level of the chain of the group in which a phase ends."""


class View(NamedTuple):
    table: int
    tokens: list[int]
    radices: list[int]
    digits: NDArray[np.uint8]
    lanes: list[int]


@dataclass(frozen=True, eq=False)
class Layout:
    """A table's entries are numbered as a pattern table's are."""

    phase: Phase
    patterns: list[Pattern]

    @cached_property
    def orbits(self) -> list[list[Indices]]:
        return [list(map(self.phase.orbit, it.homes.tolist())) for it in self.patterns]

    @cached_property
    def sizes(self) -> list[int]:
        return [math.prod(map(len, orbits)) for orbits in self.orbits]

    @cached_property
    def firsts(self) -> list[int]:
        """Where each table begins, when all lie end to end."""
        return [0, *accumulate(self.sizes[:-1])]

    @cached_property
    def views(self) -> list[View]:
        return list(self._views())

    @property
    def nbytes(self) -> int:
        return sum(self.sizes) * entry_bytes(len(self.phase.actions))

    @property
    def state_work(self) -> float:
        """To score a state's children, and to keep one."""
        phase = self.phase
        work = STATE_WORK + CELL_WORK * len(phase.lattice.goal) + VIEW_WORK * len(self.views)
        return work + LEVEL_WORK * len(phase.target.chain.orbit_sizes)

    def _views(self) -> Iterator[View]:
        for table, (pattern, orbits) in enumerate(zip(self.patterns, self.orbits, strict=True)):
            for symmetry in pattern.images:
                digits = np.zeros((len(orbits), 256), np.uint8)
                for row, orbit in zip(digits, orbits, strict=True):
                    row[symmetry.cells[orbit]] = np.arange(len(orbit))
                tokens, lanes = symmetry.cells[pattern.homes].tolist(), self.phase.lanes(symmetry)
                yield View(table, tokens, list(map(len, orbits)), digits, lanes)


class Network:
    """With a byte for each weight and a column for each move, so one read scores all children."""

    def __init__(self, layout: Layout, budget: Budget) -> None:
        self.layout, columns = layout, len(layout.phase.actions)
        self._entries = [
            budget.memory.zeros((size, entry_bytes(columns)), np.uint8) for size in layout.sizes
        ]
        self._neighbours = [neighbours(orbits, layout.phase.steps) for orbits in layout.orbits]
        self.views = Views(columns)
        for table, tokens, radices, digits, lanes in layout.views:
            self.views.add_view(self._entries[table], tokens, radices, digits, lanes)

    def fill(self, weights: Sequence[NDArray[np.uint8]], budget: Budget) -> "Network":
        for entries, table, halves in zip(self._entries, weights, self._neighbours, strict=True):
            look_ahead(entries, table, BYTES, *halves, budget)
        return self

    def scoring(self) -> beams.PhaseScoring:
        """In all of the lattice's moves."""
        phase = self.layout.phase
        moves, lanes = len(phase.lattice.moves), np.arange(len(phase.actions), dtype=np.uint64)
        barred, spread = np.ones((moves + 1, moves), np.bool_), np.zeros(moves, np.int64)
        barred[:, phase.actions] = (
            np.array([*phase.barred[:moves], 0], np.uint64)[:, None] >> lanes & 1
        )
        spread[phase.actions] = lanes
        views = [
            beams.View(self._entries[table], tokens, radices, digits, np.take(own, spread).tolist())
            for table, tokens, radices, digits, own in self.layout.views
        ]
        return beams.PhaseScoring(
            views, barred, phase.target.labels, phase.target.chain.transversals()
        )

    def score_at(self, depth: int, share: float, budget: Budget) -> int:
        """What that share of the states so many moves from the target score within."""
        led = guide([self])
        rows = led.rows(self.layout.phase.walks.ends(SAMPLE, depth + 1, 0))
        return int(np.quantile(led.scores(rows, budget).min(1), share, method="lower")) % 2**16


def quantised(
    weights: NDArray[np.float32], layout: Layout
) -> tuple[list[NDArray[np.uint8]], float]:
    """Each table's weights as bytes, and the score that is then worth one nat."""
    tables = [it - it.min() for it in np.split(weights, layout.firsts[1:])]
    spans = [max(1e-3, float(it.max())) for it in tables]
    nat = min(255 / max(spans), MOST_SCORE / sum(spans[view.table] for view in layout.views))
    return [(it * nat).astype(np.uint8) for it in tables], nat


def guide(networks: Sequence[Network], copies: int = 1) -> PhaseGuide:
    """Through their phases in turn. Its actions are the lattice's moves."""
    phases = [(it.views, it.layout.phase) for it in networks]
    steps = phases[0][1].lattice.generators.argsort().astype(np.uint16)
    parts = [(views, it.actions, it.barred, it.cosets) for views, it in phases]
    return PhaseGuide(steps, parts, copies)
