"""One side of the search: its bridge, its latest cycles and the states that it has seen."""

from dataclasses import dataclass, field

import numpy as np

from cayleyd.arrays import Indices, Keys, State, Word
from cayleyd.compute.interface import Batch, Metric, Nearest, Space
from cayleyd.native import metrics
from cayleyd.native.store import Store
from cayleyd.published.ici.options import IciOptions
from cayleyd.published.ici.ranking import best_cycles
from cayleyd.published.ici.trail import MoveCounter, Route, Sweep
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.task import Search

_ROUND_BYTES = 2048  # the Python objects that record a round
_RUNNERS_UP = 1000  # the closest stored states that are remembered, to spare scanning them all
_SPARES = 16  # close states fetched for each one wanted, since a round meets many states twice


@dataclass(frozen=True)
class End:
    """Where a side begins. The goal's side plays every move backward."""

    space: Space
    counter: MoveCounter
    state: State
    approach: Word = field(default_factory=lambda: np.empty(0, np.int32))
    """Leads to `state` from the problem's start or goal."""


def ends(problem: Problem) -> tuple[End, End]:
    puzzle = problem.puzzle
    return (
        End(Space(puzzle, problem.labels), MoveCounter(puzzle, False), problem.start),
        End(Space(puzzle, problem.labels, True), MoveCounter(puzzle, True), problem.goal),
    )


class Side:
    batch: Batch
    """The states of the latest sweep. They join `seen` when the round ends."""
    sweep: Sweep

    def __init__(self, search: Search, options: IciOptions, end: End) -> None:
        self._search, self._options, self.end = search, options, end
        self._moves = end.space.moves
        self.bridge = end.state
        self.route = end.counter.extend(None, end.approach)
        self.seen = search.compute.state_set(end.space, search.budget)
        self._kept: list[tuple[Sweep, Indices | None]] = []  # each round's rows, if not all
        self._runners_up = np.empty((0, self._moves.words), np.uint64)
        self._trapped = False  # whether the last sweep met only earlier bridges
        self._bridges = Store(self._moves.words, search.budget.memory)
        self._bridges.add(self._moves.pack(end.state[None]), search.budget)

    def expand(self) -> None:
        """Draws words, and repeats the best of them from the bridge."""
        search, options, budget = self._search, self._options, self._search.budget
        # A ranking can favour words that never leave a subgroup. Unranked ones lead out of it.
        shape = options.kept if self._trapped else options.samples, options.word_length
        with budget.memory.lease(options.samples * (4 * options.word_length + 64)):
            words = search.random.integers(self._moves.count, size=shape, dtype=np.int32)
            words, counts = best_cycles(
                search.compute.sizer(self.end.space, self.bridge, options.cycle_limit, budget),
                words,
                options.ranking,
                options.kept,
            )
        bounds = np.concatenate([[0], counts.cumsum()])
        lease = budget.memory.lease(_ROUND_BYTES + words.nbytes + 2 * bounds.nbytes)
        self.sweep = Sweep(self.route, words, bounds, counts < options.cycle_limit, lease)
        self.batch = search.compute.cycles(self.end.space, self.bridge, words, counts, budget)

    def route_to(self, key: Keys) -> Route:
        """The way to a state in `seen`, or else in the latest sweep."""
        budget, counter = self._search.budget, self.end.counter
        if (origin := self.seen.origin(key, budget)) is None:
            routes = (self.sweep.route_to(r, counter) for r in self.batch.rows_of(key, budget)[:4])
            return min(routes, key=lambda route: route.length)
        (sweep, rows), row = self._kept[origin[0]], origin[1]
        return sweep.route_to(row if rows is None else int(rows[row]), counter)

    def choose_bridge(self, metric: Metric, target: State) -> Keys:
        """One of the closest states to `target`, and no earlier bridge if there are others."""
        closest = self._closest_swept(metric, target)
        self._trapped = not len(closest)
        if self._options.steering == "ends":  # the target stands still, so earlier rounds count
            keys = self._fresh(np.concatenate([self._runners_up, closest]))
            budget = self._search.budget
            codes = metrics.nearest(self._moves, metric, target[None], keys, _RUNNERS_UP, budget)
            closest = self._runners_up = keys[Nearest.decode(codes).columns[0]]
        choices = min(len(closest), self._options.choices) or len(self.batch)
        drawn = np.array([self._search.random.integers(choices)])
        return closest[drawn] if len(closest) else self.batch.take(drawn, self._search.budget)

    def _closest_swept(self, metric: Metric, target: State) -> Keys:
        """Enough states of the sweep to draw a bridge from, closest first."""
        search, batch, wanted = self._search, self.batch, self._options.choices
        count = _SPARES * (wanted + 1)
        while True:
            near = search.compute.nearest(metric, target[None], batch, count, search.budget)
            fresh = self._fresh(batch.take(near.columns[0], search.budget))
            if len(fresh) >= wanted or count >= len(batch):
                return fresh
            count *= _SPARES

    def _fresh(self, keys: Keys) -> Keys:
        """Each of `keys` once, unless it has been a bridge."""
        budget = self._search.budget
        keys = keys[Store(self._moves.words, budget.memory).add(keys, budget)]
        return keys[self._bridges.find(keys, budget) < 0]

    def advance(self, bridge: Keys) -> None:
        """Ends the round: keeps its states, and moves to the next bridge."""
        self.route = self.route_to(bridge)
        self.bridge = self._moves.unpack(bridge)[0]
        self._bridges.add(bridge, self._search.budget)
        search, rows, batch = self._search, None, self.batch
        if self._options.opd:
            rows = self._rows_of_cycles_through(bridge)
            self.sweep.lease.resize(self.sweep.lease.size + rows.nbytes)
            batch = batch.select(rows, search.budget)
        self.seen.add(batch, search.budget)
        self._kept.append((self.sweep, rows))
        if len(self._runners_up):
            batch = search.compute.upload(self.end.space, self._runners_up, search.budget)
            self._runners_up = self.seen.among(batch, search.budget)

    def _rows_of_cycles_through(self, key: Keys) -> Indices:
        bounds = self.sweep.bounds
        cycles = np.unique(self.sweep.cycles_of(self.batch.rows_of(key, self._search.budget)))
        runs = [np.arange(bounds[cycle], bounds[cycle + 1]) for cycle in cycles]
        return np.concatenate([np.empty(0, np.int64), *runs])
