"""The method `orbits`: a prefix, and then each orbit solved on its own by 3-cycles.

A knapsack spends the wildcards on stopping orbits early, and a tour orders the orbits' words so
that most moves cancel where they join.
"""

from collections.abc import Iterator
from typing import Annotated, Literal

import msgspec
import numpy as np

from cayleyd.arrays import Word
from cayleyd.errors import Exhausted
from cayleyd.events import Event, Progress, Solution
from cayleyd.published.orbits.tour import tour
from cayleyd.schedule.task import Search
from cayleyd.schedule.work import Allowance
from cayleyd.search.insertion import knapsack
from cayleyd.search.insertion.inserter import Inserter
from cayleyd.search.insertion.plan import Plan
from cayleyd.search.insertion.rounds import EffortOptions
from cayleyd.tables.three_cycles import MOST_CELLS

NAME = "orbits"
PRICE = 5.5
"""About how many moves a 3-cycle costs within an orbit's own word."""
PREFIX_SHARE = 0.7
TOUR_SHARE = 0.05
TOUR_EFFORT = 0.3
"""Shorter rounds keep the plain order, as the tour's solver takes longer than that to load."""
WIDTH_A_SECOND = 3000
"""Of the beam, times the 3-cycles that it has to find, for each second of the whole round."""
WIDEST = 3000


class OrbitsOptions(EffortOptions, frozen=True):
    prefix: Annotated[
        bool, msgspec.Meta(description="solve as much as possible before the orbits are parted")
    ] = True
    knapsack: Annotated[
        Literal["exact", "greedy"], msgspec.Meta(description="how orbits share the wildcards")
    ] = "exact"
    tour: Annotated[
        bool, msgspec.Meta(description="order the orbits so that most moves cancel")
    ] = True


class Orbits:
    """One problem's plan and word tables. Calling it plays a round."""

    def __init__(self, search: Search, plan: type[Plan], options: OrbitsOptions) -> None:
        self._search, self._plan, self._options = search, plan(search), options
        if self._plan.layout.wide:
            raise Exhausted(f"an orbit has more than {MOST_CELLS} places")
        self._inserter = Inserter(search, self._plan.layout)

    def __call__(self, allowance: Allowance) -> Iterator[Event]:
        search, inserter, options = self._search, self._inserter, self._options
        effort = allowance.size
        yield Progress("prefix")
        prefixes = self._plan.skeletons(allowance.part(PREFIX_SHARE * options.prefix), PRICE)
        prefix = inserter.ranked(prefixes, PRICE)[0]

        yield Progress("orbits", 0, inserter.count)
        needs = int(inserter.pieces.needs(prefix).sum())
        width = int(np.clip(WIDTH_A_SECOND * effort / (1 + needs), 1, WIDEST))
        choose = knapsack.exact if options.knapsack == "exact" else knapsack.greedy
        stops = choose(inserter.stops(prefix, width, PRICE), inserter.spare(prefix), search.budget)
        if stops is None:
            raise Exhausted("the wildcards do not cover what 3-cycles leave wrong")
        words = [prefix, *(stop.word for stop in stops if len(stop.word))]
        yield self._joined(words)

        if options.tour and effort and (options.effort or effort >= TOUR_EFFORT):
            yield Progress("tour", 0, len(words))
            savings = inserter.axes.savings(words, search.budget)
            order, work = tour(savings, max(0.1, TOUR_SHARE * effort), search.budget)
            search.work.spend(work)
            yield self._joined([words[i] for i in order])

    def _joined(self, words: list[Word]) -> Solution:
        return Solution(self._inserter.spell(self._inserter.axes.tidy(np.concatenate(words))), NAME)
