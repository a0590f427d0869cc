"""The rounds of an annealing method. Each begins afresh, and takes one slice."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Annotated

import msgspec

from cayleyd.events import Event
from cayleyd.schedule.task import PAUSE, Search, Steps
from cayleyd.schedule.work import Allowance
from cayleyd.search.method import Options

LEAST_EFFORT = 0.005


class EffortOptions(Options, frozen=True):
    effort: Annotated[
        float,
        msgspec.Meta(
            ge=0,
            le=1e6,
            description="make one round of this much work, in rough seconds of one core, so that "
            "a seed repeats; 0 makes rounds until the time is spent",
        ),
    ] = 0.0


Round = Callable[[Allowance], Iterable[Event]]


def rounds(search: Search, prepare: Callable[[Search], Round], effort: float = 0) -> Steps:
    """One of no work, for a quick path, and then one for each slice, or one of a fixed effort."""
    play, work = prepare(replace(search, repeatable=True) if effort else search), search.work
    if search.incumbent.path is None:
        yield from play(Allowance(work))
    if effort:
        yield from play(Allowance(work, effort))
    while not effort:
        work.restart_clock()
        if work.slice.left >= LEAST_EFFORT:
            yield from play(work.slice)
        yield PAUSE


def first_round(search: Search, prepare: Callable[[Search], Round]) -> Iterable[Event]:
    return prepare(search)(Allowance(search.work))
