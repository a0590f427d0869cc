"""The method `beam`: a guided search that keeps the most promising states at each depth."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

import msgspec

from cayleyd.compute import Cpu
from cayleyd.compute.beams import MOST_CELLS
from cayleyd.errors import BadInput, Exhausted, OutOfMemory, PastLimit
from cayleyd.events import Event
from cayleyd.schedule.task import Search, Steps
from cayleyd.search.beam import patterns
from cayleyd.search.beam.config import BeamConfig, Configs
from cayleyd.search.beam.runs import FIRST_WIDTH, NAME, WIDENING, run, widening
from cayleyd.search.exact.goal_ball import GoalBall
from cayleyd.search.method import Options
from cayleyd.tables import patterns as pattern_tables

__all__ = [
    "NAME",
    "BeamOptions",
    "first_path",
    "improve",
    "no_guide",
    "once",
    "run",
    "with_options",
]

SOON = 0.16
"""The work of the tables for a single run."""
FULL = 3.2
"""And for one whose width the user gave."""


class BeamOptions(Options, frozen=True):
    width: Annotated[
        int, msgspec.Meta(ge=0, le=2**31, description="one run this wide; 0 widens as time allows")
    ] = 0
    tokens: Annotated[
        int,
        msgspec.Meta(ge=0, description="use pattern tables of this many tokens; 0 chooses a guide"),
    ] = 0


def no_guide(_: Search) -> Iterator[BeamConfig]:
    """For a puzzle whose family has none. The beam then goes by pattern tables."""
    return iter(())


def first_path(search: Search, guide: Configs) -> Iterator[Event]:
    """Two narrow runs, on what tables can be had at once. Nothing if no guide applies."""
    search = replace(search, compute=Cpu())
    configs = _own(search, guide) or patterns.configs(search, lambda: 0)
    for width, config in zip((FIRST_WIDTH, WIDENING * FIRST_WIDTH), configs, strict=False):
        yield from run(search, config, width)


def improve(search: Search, guide: Configs, general: Configs) -> Steps:
    """Ever wider runs, by the family's guide or the general one. Nothing if neither applies."""
    return widening(search, _own(search, guide) or general(search))


def once(search: Search, width: int, guide: Configs = no_guide) -> Iterator[Event]:
    """One run, on tables that are soon built. Nothing if no guide applies."""
    search = replace(search, compute=Cpu())
    configs = _own(search, guide) or patterns.configs(search, lambda: SOON)
    for config in itertools.islice(configs, 1):
        yield from run(search, config, width)


def _own(search: Search, guide: Configs) -> Iterator[BeamConfig] | None:
    first = next(configs := guide(search), None)
    return itertools.chain([first], configs) if first else None


def _pattern_config(search: Search, tokens: int) -> BeamConfig | None:
    """On tables that do not depend on the clock: those of that many tokens, or else large ones."""
    if (problem := pattern_tables.refined(search.problem)) is None:
        return None
    catalogue = pattern_tables.catalogue(problem, search.tables, search.budget)
    if tokens > len(catalogue.designs):
        most = len(catalogue.designs)
        raise BadInput(f"tables of {tokens} tokens are past this puzzle's limit of {most}")
    if not catalogue.designs:
        return None
    design = catalogue.designs[tokens - 1] if tokens else catalogue.within(FULL)
    held = catalogue.get(design, search.tables, search.budget, search.compute)
    return patterns.config(search, problem, held, GoalBall(problem, search).filled(0))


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


def with_options(search: Search, guide: Configs, general: Configs, options: BeamOptions) -> Steps:
    configs = None if options.tokens else _own(search, guide)
    if search.compute.required and not search.card:
        _require_portable(search, by_family=configs is not None)
    if configs is None and not options.tokens:
        configs = _own(search, general)
    if configs is None and (options.tokens or options.width):
        configs = itertools.cycle(filter(None, [_pattern_config(search, options.tokens)]))
    configs = configs or iter(())
    if (first := next(configs, None)) is None:
        raise Exhausted("no guide of the beam serves this problem")
    if not options.width:
        yield from widening(search, itertools.chain([first], configs))
        return
    try:
        yield from run(search, first, options.width, exact=True)
    except OutOfMemory as limit:
        raise PastLimit(f"a width of {options.width:,} cannot be had: {limit}") from None
