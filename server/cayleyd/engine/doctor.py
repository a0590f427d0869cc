"""Checks each Vulkan device: that it opens, and that every shader agrees with the CPU."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from cayleyd.compute import Compute, Cpu, Devices
from cayleyd.compute.beams import Widths
from cayleyd.compute.interface import METRICS, Metric, Space
from cayleyd.compute.lessons import Lessons, WalkRules, WeightView, pulls
from cayleyd.engine import speed
from cayleyd.errors import DeviceError, NoSuchDevice, OutOfMemory
from cayleyd.families.recognise import named
from cayleyd.memory import Memory
from cayleyd.native.budget import Budget
from cayleyd.puzzles import scramble
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.incumbent import Incumbent
from cayleyd.schedule.task import Search
from cayleyd.search.beam import patterns as pattern_guide
from cayleyd.search.exact.goal_ball import GoalBall
from cayleyd.tables import patterns
from cayleyd.tables.cache import Tables
from cayleyd.tables.disk import Disk
from cayleyd.tables.patterns import table

PUZZLE = "topspin_14/4"
"""Small enough for a narrow beam to solve."""
MEND = "update the GPU's driver, and until then use the cpu device"
SOFTWARE = (
    "it runs on the CPU, so the device auto passes it over: for speed, install a GPU's driver"
)


@dataclass(frozen=True)
class Check:
    subject: str
    passed: bool
    detail: str
    """What was found and, for a failure, how to mend it."""


def examine(devices: Devices, budget: Budget, timed_on: Tables | None = None) -> Iterator[Check]:
    """With tables, it also times each device's beam."""
    for number in itertools.count():
        name = f"vulkan:{number}"
        try:
            compute = devices.vulkan(number)
        except NoSuchDevice:
            return
        except DeviceError as error:
            yield Check(name, False, str(error))
            return
        adapter = compute.device.adapter
        note = f"; {SOFTWARE}" if adapter.software else ""
        yield Check(name, True, f"{adapter.name}, {adapter.kind}{note}")
        if not number:
            yield from (
                Check(card, it.by_choice, it.reason) for card, it in compute.device.passed_over
            )
        for subject, probe in _Probes(budget).all().items():
            yield _compare(f"{name} {subject}", probe, compute)
        if timed_on is not None:
            yield from _timed(name, adapter.name, compute, timed_on, budget)


def _timed(
    name: str, card: str, compute: Compute, tables: Tables, budget: Budget
) -> Iterator[Check]:
    config = speed.topspin(tables, budget)
    both = (speed.rates(it, config, budget) for it in (compute, Cpu()))
    for width, *rates in zip(speed.WIDTHS, *both, strict=True):
        ours, theirs = (f"{it / 1e6:,.1f} million" if it else "not timed" for it in rates)
        detail = f"{ours} on {card}, and {theirs} on {budget.threads} threads of the CPU"
        yield Check(
            f"{name} width {width:,}", True, f"children a second of {speed.PUZZLE}: {detail}"
        )


def _compare(subject: str, probe: Callable[[Compute], list[Any]], compute: Compute) -> Check:
    try:
        ours, theirs = probe(compute), probe(Cpu())
    except OutOfMemory as limit:
        return Check(subject, False, f"{limit}: free some, or raise CAYLEY_DEVICE_MEMORY")
    except (IndexError, ValueError):  # a faulty shader can give any number at all
        ours, theirs = [], [None]
    except DeviceError as error:
        return Check(subject, False, f"{error}: {MEND}")
    if len(ours) == len(theirs) and all(map(np.array_equal, ours, theirs)):
        return Check(subject, True, "agrees with the CPU")
    return Check(subject, False, f"differs from the CPU: {MEND}")


class _Probes:
    """Each gives a list of results, which must be the same on any device."""

    def __init__(self, budget: Budget) -> None:
        self._budget, self._random = budget, np.random.default_rng(0)
        self._puzzle = puzzle = named(PUZZLE)
        self._space, self._goal = Space(puzzle, puzzle.cells), np.arange(puzzle.cells, dtype="u2")
        self._states = scramble.walks(puzzle, self._goal, 9, 1000, self._random, budget)
        self._keys = self._space.moves.pack(self._states)
        self._words = self._random.integers(puzzle.moves, size=(70, 9), dtype=np.int32)
        (start,) = scramble.walks(puzzle, self._goal, 1000, 1, self._random, budget)
        problem = patterns.refined(Problem(puzzle, start, self._goal))
        assert problem is not None
        self._problem, self._tables = problem, Tables(Memory(budget.memory.limit), Disk(None))
        self._catalogue = patterns.catalogue(problem, self._tables, budget)

    def all(self) -> dict[str, Callable[[Compute], list[Any]]]:
        return {
            "distances": self._distances,
            "cycles": self._cycles,
            "hash store": self._store,
            "growth": self._growth,
            "pattern tables": self._table,
            "beam": self._beam,
            "fitting": self._fitting,
        }

    def _distances(self, compute: Compute) -> list[Any]:
        budget, queries = self._budget, self._states[:70]
        batch = compute.upload(self._space, self._keys, budget)
        metrics = [*(Metric(name) for name in METRICS), Metric("breakpoints", True, True)]
        sizes = (3, 5), (70, 5), (70, 50)
        near = (compute.nearest(metrics[0], queries[:n], batch, k, budget) for n, k in sizes)
        return [
            *itertools.chain(*near),
            *(compute.matrix(metric, queries, batch, budget) for metric in metrics),
        ]

    def _cycles(self, compute: Compute) -> list[Any]:
        moves, unique = compute.sizer(self._space, self._goal, 300, self._budget).sizes(self._words)
        states = compute.cycles(self._space, self._goal, self._words, moves, self._budget)
        return [moves, unique, states.keys]

    def _store(self, compute: Compute) -> list[Any]:
        budget, seen = self._budget, compute.state_set(self._space, self._budget)
        batch = compute.upload(self._space, self._keys, budget)
        seen.add(compute.children(batch, budget), budget)
        seen.add(batch, budget)
        held = seen.among(compute.children(compute.children(batch, budget), budget), budget)
        return [len(seen), held, seen.origin(self._keys[-1:], budget)]

    def _growth(self, compute: Compute) -> list[Any]:
        layers = compute.growth(self._space, self._goal[None], self._budget)
        return list(itertools.islice(layers, 12))

    def _table(self, compute: Compute) -> list[Any]:
        tokens, homes = self._catalogue.tokens, self._catalogue.designs[2].patterns[0].homes
        return [table.distances(tokens, homes, self._tables.disk, compute, self._budget)]

    def _beam(self, compute: Compute) -> list[Any]:
        """The best scores while no state is dropped, and then whether a path comes of it."""
        budget, problem = self._budget, self._problem
        held = self._catalogue.get(self._catalogue.designs[3], self._tables, budget)
        search = Search(problem, budget, self._random, self._tables, compute, Incumbent())
        config = pattern_guide.config(search, problem, held, GoalBall(problem, search).filled(0))
        assert config.layout is not None
        beam, scores = compute.beam(config.layout, config.start, Widths(500, 500), 0, budget), []
        while not beam.over:
            beam.advance(1, 1000, config.patience, budget)
            scores.append(beam.best_score)
        path = config.spell(beam)
        return [scores[:7], path is not None and problem.solved_by(path)]

    def _fitting(self, compute: Compute) -> list[Any]:
        (moves, cells), random = self._puzzle.generators.shape, np.random.default_rng(0)
        odds = np.sort(random.integers(2**32, size=(moves + 1, moves + 1, moves), dtype=np.uint32))
        digits = np.tile(np.arange(256, dtype=np.uint8) % cells, (2, 1))
        views = [WeightView(0, [it, (it + 1) % cells], [cells] * 2, digits) for it in range(cells)]
        lessons = Lessons(
            WalkRules(self._puzzle.generators, odds, self._states[:9]), views, cells**2, 3, 20, 40
        )
        learn = compute.learner(lessons, self._budget)
        return [learn(np.zeros(lessons.weights, np.int32), pulls(0.01), [1, 2], self._budget)]
