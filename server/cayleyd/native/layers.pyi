import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Keys, State, Word
from cayleyd.native.budget import Budget
from cayleyd.native.moves import MoveSet
from cayleyd.native.store import Store

class Target:
    """A set of states at which a search stops."""

class Near(Target):
    """The states that differ from `goal` in at most `wildcards` cells."""

    def __init__(self, moves: MoveSet, goal: State, wildcards: int) -> None: ...

class Layers(Target):
    """The states that `moves` reach from `sources`, by distance. `back` undoes `moves`.

    As a target it is its complete layers. Growth that was cut short goes on where it stopped.
    """

    def __init__(self, moves: MoveSet, back: MoveSet, sources: Keys, budget: Budget) -> None: ...
    def __len__(self) -> int:
        """The states in its complete layers."""
    @property
    def moves(self) -> MoveSet: ...
    @property
    def store(self) -> Store: ...
    @property
    def depth(self) -> int:
        """That of the last complete layer."""
    @property
    def sizes(self) -> list[int]:
        """Those of the complete layers."""
    @property
    def waiting(self) -> int:
        """How many states must still be expanded to complete the next layer."""
    @property
    def exhausted(self) -> bool:
        """Whether every state that can be reached is known to be here."""
    def grow(
        self, budget: Budget, target: Target | None = None, allowance: int = ...
    ) -> int | None:
        """Expands the waiting states, or `allowance` of them, to complete the next layer.

        It stops with the number of the first new state in `target`, whose parent is left waiting.
        """
    def probe(
        self, target: Target, budget: Budget, skip: int = 0, allowance: int = ...
    ) -> tuple[int, int] | None:
        """The number of the last layer's first state that a move takes into `target`, and that
        move. It tries `allowance` states after the first `skip`, and stores nothing."""
    def number(self, key: NDArray[np.uint64]) -> int | None: ...
    def key(self, number: int) -> NDArray[np.uint64]: ...
    def trace(self, number: int) -> Word:
        """The moves that led from a source to this state, the last one first."""
    def copy(self, budget: Budget) -> Layers: ...
    def upto(self, depth: int) -> Layers:
        """These layers as they were after growing `depth` times. It shares their store, so
        neither may grow while it is in use."""
