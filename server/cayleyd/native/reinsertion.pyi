from typing import NamedTuple

from cayleyd.arrays import Indices, Word
from cayleyd.native.budget import Budget
from cayleyd.native.orbits import Orbits

class Reinserter:
    """A tidy word that leaves so many cells `wrong` in each orbit, and `unused` wildcards."""

    def __init__(
        self,
        problem: Orbits,
        word: Word,
        wrong: Indices,
        unused: int,
        parameters: NamedTuple,
        price: float,
        seed: int,
        budget: Budget,
    ) -> None: ...
    def run(self, work: float, attempts: int) -> float:
        """Makes so many attempts at a time until the work or the budget ends. Returns the work."""
    def shortest_word(self) -> Word: ...
