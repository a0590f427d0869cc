"""One of the two sides of the search: its bridge, its latest cycles and its store."""

from bisect import bisect_right
from dataclasses import dataclass, field

import numpy as np

from cayleyd.arrays import Indices, Keys, State, Word
from cayleyd.compute.interface import Batch, Metric, Nearest, Space
from cayleyd.methods.ici.ranking import best_cycles
from cayleyd.methods.ici.settings import Settings
from cayleyd.methods.ici.trail import Compass, Route, Sweep
from cayleyd.methods.method import Search
from cayleyd.native import metrics
from cayleyd.native.cycles import Cycles
from cayleyd.native.sieve import Sieve
from cayleyd.native.store import Store
from cayleyd.puzzles.problem import Problem

_ROUND_BYTES = 2048  # the Python objects that record a round
_COPIED_WORDS = 1 << 16  # of keys, at a time, from a store to its new sieve
_RUNNERS_UP = 1000  # the closest stored states that are remembered, to spare scanning them all
_SPARES = 16  # close states fetched for each one wanted, since a round meets many states twice


@dataclass(frozen=True)
class End:
    """Where a side begins. The goal's side plays every move backward."""

    space: Space
    compass: Compass
    state: State
    approach: Word = field(default_factory=lambda: np.empty(0, np.int32))
    """Leads to `state` from the problem's start or goal."""


def ends(problem: Problem) -> tuple[End, End]:
    puzzle = problem.puzzle
    return (
        End(Space(puzzle, problem.labels), Compass(puzzle, False), problem.start),
        End(Space(puzzle, problem.labels, True), Compass(puzzle, True), problem.goal),
    )


class Side:
    batch: Batch
    """The states of the latest sweep. They enter the store when the round ends."""
    sweep: Sweep

    def __init__(self, search: Search, settings: Settings, end: End) -> None:
        self._search, self._settings, self.end = search, settings, end
        self._moves = end.space.moves
        self.bridge = end.state
        self.route = end.compass.extend(None, end.approach)
        self.store = Store(self._moves.words, search.budget.memory)
        self._sieve = Sieve(0, search.budget.memory)
        self._kept: list[tuple[Sweep, Indices]] = []  # the rows that each round stored
        self._firsts: list[int] = []  # and the number that the first of them got
        self._runners_up = np.empty((0, self._moves.words), np.uint64)
        self._trapped = False  # whether the last sweep met only earlier bridges
        self._bridges = Store(self._moves.words, search.budget.memory)
        self._bridges.add(self._moves.pack(end.state[None]), search.budget)

    def expand(self) -> None:
        """Draws words, and repeats the best of them from the bridge."""
        search, settings, budget = self._search, self._settings, self._search.budget
        # A ranking can favour words that never leave a subgroup. Unranked ones lead out of it.
        shape = settings.kept if self._trapped else settings.samples, settings.word_length
        with budget.memory.lease(settings.samples * (4 * settings.word_length + 64)):
            words = search.random.integers(self._moves.count, size=shape, dtype=np.int32)
            words, counts = best_cycles(
                Cycles(self._moves, self.bridge, settings.cycle_limit, budget),
                words,
                settings.ranking,
                settings.kept,
            )
        bounds = np.concatenate([[0], counts.cumsum()])
        lease = budget.memory.lease(_ROUND_BYTES + words.nbytes + 2 * bounds.nbytes)
        self.sweep = Sweep(self.route, words, bounds, counts < settings.cycle_limit, lease)
        self.batch = search.compute.cycles(self.end.space, self.bridge, words, counts, budget)

    def stored(self, keys: Keys) -> Keys:
        """Those of `keys` that earlier rounds kept."""
        budget = self._search.budget
        likely = keys[self._sieve.passed(keys, budget)] if len(self.store) else keys[:0]
        return likely[self.store.find(likely, budget) >= 0]

    def route_to(self, key: Keys) -> Route:
        """The way to a state in the store, or else in the latest sweep."""
        number = int(self.store.find(key, self._search.budget)[0])
        if number < 0:
            routes = (self.sweep.route_to(row, self.end.compass) for row in self._rows(key)[:4])
            return min(routes, key=lambda route: route.length)
        round_index = bisect_right(self._firsts, number) - 1
        sweep, rows = self._kept[round_index]
        return sweep.route_to(int(rows[number - self._firsts[round_index]]), self.end.compass)

    def choose_bridge(self, metric: Metric, target: State) -> Keys:
        """One of the closest states to `target`, and no earlier bridge if there are others."""
        closest = self._closest_swept(metric, target)
        self._trapped = not len(closest)
        if self._settings.steering == "ends":  # the target stands still, so earlier rounds count
            keys = self._fresh(np.concatenate([self._runners_up, closest]))
            budget = self._search.budget
            codes = metrics.nearest(self._moves, metric, target[None], keys, _RUNNERS_UP, budget)
            closest = self._runners_up = keys[Nearest.decode(codes).columns[0]]
        choices = closest[: self._settings.choices] if len(closest) else self.batch.keys
        return choices[[self._search.random.integers(len(choices))]]

    def _closest_swept(self, metric: Metric, target: State) -> Keys:
        """Enough states of the sweep to draw a bridge from, closest first."""
        search, keys, wanted = self._search, self.batch.keys, self._settings.choices
        count = _SPARES * (wanted + 1)
        while True:
            near = search.compute.nearest(metric, target[None], self.batch, count, search.budget)
            fresh = self._fresh(keys[near.columns[0]])
            if len(fresh) >= wanted or count >= len(keys):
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
        self._firsts.append(len(self.store))
        if self._settings.opd:
            rows = self._rows_of_cycles_through(bridge)
            rows = rows[self._keep(self.batch.keys[rows])]
        else:
            rows = self._keep(self.batch.keys)
        self.sweep.lease.resize(self.sweep.lease.size + rows.nbytes)
        self._kept.append((self.sweep, rows))
        self._runners_up = self.stored(self._runners_up)

    def _keep(self, keys: Keys) -> Indices:
        budget = self._search.budget
        new = self.store.add(keys, budget).copy()
        if len(self.store) > self._sieve.capacity:
            self._sieve = Sieve(4 * len(self.store), budget.memory)
            step = max(1, _COPIED_WORDS // self._moves.words)
            for first in range(0, len(self.store), step):
                numbers = np.arange(first, min(first + step, len(self.store)))
                self._sieve.add(self.store.take(numbers), budget)
        else:
            self._sieve.add(keys, budget)
        return new

    def _rows(self, key: Keys) -> Indices:
        keys = self.batch.keys
        rows = np.flatnonzero(keys[:, 0] == key[0, 0])
        for word in range(1, keys.shape[1]):
            rows = rows[keys[rows, word] == key[0, word]]
        return rows

    def _rows_of_cycles_through(self, key: Keys) -> Indices:
        bounds = self.sweep.bounds
        cycles = np.unique(self.sweep.cycles_of(self._rows(key)))
        runs = [np.arange(bounds[cycle], bounds[cycle + 1]) for cycle in cycles]
        return np.concatenate([np.empty(0, np.int64), *runs])
