"""What a family must say about itself to be solved orbit by orbit."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeAlias, runtime_checkable

import numpy as np

from cayleyd.arrays import Indices, Word
from cayleyd.errors import Exhausted
from cayleyd.puzzles.metric import Metric
from cayleyd.puzzles.parts import action
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.puzzle import Puzzle
from cayleyd.schedule.task import Search
from cayleyd.schedule.work import Allowance
from cayleyd.search.insertion.turns import Turns
from cayleyd.tables.three_cycles import MOST_CELLS, Layers

Turn: TypeAlias = tuple[int, int]
"""An index into an orbit's `layers`, and how often to play that move. Negative undoes it."""


@dataclass(frozen=True)
class Kind:
    """Orbits of one kind share a word table, so their layers must act on their pieces alike."""

    name: Hashable
    seeds: Callable[[], Iterable[Sequence[Turn]]]
    """Short words that cycle three of the orbit's pieces and move nothing else in the puzzle.

    The table adds their inverses, rotations and conjugates. Only the seeds themselves can cancel
    against a path, so the more there are, the better.
    """
    twists: int = 1
    """The ways in which a piece can lie in one place."""


@dataclass(frozen=True, eq=False)
class Orbit:
    kind: Kind
    cells: Indices
    """A row for each way that each piece can lie, one twist after another. Moves take rows to rows,
    and the first three stickers tell which piece it is."""
    layers: Word
    """Every move that disturbs the orbit, with only one of a move and its inverse."""


@dataclass(frozen=True, eq=False)
class Layout:
    axes: Word
    """A number for each move. Moves with the same number commute."""
    orders: Word
    """The order of each move."""
    orbits: Sequence[Orbit]
    guide: Problem | None = None
    """What to solve in place of the problem, if it needs other labels. Its paths solve both."""
    turns: Turns | None = None
    """Where the guide has these for its moves."""

    @property
    def wide(self) -> bool:
        """Whether some orbit is too large for a word table."""
        return any(len(orbit.cells) > MOST_CELLS for orbit in self.orbits)

    def layers(self, puzzle: Puzzle, orbit: Orbit) -> Layers:
        moves = action(puzzle, orbit.cells[:, 0], orbit.layers).astype(np.int64)
        return Layers(moves, self.axes[orbit.layers], self.orders[orbit.layers])

    def metric(self, search: Search) -> Metric | None:
        return self.turns.metric if self.turns else search.metric


class NoPlan(Exhausted):
    """The puzzle turns out to have no 3-cycles that insertion can use."""


class Plan(Protocol):
    """One family's way into one problem. It may keep what it learns between skeletons."""

    price: float
    """About how many moves an inserted 3-cycle costs."""
    reinserts: bool
    """Whether a round ends with reinsertion."""
    share: float
    """Of a round, what its skeletons should take. It may change between rounds."""

    def __init__(self, search: Search) -> None: ...

    @staticmethod
    def objection(puzzle: Puzzle) -> str | None:
        """Says why this member of the family has no plan, if it has none."""

    @property
    def layout(self) -> Layout: ...

    def skeletons(self, allowance: Allowance, price: float) -> list[Word]:
        """One or more words that leave the rest to 3-cycles, the most promising first.

        Each solves the cells outside the orbits, and leaves even every orbit whose pieces all
        differ. Where that is impossible, the wildcards pay for it.

        With no allowance, only what cannot be left out is done. `price` is about how many
        moves each 3-cycle that is left will cost. Raises `Exhausted` if there is no skeleton.
        """


@runtime_checkable
class Reheating(Protocol):
    """A plan that makes better skeletons of a whole path than it does from nothing."""

    @property
    def draft(self) -> float:
        """The part of the skeletons' work that goes into that path, or zero if none is wanted."""

    def reheated(self, path: Word, allowance: Allowance, price: float) -> list[Word]: ...
