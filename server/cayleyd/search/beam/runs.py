"""Runs of the beam, and how they widen to fill each slice."""

import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass

from cayleyd.compute.beams import Beam, Widths
from cayleyd.errors import OutOfMemory
from cayleyd.events import Bound, Event, Progress, Solution
from cayleyd.native import beam as native
from cayleyd.schedule.task import PAUSE, Search, Steps
from cayleyd.schedule.work import Allowance
from cayleyd.search.beam.config import BeamConfig

NAME = "beam"
FIRST_WIDTH, FIRST_STATES = 32, 500_000
"""The first run stays within both."""
WIDENING = 6
LONGEST_LEAP = 30
"""A run that takes a whole slice is at most this many times as wide as the one before, which
tells it how many steps to expect."""
USED = 0.96
"""Of a slice, what such a run plans to take. A run that the deadline cuts off is worth nothing."""
NARROWER = 0.02
"""What a run leaves of a slice is used only for a run that is at least this part as wide."""
STRIDE = 0.05
"""The work between looks at the allowance."""
STEP_WORK = 5e-6
ENDLESS = 2**62


@dataclass(frozen=True)
class Effort:
    """What a run took."""

    steps: int
    work: float
    width: float
    """The mean that it was allowed."""
    filled: bool
    """Whether it had use for that width."""


@dataclass(frozen=True)
class Plan:
    """For a run whose width follows its allowance, so as to end within it."""

    allowance: Allowance
    steps: int
    widest: float


def widening(search: Search, configs: Iterator[BeamConfig]) -> Steps:
    """Ever wider runs. The last of each slice takes all that is left of it."""
    steps, work = max(1, search.incumbent.length), search.work
    width, widest, last = max(2, min(FIRST_WIDTH, FIRST_STATES // steps)), math.inf, None
    while True:
        while last and _affordable(search, last) < max(1, NARROWER * last.width):
            yield PAUSE
        if (config := next(configs, None)) is None:
            return
        work.restart_clock()
        plan = None
        if last:
            affordable = _affordable(search, last)
            leaps = affordable <= LONGEST_LEAP * last.width and search.incumbent.path is not None
            growth = 1 if not last.filled else LONGEST_LEAP if leaps else WIDENING
            width = int(max(1, min(widest, affordable, growth * last.width)))
            if leaps:
                plan = Plan(work.slice.part(USED), last.steps, min(widest, 4 * width))
        try:
            last = yield from run(search, config, width, plan)
        except OutOfMemory:
            if width <= FIRST_WIDTH:
                raise
            widest = width / 3
            continue
        if config.thorough and not last.filled:
            return
        del config  # or a paused task would keep its tables from being evicted


def _affordable(search: Search, last: Effort) -> float:
    return last.width * USED * search.work.slice.left / last.work


def run(
    search: Search, config: BeamConfig, width: int, plan: Plan | None = None, exact: bool = False
) -> Generator[Event, None, Effort]:
    work, known = search.work, search.incumbent.path
    yield Bound(config.bound)
    limit = ENDLESS if known is None else len(known) - 1 - config.reach
    beam = _beam(search, config, Widths(width, int(plan.widest) if plan else width, exact))
    stride = min(STRIDE, plan.allowance.size / 16) if plan else STRIDE
    spent, allowed, a_state = 0.0, 0, config.state_work
    while not beam.over:
        cost, expanded = beam.cost, beam.expanded
        beam.advance(max(1, int(stride / a_state)), limit, config.patience, search.budget)
        allowed += beam.width * (beam.cost - cost)
        units = (beam.expanded - expanded) * a_state + max(1, beam.cost - cost) * STEP_WORK
        work.spend(units)
        spent += units
        if plan and beam.expanded - expanded > beam.width / 2:
            steps = max(2, min(limit, plan.steps + 1) - beam.cost)
            fits = (plan.allowance.left / steps - STEP_WORK) / a_state
            beam.width = int(max(1, width / 8, min(plan.widest, (beam.width + fits) / 2, 2 * fits)))
        if spent > STRIDE:
            yield Progress(f"beam of {beam.width:,}", beam.cost, plan.steps if plan else 0)
    if (path := config.spell(beam)) is not None:
        yield Solution(path, NAME)
    steps = max(1, beam.cost)
    return Effort(steps, max(spent, STEP_WORK), max(allowed / steps, 1), beam.expanded > width / 2)


def _beam(search: Search, config: BeamConfig, widths: Widths) -> Beam:
    seed, budget = int(search.random.integers(2**63)), search.budget
    if config.layout is None:
        return native.Beam(config.guide, config.start, widths.first, seed, budget)
    return search.compute.beam(config.layout, config.start, widths, seed, budget)
