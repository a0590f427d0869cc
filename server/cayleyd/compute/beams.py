"""What a device needs to know of a beam, and what it hands back."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Permutation, State, Word
from cayleyd.descriptions import Description
from cayleyd.native.beam import Guide
from cayleyd.native.budget import Budget
from cayleyd.native.layers import Layers

MOST_CELLS = 256
"""Of a layout, since a device has a byte for a cell."""


class Beam(Protocol):
    """One run, on any device. `native/beam.pyi` says what each member means."""

    @property
    def width(self) -> int: ...
    @width.setter
    def width(self, width: int) -> None: ...
    @property
    def cost(self) -> int: ...
    @property
    def expanded(self) -> int: ...
    @property
    def remaining(self) -> int: ...
    @property
    def over(self) -> bool: ...
    @property
    def best_score(self) -> int: ...
    def advance(self, states: int, cost_limit: int, patience: int, budget: Budget) -> None: ...
    def actions(self) -> Word: ...
    def row(self) -> NDArray[np.uint8]: ...


class Widths(NamedTuple):
    first: int
    most: int
    """That it may be set to later."""
    exact: bool = False
    """Whether the user named it. Otherwise a device that lacks the room narrows the beam."""
    steps: int = 0
    """About how many it will take, if that is known."""


class Stride(NamedTuple):
    """The arguments of `Beam.advance`."""

    beam: Beam
    states: int
    cost_limit: int
    patience: int


class View(NamedTuple):
    """A table as one set of tokens sees it. A token is known by its home, a cell of the goal."""

    entries: NDArray[np.uint8]
    tokens: Sequence[int]
    radices: Sequence[int]
    digits: NDArray[np.uint8]
    """For each token and cell."""
    lanes: Sequence[int]
    """For each move, the byte of an entry that scores it."""


class PhaseScoring(NamedTuple):
    views: Sequence[View]
    barred: NDArray[np.bool_]
    """After each move, and then after none, the moves that are not to be made."""
    labels: Indices | State
    """Equal for the tokens that the subgroup in which it ends permutes freely."""
    chain: Sequence[tuple[int, Indices]] = ()
    """The bases and transversals of what that subgroup does to the others."""


@dataclass(frozen=True, eq=False)
class Scoring:
    """A guide that adds up tables' entries, with its parts laid open."""

    description: Description
    problem: Hashable
    """Equal for the same puzzle and goal."""
    goal: State
    steps: Permutation
    """Where each move takes the token in each cell."""
    companions: Indices
    phases: Sequence[PhaseScoring]
    ordered: bool = False
    """Whether like tokens are numbered anew in each state, in the order of their cells."""
    identity: Hashable = field(default_factory=object)


@dataclass(frozen=True, eq=False)
class TableLayout:
    """A guide as any device can follow it, into a goal ball."""

    guide: Guide
    scoring: Scoring
    places: Callable[[NDArray[np.uint8]], tuple[Indices, int]]
    """The cell of each token in one of the guide's rows, and its phase."""
    ball: Layers
    ball_score: int
    copies: int = 1
    """Of a coset, that are kept before the last phase."""

    def number(self, row: NDArray[np.uint8]) -> int | None:
        """That of its state in the ball."""
        state = self.scoring.goal[self.places(row)[0].argsort()]
        return self.ball.number(self.ball.moves.pack(state[None])[0])

    def remaining(self, row: NDArray[np.uint8]) -> int:
        """As `Beam.remaining`."""
        number = self.number(row)
        return (
            -1 if number is None else int(np.cumsum(self.ball.sizes).searchsorted(number, "right"))
        )

    def finish(self, beam: Beam) -> Word:
        """The rest of the path of a run that has arrived, in the puzzle's moves."""
        if not beam.remaining:
            return np.empty(0, np.int32)
        number = self.number(beam.row())
        assert number is not None
        return self.ball.trace(number)
