from collections.abc import Iterable

from cayleyd.arrays import Word
from cayleyd.native.budget import Budget
from cayleyd.native.seeds import Seeds

class Breeder:
    """Adds what it finds to the seeds."""

    def __init__(self, seeds: Seeds, seed: int) -> None: ...
    def adopt(self, words: Iterable[Word], budget: Budget) -> None: ...
    def breed(self, work: int, budget: Budget) -> None:
        """The work counts cells looked up."""
