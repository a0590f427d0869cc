"""Children scored a second by the whole beam on one core, with each version of the vector code.

Beside them stands what the memory system allows: the children a second if every view cost one
random read of the guide's tables, and nothing else cost anything. Siblings read many entries
alike, so a beam can pass that. This runs the kernels in this process, as no RPC counts children.
"""

import os
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cayley.v1.puzzle_pb2 import Puzzle
from cayleyd.compute import Cpu
from cayleyd.memory import Memory
from cayleyd.native.beam import Beam
from cayleyd.native.budget import Budget
from cayleyd.puzzles import scramble
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.incumbent import Incumbent
from cayleyd.schedule.task import Search
from cayleyd.search.beam import patterns as pattern_guide
from cayleyd.search.beam.config import BeamConfig
from cayleyd.search.exact.goal_ball import GoalBall
from cayleyd.search.fitted.winners import Winners
from cayleyd.tables import patterns
from cayleyd.tables.cache import Tables
from cayleyd.tables.disk import Disk
from cayleyd.tables.patterns.table import entry_bytes
from cayleyd.wire.definitions import given
from harness import print_table

WIDTH, READS, REPEATS = 30_000, 1 << 16, 200
SWITCHES = "CAYLEY_PORTABLE", "CAYLEY_NO_AVX512", "CAYLEY_ALL_INSTRUCTIONS"
"""The kernels do not know the last."""


class Led(NamedTuple):
    config: BeamConfig
    views: int
    nbytes: int


def by_patterns(search: Search) -> Led:
    problem = search.problem
    catalogue = patterns.catalogue(problem, search.tables, search.budget)
    held = catalogue.get(catalogue.within(3), search.tables, search.budget)
    config = pattern_guide.config(search, problem, held, GoalBall(problem, search).filled(0))
    return Led(config, len(held.views), held.nbytes)


def by_fitting(search: Search) -> Led:
    problem, budget = search.problem, search.budget
    guide = Winners(problem, search.tables, budget).get(0, budget).guide
    assert guide is not None
    config = guide.config(problem.start, GoalBall(problem, search).filled(0), budget)
    return Led(config, len(guide.networks[0].layout.views), guide.nbytes)


def measure(name: str, lead: Callable[[Search], Led]) -> list[object]:
    puzzle, memory, rates = given(Puzzle(name=name)).puzzle, Memory(4 << 30), []
    for switch in SWITCHES:
        os.environ[switch] = "1"
        budget, random = Budget(600, 1, memory), np.random.default_rng(0)
        goal = np.arange(puzzle.cells, dtype=np.uint16)
        problem = Problem(puzzle, scramble.uniform(puzzle, goal, 1, random, budget)[0], goal)
        led = lead(Search(problem, budget, random, Tables(memory, Disk(None)), Cpu(), Incumbent()))
        began = time.process_time()
        beam = Beam(led.config.guide, led.config.start, WIDTH, 0, budget)
        beam.advance(2**62, 2**62, led.config.patience, budget)
        rates.append(beam.expanded * puzzle.moves / (time.process_time() - began) / 1e6)
        del os.environ[switch]
    limit = reads_a_second(led.nbytes, entry_bytes(puzzle.moves), memory) / led.views * puzzle.moves
    return [
        name,
        lead.__name__.removeprefix("by_"),
        led.views,
        led.nbytes / 2**20,
        *rates,
        limit / 1e6,
    ]


def reads_a_second(nbytes: int, entry: int, memory: Memory) -> float:
    """Of whole entries, at random places that do not depend on each other."""
    table = memory.zeros((nbytes // entry, entry), np.uint8)
    table.fill(1)
    places = np.random.default_rng(0).integers(len(table), size=(REPEATS, READS))
    read, began = np.empty((READS, entry), np.uint8), time.process_time()
    for some in places:
        table.take(some, axis=0, out=read, mode="clip")
    return places.size / (time.process_time() - began)


if __name__ == "__main__":
    print_table(
        ["Puzzle", "Guide", "Views", "MiB", "Portable, millions", "AVX2", "AVX-512", "Memory"],
        (
            measure(*it)
            for it in (
                ("topspin_20/4", by_patterns),
                ("cube_3", by_patterns),
                ("cube_3:htm", by_fitting),
            )
        ),
    )
