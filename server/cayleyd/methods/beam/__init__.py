"""The method `beam`: a guided search that keeps the most promising states at each depth."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

import msgspec

from cayleyd.compute.beams import MOST_CELLS
from cayleyd.errors import BadInput, Exhausted, OutOfMemory, PastLimit
from cayleyd.events import Event, Progress
from cayleyd.methods.beam import gaps, patterns, window
from cayleyd.methods.beam.course import Course, Courses
from cayleyd.methods.beam.runs import NAME, run, widening
from cayleyd.methods.method import Method, Options, Search
from cayleyd.tables import patterns as pattern_tables

__all__ = ["METHOD", "NAME", "first_path", "improve", "once", "warm"]

FAMILY_GUIDES: tuple[Courses, ...] = (gaps.courses, window.courses)
"""The first that applies is used, and otherwise pattern tables."""
FIRST_RUNS = 2
SOON = 0.8
"""A single run has the tables of a search of this many seconds."""


class BeamOptions(Options, frozen=True):
    width: Annotated[
        int, msgspec.Meta(ge=0, le=2**31, description="one run this wide; 0 widens as time allows")
    ] = 0
    tokens: Annotated[
        int,
        msgspec.Meta(ge=0, description="use pattern tables of this many tokens; 0 chooses a guide"),
    ] = 0


def first_path(search: Search) -> Iterator[Event]:
    """A few narrow runs, on what tables can be had at once. Nothing if no guide applies."""
    courses = _family_courses(search) or patterns.courses(search, 0)
    yield from widening(replace(search, hurry=True), itertools.islice(courses, FIRST_RUNS))


def improve(search: Search, share: float = 1) -> Iterator[Event]:
    """Ever wider runs, for about that share of the time. Nothing if no guide applies."""
    seconds = share * search.budget.remaining
    yield from widening(
        search, _family_courses(search) or patterns.courses(search, seconds), seconds
    )


def once(search: Search, width: int) -> Iterator[Event]:
    """One run, on tables that are soon built. Nothing if no guide applies."""
    courses = _family_courses(search) or itertools.islice(patterns.courses(search, SOON), 1, None)
    for course in itertools.islice(courses, 1):
        yield from run(search, course, width)


def warm(search: Search) -> Iterator[Progress]:
    if _family_courses(search) is None:
        yield from patterns.warm(search)


def _family_courses(search: Search) -> Iterator[Course] | None:
    for guide in FAMILY_GUIDES:
        if first := next(courses := guide(search), None):
            return itertools.chain([first], courses)
    return None


def _pattern_course(search: Search, tokens: int) -> Course | None:
    """On tables that do not depend on the clock: those of that many tokens, or the largest."""
    if (problem := pattern_tables.refined(search.problem)) is None:
        return None
    catalogue = pattern_tables.catalogue(problem, search.tables, search.budget)
    if tokens > len(catalogue.designs):
        most = len(catalogue.designs)
        raise BadInput(f"tables of {tokens} tokens are past this puzzle's limit of {most}")
    if not catalogue.designs:
        return None
    held = catalogue.get(
        catalogue.designs[tokens - 1], search.tables, search.budget, search.compute
    )
    return patterns.course(search, problem, held, 0)


def _require_portable(search: Search, by_family: bool) -> None:
    problem, there = search.problem, f"the beam on the device {search.compute.name}"
    if (cells := problem.puzzle.cells) > MOST_CELLS:
        raise PastLimit(f"{cells:,} cells are past the limit of {MOST_CELLS} for {there}")
    if problem.wildcards > 1:
        raise BadInput(f"{there} does not use wildcards: leave them out, or use the cpu device")
    if by_family:
        raise BadInput(
            f"{there} lacks the guide of {problem.puzzle.name}: use the cpu device,"
            " or pattern tables by the option tokens, such as tokens=4"
        )


def _run(search: Search, options: BeamOptions) -> Iterator[Event]:
    courses = None if options.tokens else _family_courses(search)
    if search.compute.required:
        _require_portable(search, by_family=courses is not None)
    if courses is None and (options.tokens or options.width):
        courses = itertools.cycle(filter(None, [_pattern_course(search, options.tokens)]))
    courses = courses or patterns.courses(search, search.budget.remaining)
    if (first := next(courses, None)) is None:
        raise Exhausted("no guide of the beam serves this problem")
    if options.width:
        try:
            yield from run(search, first, options.width, exact=True)
        except OutOfMemory as limit:
            raise PastLimit(f"a width of {options.width:,} cannot be had: {limit}") from None
    else:
        yield from widening(search, itertools.chain([first], courses))
        raise Exhausted("the time budget ran out")


METHOD = Method(
    NAME,
    "A beam, guided by pattern tables or by the family's own measure. Short paths on any puzzle.",
    _run,
    BeamOptions,
    vulkan=True,
    anytime=True,
    warm=warm,
)
