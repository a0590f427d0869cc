"""Runs of the beam, and how they widen to fill each slice."""

import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import cast

from cayleyd.compute.beams import Beam, Stride, Widths
from cayleyd.errors import OutOfMemory
from cayleyd.events import Bound, Event, Progress, Solution
from cayleyd.native import beam as native
from cayleyd.schedule.pool import parallel_map
from cayleyd.schedule.task import PAUSE, Search, Steps, Waiting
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
CARD_STRIDE = 0.4
"""And on a card, where each look costs the host about 0.1 ms."""
PAIRED_WORK = 0.1
"""A smaller slice has only one run at a time."""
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
    reached = 0.0
    while True:
        while last and _affordable(search, last) < max(1, NARROWER * reached):
            yield PAUSE
        chosen, plan = list(islice(configs, 1)), None
        if not chosen:
            return
        if search.card and not _expect_card(search, chosen[0]):
            return
        work.restart_clock()
        if last := _foreseen(search, chosen[0]) or last:
            affordable, reached = _affordable(search, last), max(reached, last.width)
            leaps = affordable <= LONGEST_LEAP * reached and search.incumbent.path is not None
            growth = 1 if not last.filled else LONGEST_LEAP if leaps else WIDENING
            width = int(max(1, min(widest, affordable, growth * reached)))
            if leaps and _in_pairs(search, chosen[0]):
                chosen += islice(configs, 1)
            if leaps:
                plan = Plan(work.slice.part(USED), last.steps, min(widest, 4 * width))
        try:
            last = yield from _run_together(search, chosen, width, plan)
        except OutOfMemory:
            if width <= FIRST_WIDTH:
                raise
            widest = width / 3
            continue
        reached = max(reached, last.width)
        if chosen[0].thorough and not last.filled:
            return
        del chosen  # or a paused task would keep its tables from being evicted


def _expect_card(search: Search, config: BeamConfig) -> bool:
    """Sets the work's pace to the card's, and says whether that can follow the guide."""
    assert search.card is not None
    if config.layout is not None:
        search.work.expect(search.card.rate(config.layout, search.budget) * config.state_work)
    return config.layout is not None


def _foreseen(search: Search, config: BeamConfig) -> Effort | None:
    """That of a run which takes the slice, where no narrower one is needed to measure it."""
    if not config.steps or search.incumbent.path is None:
        return None
    steps = max(1, min(config.steps, search.incumbent.length - 1 - config.reach))
    work = max(search.work.slice.left, steps * STEP_WORK)
    return Effort(steps, work, max(1, work / steps / config.state_work), filled=True)


def _affordable(search: Search, last: Effort) -> float:
    return last.width * USED * search.work.slice.left / last.work


def _in_pairs(search: Search, config: BeamConfig) -> bool:
    """Each then fills the other's idle threads."""
    on_card = config.layout is not None and search.compute.required
    many = (search.repeatable or search.budget.width > 1) and not on_card
    return many and search.work.slice.left >= PAIRED_WORK and config.paired


def run(
    search: Search, config: BeamConfig, width: int, exact: bool = False
) -> Generator[Event, None, Effort]:
    """Alone, even on a card."""
    steps = _run_together(replace(search, card=None), [config], width, None, exact)
    return cast(Generator[Event, None, Effort], steps)


class _Run:
    def __init__(self, search: Search, config: BeamConfig, widths: Widths) -> None:
        self.config, self.beam, self._budget = config, _beam(search, config, widths), search.budget
        known = search.incumbent.path
        self._limit = ENDLESS if known is None else len(known) - 1 - config.reach
        self._narrowest, self._widest = max(1, widths.first / 8), widths.most
        self.allowed, self._full = 0, False
        self._before, self._until = (0, 0), 0

    def stride(self, work: float) -> Stride:
        """That of the next `advance`, which a card may take beforehand."""
        beam = self.beam
        self._before = beam.cost, beam.expanded
        self._until = beam.expanded + max(1, int(work / self.config.state_work))
        return Stride(beam, self._until - beam.expanded, self._limit, self.config.patience)

    def advance(self) -> float:
        """Returns the work that it took."""
        beam, a_state, (cost, expanded) = self.beam, self.config.state_work, self._before
        beam.advance(self._until - beam.expanded, self._limit, self.config.patience, self._budget)
        self.allowed += beam.width * (beam.cost - cost)
        self._full = beam.expanded - expanded > beam.width / 2
        return (beam.expanded - expanded) * a_state + max(1, beam.cost - cost) * STEP_WORK

    def fit(self, work: float, expected: int) -> None:
        """Moves the width toward that at which the steps that are left take this work."""
        if self._full:
            steps = max(2, min(self._limit, expected + 1) - self.beam.cost)
            fits = (work / steps - STEP_WORK) / self.config.state_work
            eased = min(self._widest, (self.beam.width + fits) / 2, 2 * fits)
            self.beam.width = int(max(self._narrowest, eased))


def _run_together(
    search: Search, configs: list[BeamConfig], width: int, plan: Plan | None, exact: bool = False
) -> Generator[Event | Waiting, None, Effort]:
    """They share the width."""
    yield Bound(configs[0].bound)
    first, most = (
        max(1, int(it) // len(configs)) for it in (width, plan.widest if plan else width)
    )
    runs = [
        _Run(search, config, Widths(first, most, exact, plan.steps if plan else 0))
        for config in configs
    ]
    stride, spent = STRIDE, 0.0
    if plan:
        stride = min(plan.allowance.size / 16, max(STRIDE, plan.allowance.size / 64))
    if search.card:
        stride = min(search.work.slice.left / 4, max(CARD_STRIDE, search.work.slice.left / 64))
    while going := [it for it in runs if not it.beam.over]:
        strides = [it.stride(stride) for it in going]
        if search.card:
            yield Waiting(strides)
        units = sum(parallel_map(_Run.advance, going, search.budget))
        search.work.spend(units)
        spent += units
        if plan:
            for it in going:
                it.fit(plan.allowance.left / len(going), plan.steps)
        if spent > STRIDE:
            beam = going[0].beam
            yield Progress(f"beam of {beam.width:,}", beam.cost, plan.steps if plan else 0)
    for it in runs:
        if (path := it.config.spell(it.beam)) is not None:
            yield Solution(path, NAME)
    steps = max(1, sum(it.beam.cost for it in runs) // len(runs))
    mean = max(1, sum(it.allowed for it in runs) / steps)
    filled = sum(it.beam.expanded for it in runs) > width / 2
    return Effort(steps, max(spent, STEP_WORK), mean, filled)


def _beam(search: Search, config: BeamConfig, widths: Widths) -> Beam:
    seed, budget = int(search.random.integers(2**63)), search.budget
    if config.layout is None:
        return native.Beam(config.guide, config.start, widths.first, seed, budget)
    return search.compute.beam(config.layout, config.start, widths, seed, budget)
