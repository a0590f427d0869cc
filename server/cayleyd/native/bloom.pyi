from cayleyd.arrays import Indices, Keys, Word
from cayleyd.memory import Memory
from cayleyd.native.budget import Budget
from cayleyd.native.layers import Layers

class BloomFilter:
    """A Bloom filter of keys."""

    def __init__(self, capacity: int, memory: Memory) -> None: ...
    @property
    def capacity(self) -> int:
        """Beyond this many keys it passes more and more strangers."""
    def add(self, keys: Keys, budget: Budget) -> None: ...
    def add_around(self, ball: Layers, steps: int, inverses: Word, budget: Budget) -> None:
        """Adds all states within so many of its moves of the ball."""
    def passed(self, keys: Keys, budget: Budget) -> Indices:
        """The positions of all keys that were added, and of a few others, in rising order."""
