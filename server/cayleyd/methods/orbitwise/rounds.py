"""How much work each round of an anytime method gets."""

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


def efforts(search: Search, fixed: float) -> Iterator[float]:
    """None at first, for a quick path. Then ever more, until one round takes what time is left.

    How long a round takes, from one effort to the next, sets the size of the next.
    """
    budget = search.budget
    if search.record.path is None:
        yield 0.0
    if search.hurry:
        return
    if fixed:
        yield fixed
        return
    effort = FIRST_EFFORT
    while True:
        began = budget.elapsed
        yield effort
        budget.check()
        affordable = effort * LAST_SHARE * budget.remaining / (budget.elapsed - began)
        if affordable > 3 * GROWTH * effort:
            affordable = min(GROWTH * effort, affordable / GROWTH)
        effort = max(FIRST_EFFORT, min(affordable, MOST_EFFORT))
