"""How much work each round of an anytime method gets."""

import math
from collections.abc import Iterator
from typing import Annotated

import msgspec

from cayleyd.methods.method import Search

Effort = Annotated[
    float,
    msgspec.Meta(
        ge=0,
        le=1e6,
        description="make one round of this much work, in rough seconds of one core, so that "
        "a seed repeats; 0 makes rounds until the time is spent",
    ),
]

FIRST_EFFORT = 0.01
GROWTH = 12
"""Between rounds. Less wastes time on rounds that the next outdoes; more keeps users waiting."""
LAST_SHARE = 0.95
"""Of the time that is left, what the longest round aims to take."""
MOST_EFFORT = 1e4
FIRST_PACE, FASTEST_PACE = 1.5, 0.05
"""Seconds for a unit of effort, until that is measured, and the least that is believed."""


def efforts(search: Search, fixed: float) -> Iterator[float]:
    """None at first, for a quick path. Then ever more, until one round takes what time is left.

    A round's time is taken to be an overhead, as the quickest shows it, plus a pace for its effort.
    """
    budget = search.budget
    if search.record.path is None:
        yield 0.0
    if search.hurry:
        return
    if fixed:
        yield fixed
        return
    effort, overhead, pace = FIRST_EFFORT, math.inf, FIRST_PACE
    while True:
        began = budget.elapsed
        yield effort
        budget.check()
        seconds = budget.elapsed - began
        overhead = min(overhead, seconds)
        if effort > 2 * overhead:
            pace = max(FASTEST_PACE, (seconds - overhead) / effort)
        affordable = (LAST_SHARE * budget.remaining - 2 * overhead) / pace
        proven = max(effort, overhead)
        if affordable > 3 * GROWTH * proven:
            affordable = min(GROWTH * proven, affordable / GROWTH)
        effort = min(max(affordable, FIRST_EFFORT), MOST_EFFORT)
