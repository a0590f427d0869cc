"""The method `orbits`: a prefix, and then each orbit solved on its own by 3-cycles.

A knapsack spends the wildcards on stopping orbits early, and a tour orders the orbits' words so
that most moves cancel where they join.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Literal

import msgspec
import numpy as np

from cayleyd.arrays import Word
from cayleyd.errors import Exhausted
from cayleyd.events import Event, Progress, Solution
from cayleyd.methods.method import Method, Options, Search
from cayleyd.methods.orbitwise import knapsack, plans
from cayleyd.methods.orbitwise.rounds import Effort, efforts
from cayleyd.methods.orbitwise.tour import tour
from cayleyd.methods.orbitwise.workshop import Workshop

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


class OrbitsOptions(Options, frozen=True):
    effort: Effort = 0.0
    prefix: Annotated[
        bool, msgspec.Meta(description="solve as much as possible before the orbits are parted")
    ] = True
    knapsack: Annotated[
        Literal["exact", "greedy"], msgspec.Meta(description="how orbits share the wildcards")
    ] = "exact"
    tour: Annotated[
        bool, msgspec.Meta(description="order the orbits so that most moves cancel")
    ] = True


def run(search: Search, options: OrbitsOptions) -> Iterator[Event]:
    search = replace(search, repeatable=options.effort > 0)
    yield Progress("word tables")
    plan = plans.plan_for(search)
    shop = Workshop(search, plan.layout)
    for effort in efforts(search, options.effort):
        yield Progress("prefix")
        openings = plan.openings(PREFIX_SHARE * effort * options.prefix, PRICE)
        opening = shop.ranked(openings, PRICE)[0]

        yield Progress("orbits", 0, shop.count)
        needs = shop.pieces.needs(opening).sum()
        width = int(np.clip(WIDTH_A_SECOND * effort / (1 + needs), 1, WIDEST))
        choose = knapsack.exact if options.knapsack == "exact" else knapsack.greedy
        stops = choose(shop.stops(opening, width, PRICE), shop.spare(opening), search.budget)
        if stops is None:
            raise Exhausted("the wildcards do not cover what 3-cycles leave wrong")
        words = [opening, *(stop.word for stop in stops if len(stop.word))]
        yield _joined(shop, words)

        if options.tour and effort and (options.effort or effort >= TOUR_EFFORT):
            yield Progress("tour", 0, len(words))
            savings = shop.axes.savings(words, search.budget)
            order = tour(savings, max(0.1, TOUR_SHARE * effort), search.budget)
            yield _joined(shop, [words[i] for i in order])


def _joined(shop: Workshop, words: list[Word]) -> Solution:
    return Solution(shop.axes.tidy(np.concatenate(words)), NAME)


METHOD = Method(
    NAME,
    "cubes, globes and any puzzle with short 3-cycles: a prefix, then each orbit on its own",
    run,
    OrbitsOptions,
    plans.objection,
    anytime=True,
    warm=plans.warm,
)
