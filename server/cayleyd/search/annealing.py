"""Population annealing, in cycles.

In a cycle, words are annealed side by side, and after each stage the best replace the worst. The
next cycle reheats the best words so far: that undoes their dearest insertions and keeps the rest.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Generic, NamedTuple, TypeVar

from cayleyd.native.population import Chain, anneal
from cayleyd.schedule.pool import parallel_map
from cayleyd.schedule.task import Search
from cayleyd.schedule.work import Allowance

STAGES, REPLACED = 25, 0.25
"""Of a cycle, and the part of the population that is replaced after each. More of either narrows
its ancestry sooner."""
ELITE = 0.25
"""The part of the population that is kept from one cycle to the next."""
FRESH = 0.4
"""The part of a round's cycles that go to new words alone, so that they can catch up."""
CHAINS = 16
"""A large population is a multiple of this, which keeps as many threads evenly busy."""
ISLAND = 8
"""Within a cycle, it selects among so many. While one island waits for a stage to end, threads work
on another."""


ChainT = TypeVar("ChainT", bound=Chain)


class Stage(NamedTuple):
    heat: float
    price: float
    selection_price: float
    """More than `price` looks ahead, to when wrong cells are dearer."""


class Population(Generic[ChainT]):
    """Keeps its best words from one round to the next.

    `schedule` gives the stage at each part of a cycle, from 0 to 1, and a reheated word enters it
    at `reheated`. `chain_work` is about the least in which one word settles.
    """

    def __init__(
        self,
        search: Search,
        new_chain: Callable[[], ChainT],
        schedule: Callable[[float], Stage],
        reheated: float,
        chain_work: float,
    ) -> None:
        self._search, self._new_chain, self._schedule = search, new_chain, schedule
        self._reheated, self._chain_work = reheated, chain_work
        self.best: list[ChainT] = []
        """After a whole round, the best of all rounds, in order."""

    def round(self, allowance: Allowance) -> Iterator[list[ChainT]]:
        """All the words after each cycle. More work makes for more, longer and larger cycles."""
        search, settlings = self._search, max(1, allowance.size / self._chain_work)
        cycles = round(settlings**0.35)
        count = min(round(settlings**0.65), CHAINS * math.ceil((settlings / 40) ** 0.4))
        count += 0 if search.repeatable else -count % search.budget.width
        kept, last_price = math.ceil(ELITE * count), self._schedule(1).price
        chains = [self._new_chain() for _ in range(count + kept * (cycles > 1))]
        elite: list[ChainT] = []
        for cycle in range(cycles):
            for number, chain in enumerate(chains[: count if elite else 0]):
                chain.imitate(elite[number % len(elite)])
            annealed, spare = chains[:count], chains[count:]
            self._cool(
                annealed, self._reheated if elite else 0, allowance.part(1 / (cycles - cycle))
            )
            yield annealed
            if cycle + 1 >= FRESH * cycles or not allowance.left:
                elite, self.best = elite + self.best, []
            ranked = sorted(annealed + elite, key=lambda chain: chain.energy(last_price))
            elite, chains = ranked[:kept], ranked[kept:] + spare
            if not allowance.left:
                break
        self.best = elite

    def _cool(self, chains: list[ChainT], first: float, allowance: Allowance) -> None:
        count = max(1, len(chains) // ISLAND)
        islands = [chains[number::count] for number in range(count)]
        cool = partial(self._cool_island, first, allowance.left / len(chains), allowance)
        self._search.work.spend(sum(parallel_map(cool, islands, self._search.budget)))

    def _cool_island(
        self, first: float, a_chain: float, allowance: Allowance, chains: list[ChainT]
    ) -> float:
        """Returns its work. On a busy machine it skips to the last stage."""
        budget, whole, spent = self._search.budget, a_chain * len(chains), 0.0
        hot = whole * (1 - 1 / STAGES)
        while spent < hot and allowance.seconds_left:
            stage = self._schedule(first + (1 - first) * spent / hot)
            work = min(hot - spent, hot / STAGES) / len(chains)
            spent += anneal(chains, work, stage.heat, stage.price, budget)
            ranked = sorted(chains, key=lambda chain: chain.energy(stage.selection_price))
            for rank in range(int(REPLACED * len(chains))):
                ranked[-1 - rank].imitate(ranked[rank])
        work = max(0, min(whole - spent, whole / STAGES)) / len(chains)
        return spent + anneal(chains, work, 0, self._schedule(1).price, budget)
