from cayleyd.arrays import Indices, Keys
from cayleyd.memory import Memory
from cayleyd.native.budget import Budget

class Store:
    """A set of keys, numbered from 0 in the order of their first arrival."""

    def __init__(self, words: int, memory: Memory) -> None: ...
    def __len__(self) -> int: ...
    @property
    def nbytes(self) -> int: ...
    def add(self, keys: Keys, budget: Budget) -> Indices:
        """Returns the positions in `keys` of those that were new, in rising order."""
    def find(self, keys: Keys, budget: Budget) -> Indices:
        """The number of each key, or -1."""
    def take(self, numbers: Indices) -> Keys: ...
    def copy(self, budget: Budget) -> Store: ...
