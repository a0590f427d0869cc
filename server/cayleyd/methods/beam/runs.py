"""Runs of the beam, and how they widen to fill the time."""

import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass

from cayleyd.compute.beams import Beam, Widths
from cayleyd.errors import OutOfMemory
from cayleyd.events import Bound, Event, Progress, Solution
from cayleyd.methods.beam.course import Course
from cayleyd.methods.method import Search
from cayleyd.native import beam as native

NAME = "beam"
FIRST_WIDTH, FIRST_STATES = 32, 500_000
"""The first run stays within both."""
WIDENING = 6
LONGEST_LEAP = 30
"""The run that takes all the time left is at most this many times as wide as the one before, which
tells it the pace. Everything before it then costs a small part of the time."""
TIME_USED = 0.93
"""Of the time left, what the widest run plans to take. A run that is cut off is worth nothing."""
SLICE_SECONDS = 0.05
ENDLESS = 2**62


@dataclass(frozen=True)
class Pace:
    """What a run measured."""

    steps: int
    seconds: float
    width: float
    """The mean that it was allowed."""
    filled: bool = True
    """Whether it had use for that width."""


def widening(
    search: Search, courses: Iterator[Course], seconds: float = math.inf
) -> Iterator[Event]:
    """Ever wider runs, until about that time has passed. In a hurry, until the first path."""
    budget = search.budget
    end = budget.elapsed + min(seconds, budget.remaining)
    steps = 1 if search.record.path is None else len(search.record.path)
    width, widest, pace = max(2, min(FIRST_WIDTH, FIRST_STATES // steps)), math.inf, None
    for course in courses:
        budget.check()
        planned = None
        if pace is not None:
            left = TIME_USED * (end - budget.elapsed)
            affordable = pace.width * left / pace.seconds
            if affordable < 1:
                return
            leaps = affordable <= LONGEST_LEAP * pace.width and search.record.path is not None
            growth = 1 if not pace.filled else LONGEST_LEAP if leaps else WIDENING
            width = int(min(widest, affordable, growth * pace.width))
            planned = Pace(pace.steps, left, min(widest, 4 * width)) if leaps else None
        try:
            pace = yield from run(search, course, width, planned)
        except OutOfMemory:
            if width <= FIRST_WIDTH:
                raise
            widest = width / 3
            continue
        enough = search.hurry and search.record.path is not None
        if enough or (course.thorough and not pace.filled):
            return


def run(
    search: Search, course: Course, width: int, planned: Pace | None = None, exact: bool = False
) -> Generator[Event, None, Pace]:
    """One run. With a plan, its width follows the clock, up to the plan's, so as to end in time."""
    budget, known = search.budget, search.record.path
    yield Bound(course.bound)
    limit = ENDLESS if known is None else len(known) - 1 - course.reach
    beam = _beam(search, course, Widths(width, int(planned.width) if planned else width, exact))
    began, allowed, states = budget.elapsed, 0, 1
    while not beam.over:
        cost, expanded, lap = beam.cost, beam.expanded, budget.elapsed
        beam.advance(states, limit, course.patience, budget)
        allowed += beam.width * (beam.cost - cost)
        a_state = (budget.elapsed - lap) / max(1, beam.expanded - expanded)
        slice_seconds = min(SLICE_SECONDS, planned.seconds / 16 if planned else math.inf)
        states = max(1, min(8 * max(states, width), int(slice_seconds / a_state)))
        if planned and beam.expanded - expanded > beam.width / 2:
            steps = max(2, min(limit, planned.steps + 1) - beam.cost)
            fits = (planned.seconds - (budget.elapsed - began)) / (steps * a_state)
            toward = min(planned.width, (beam.width + fits) / 2, 2 * fits)
            beam.width = int(max(1, width / 8, toward))
        if budget.elapsed - began > SLICE_SECONDS:
            yield Progress(f"beam of {beam.width:,}", beam.cost, planned.steps if planned else 0)
    if (path := course.spell(beam)) is not None:
        yield Solution(path, NAME)
    steps = max(1, beam.cost)
    return Pace(steps, budget.elapsed - began, max(allowed / steps, 1), beam.expanded > width / 2)


def _beam(search: Search, course: Course, widths: Widths) -> Beam:
    seed, budget = int(search.random.integers(2**63)), search.budget
    if course.terrain is None:
        return native.Beam(course.guide, course.start, widths.first, seed, budget)
    return search.compute.beam(course.terrain, course.start, widths, seed, budget)
