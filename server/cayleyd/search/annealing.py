"""Population annealing: words are annealed side by side, and the best replace the worst."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, Self, TypeVar

from cayleyd.native.budget import Budget
from cayleyd.schedule.pool import parallel_map
from cayleyd.schedule.task import Search
from cayleyd.schedule.work import Allowance

STAGES = 40
"""Selection follows each. More of them narrow the population's ancestry sooner."""


class Chain(Protocol):
    """A word whose energy is its length, and a price for each cell that it leaves wrong."""

    def anneal(self, work: float, heat: float, price: float, budget: Budget) -> float:
        """Returns the work that it did, which is at least `work`."""

    def energy(self, price: float) -> float: ...

    def imitate(self, other: Self) -> None:
        """Takes the other's word, and keeps its own random numbers."""


ChainT = TypeVar("ChainT", bound=Chain)


class Stage(NamedTuple):
    heat: float
    price: float
    selection_price: float
    replaced: float
    """The part of the population that selection replaces."""


def anneal(
    chains: Sequence[ChainT],
    schedule: Callable[[float], Stage],
    allowance: Allowance,
    search: Search,
) -> list[ChainT]:
    """The chains, the best first, after the stages from `schedule(0)` to a cold `schedule(1)`.

    Stages follow the allowance, so a busy machine shortens them and still reaches the last.
    """

    def play(stage: Stage, work: float) -> list[ChainT]:
        def advance(chain: ChainT) -> float:
            return chain.anneal(work / len(chains), stage.heat, stage.price, search.budget)

        search.work.spend(sum(parallel_map(advance, chains, search.budget)))
        return sorted(chains, key=lambda chain: chain.energy(stage.selection_price))

    hot = allowance.part(1 - 1 / STAGES)
    while left := hot.left:
        stage = schedule(hot.done)
        ranked = play(stage, min(left, hot.size / STAGES))
        for rank in range(int(stage.replaced * len(chains))):
            ranked[-1 - rank].imitate(ranked[rank])
    return play(schedule(1)._replace(heat=0), allowance.left)
