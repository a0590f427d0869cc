from cayleyd.arrays import Indices, Keys
from cayleyd.memory import Memory
from cayleyd.native.budget import Budget

class BloomFilter:
    """A Bloom filter of keys."""

    def __init__(self, capacity: int, memory: Memory) -> None: ...
    @property
    def capacity(self) -> int:
        """Beyond this many keys it passes more and more strangers."""
    def add(self, keys: Keys, budget: Budget) -> None: ...
    def passed(self, keys: Keys, budget: Budget) -> Indices:
        """The positions of all keys that were added, and of a few others, in rising order."""
