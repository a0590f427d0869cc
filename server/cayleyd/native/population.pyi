from typing import Self, TypeVar

from cayleyd.native.budget import Budget

class Chain:
    """A word that is annealed. Each subclass has these methods."""

    def energy(self, price: float) -> float:
        """Its length, and `price` for each cell that it must still solve."""
    def imitate(self, other: Self) -> None:
        """Takes the other's word, and keeps its own random numbers."""

_ChainT = TypeVar("_ChainT", bound=Chain)

def anneal(chains: list[_ChainT], work: float, heat: float, price: float, budget: Budget) -> float:
    """Sweeps along each word until it has had more than `work`. Returns the work of them all."""
