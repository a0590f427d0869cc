"""What a device needs to know of a beam, and what it hands back."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Permutation, Word
from cayleyd.native.budget import Budget
from cayleyd.native.layers import Layers
from cayleyd.native.scorer import PatternGuide

MOST_CELLS = 256
"""Of a layout, as beam_score.comp has it."""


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


class View(NamedTuple):
    """A table as one set of tokens sees it: the arguments of `Scorer.add_view`."""

    entries: NDArray[np.uint8]
    tokens: Sequence[int]
    radices: Sequence[int]
    digits: NDArray[np.uint8]
    lanes: Sequence[int]


@dataclass(frozen=True, eq=False)
class Scoring:
    """All that a `Scorer` was made from. Every view has as many tokens as the next."""

    name: str
    goal: Hashable
    """Equal for the same puzzle and goal."""
    generators: Permutation
    undoing: Word
    places: Indices
    first_tokens: Indices
    views: Sequence[View]

    @property
    def identity(self) -> Hashable:
        return self.goal, len(self.views[0].tokens)


@dataclass(frozen=True, eq=False)
class TableLayout:
    """A pattern guide, with its parts laid open."""

    guide: PatternGuide
    scoring: Scoring
    ball: Layers
    ball_score: int
