"""How the long steps of exhaustive searches are fitted into slices, and their tables to them."""

import math
from collections.abc import Generator

from cayleyd.schedule.task import PAUSE, Pause
from cayleyd.schedule.work import Work

LEAST_PORTION, MOST_PORTION = 0.001, 0.5
"""The work between looks at the slice. Less keeps to it better, and more keeps more cores busy."""
FIRST_TABLE_WORK, LEAST_TABLE_STEP = 1.0, 2
"""Of a search's first large table, and by what factor the next must be larger."""
DOUBT = 3
"""Forecasts are too low by about this, since the growth of early layers understates a distance."""


def table_work(forecast: float, last: float) -> float:
    """A search's work falls about as its table's rises, so the next table evens the two out."""
    return math.sqrt(DOUBT * forecast * last) if last else FIRST_TABLE_WORK


def worth_beginning(work: Work, step: float, rest: float) -> bool:
    """A step that will have to pause is begun only if `rest`, the whole search, is likely to end.
    Otherwise the slice is better left to other tasks."""
    return work.affords(step, rest) or (work.slice.left > 0 and rest <= work.outlook - work.spent)


def allowance(work: Work, a_state: float, end: float) -> Generator[Pause, None, int]:
    """How many states to search next, after a pause if the slice is used up.

    `end` is what the task is forecast to have spent when the search ends.
    """
    while True:
        left = work.reach.left if end - work.spent <= work.reach.left else 0.0
        if left := math.inf if work.last else max(left, work.slice.left):
            return math.ceil(min(MOST_PORTION, max(LEAST_PORTION, left)) / a_state)
        yield PAUSE
