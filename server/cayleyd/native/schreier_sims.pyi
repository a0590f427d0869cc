from cayleyd.arrays import Indices, Permutation, State
from cayleyd.native.budget import Budget

class Chain:
    """A stabiliser chain of at most `room` bytes. Random first generators make it quickest."""

    def __init__(self, generators: Permutation, room: int) -> None: ...
    def verify(self, budget: Budget) -> None:
        """Completes and proves the chain, going on from where an earlier call ran out of time.

        One thread at a time may call this. The rest is for a verified chain, from any thread.
        """
    @property
    def verified(self) -> bool: ...
    @property
    def orbit_sizes(self) -> list[int]:
        """One for each level. Their product is the order of the group."""
    def element_at(self, choices: Indices) -> Permutation:
        """Each element of the group belongs to one list of numbers below `orbit_sizes`."""
    def transversals(self) -> list[tuple[int, Indices]]:
        """Each level's base, and for each cell of its orbit an element that maps the base there."""
    def stabiliser_order(self, labels: State, probes: int) -> float:
        """About how many elements keep these labels, by Knuth's random probes of the backtrack."""
    def contains(self, permutation: Permutation) -> bool: ...
    def carry(
        self, start: State, goal: State, wildcards: int, budget: Budget
    ) -> Permutation | None:
        """An element that takes `start` to `goal`, or None as a proof that there is none."""
