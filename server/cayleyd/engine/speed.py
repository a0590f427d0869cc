"""How fast a device's beam is, beside the CPU's."""

import time

import numpy as np

from cayleyd.compute import Compute, Cpu
from cayleyd.compute.beams import Widths
from cayleyd.families.recognise import named
from cayleyd.native.budget import Budget
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.incumbent import Incumbent
from cayleyd.schedule.task import Search
from cayleyd.search.beam import patterns as pattern_guide
from cayleyd.search.beam.config import BeamConfig
from cayleyd.search.exact.goal_ball import GoalBall
from cayleyd.tables import patterns
from cayleyd.tables.cache import Tables

PUZZLE, TOKENS = "topspin_20/4", 5
WIDTHS = 1 << 14, 1 << 17, 1 << 20, 1 << 23
STEPS, SECONDS = 32, 0.5
"""Full layers are timed until about either is reached."""
LONGEST_STEP = 1.0
"""Seconds. A width that would take longer is left out."""
ENDLESS = 10**6


def topspin(tables: Tables, budget: Budget) -> BeamConfig:
    puzzle, random = named(PUZZLE), np.random.default_rng(0)
    goal = np.arange(puzzle.cells, dtype=np.uint16)
    problem = Problem(puzzle, random.permutation(goal), goal)
    catalogue = patterns.catalogue(problem, tables, budget)
    held = catalogue.get(catalogue.designs[:TOKENS][-1], tables, budget)
    search = Search(problem, budget, random, tables, Cpu(), Incumbent(), repeatable=True)
    return pattern_guide.config(search, problem, held, GoalBall(problem, search).filled(0))


def rates(compute: Compute, config: BeamConfig, budget: Budget) -> list[float | None]:
    """Children a second at each of `WIDTHS`, or None where that is too wide for the device.

    They are timed back to back after a warm-up, because an idle card lowers its clock.
    """
    assert config.layout is not None
    warm = time.monotonic() + SECONDS
    while _rate(compute, config, WIDTHS[0], budget) and time.monotonic() < warm:
        pass
    rate: float | None = float("inf")
    moves, found = len(config.layout.scoring.steps), []
    for width in WIDTHS:
        quick = rate and width / rate < LONGEST_STEP
        rate = _rate(compute, config, width, budget) if quick else None
        found.append(rate and rate * moves)
    return found


def _rate(compute: Compute, config: BeamConfig, width: int, budget: Budget) -> float | None:
    """In states a second, once the layers are full and the device has learnt its pace."""
    assert config.layout is not None
    beam = compute.beam(
        config.layout, config.start, Widths(width, width, steps=3 * STEPS), 0, budget
    )
    if beam.width < width:
        return None

    def timed(states: int) -> float:
        began, first = time.perf_counter(), beam.expanded
        beam.advance(states, ENDLESS, ENDLESS, budget)
        return (beam.expanded - first) / (time.perf_counter() - began)

    timed(3 * width)
    pace = timed(width)
    return timed(min(STEPS * width, max(width, int(pace * SECONDS)))) or None
