"""Children scored a second by the whole pattern beam on one core, with and without vector code.

This runs the kernels in this process, as no RPC counts children.
"""

import os
import time

import numpy as np

from cayleyd.compute import Devices
from cayleyd.families.recognise import named
from cayleyd.memory import Memory
from cayleyd.native.beam import Beam
from cayleyd.native.budget import Budget
from cayleyd.puzzles import scramble
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.incumbent import Incumbent
from cayleyd.schedule.task import Search
from cayleyd.search.beam import patterns as guide
from cayleyd.search.exact.goal_ball import GoalBall
from cayleyd.tables import patterns
from cayleyd.tables.cache import Tables
from cayleyd.tables.disk import Disk
from harness import print_table

WIDTH = 30_000


def millions_a_second(name: str, portable: bool) -> float:
    os.environ.pop("CAYLEY_PORTABLE", None)
    os.environ.update({"CAYLEY_PORTABLE": "1"} if portable else {})
    puzzle, memory, random = named(name), Memory(4 << 30), np.random.default_rng(0)
    budget, tables = Budget(600, 1, memory), Tables(memory, Disk(None))
    goal = np.arange(puzzle.cells, dtype=np.uint16)
    problem = Problem(puzzle, scramble.uniform(puzzle, goal, 1, random, budget)[0], goal)
    search = Search(problem, budget, random, tables, Devices().choose("cpu"), Incumbent())
    held = (found := patterns.catalogue(problem, tables, budget)).get(
        found.within(3), tables, budget
    )
    config = guide.config(search, problem, held, GoalBall(problem, search).filled(0))
    began = time.process_time()
    beam = Beam(config.guide, config.start, WIDTH, 0, budget)
    beam.advance(2**62, 2**62, config.patience, budget)
    return beam.expanded * puzzle.moves / (time.process_time() - began) / 1e6


if __name__ == "__main__":
    print_table(
        ["Puzzle", "Portable, millions", "Vector, millions"],
        (
            [name, millions_a_second(name, True), millions_a_second(name, False)]
            for name in ("topspin_20/4", "cube_3")
        ),
    )
