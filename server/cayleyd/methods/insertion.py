"""The method `insertion`: an opening, and then 3-cycles wherever in the path they come cheapest.

A wanted 3-cycle has another spelling at each place in the path. Somewhere it is short, and
cancels against its neighbours.
"""

from collections.abc import Iterator
from dataclasses import replace

from cayleyd.errors import Exhausted
from cayleyd.events import Event, Progress, Solution
from cayleyd.methods.method import Method, Options, Search
from cayleyd.methods.orbitwise import plans
from cayleyd.methods.orbitwise.mending import mended, reinserted
from cayleyd.methods.orbitwise.rounds import Effort, efforts
from cayleyd.methods.orbitwise.workshop import Workshop

NAME = "insertion"
PRICE = 4.3
"""About how many moves an inserted 3-cycle costs."""
OPENING_SHARE, MENDING_SHARE, POLISH_SHARE = 0.78, 0.12, 0.1


class InsertionOptions(Options, frozen=True):
    effort: Effort = 0.0


def run(search: Search, options: InsertionOptions) -> Iterator[Event]:
    search = replace(search, repeatable=options.effort > 0)
    yield Progress("word tables")
    plan = plans.plan_for(search)
    shop = Workshop(search, plan.layout)
    for effort in efforts(search, options.effort):
        yield Progress("opening")
        openings = shop.ranked(plan.openings(OPENING_SHARE * effort, PRICE), PRICE)
        yield Progress("insertion")
        work = min(MENDING_SHARE * effort, search.budget.remaining / 3)
        for path in mended(shop, openings, work, PRICE):
            yield Solution(path, NAME)
        if search.record.path is None:
            raise Exhausted("the wildcards do not cover what 3-cycles leave wrong")
        yield Progress("reinsertion")
        for path in reinserted(shop, search.record.path, POLISH_SHARE * effort, PRICE):
            yield Solution(path, NAME)


def shorten(search: Search) -> Iterator[Event]:
    """Reinserts the 3-cycles of the record's path, whoever found it, until the time is spent."""
    if search.record.path is not None and not plans.objection(search.problem):
        shop = Workshop(search, plans.plan_for(search).layout)
        for path in reinserted(shop, search.record.path, float("inf"), PRICE):
            yield Solution(path, NAME)


METHOD = Method(
    NAME,
    "cubes, globes and any puzzle with short 3-cycles: 3-cycles inserted where they cost least",
    run,
    InsertionOptions,
    plans.objection,
    anytime=True,
    warm=plans.warm,
)
