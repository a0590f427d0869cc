"""What a family must say about itself to be solved orbit by orbit."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeAlias

from cayleyd.arrays import Indices, Word
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.puzzle import Puzzle
from cayleyd.schedule.task import Search
from cayleyd.schedule.work import Allowance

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
    cycles: int = 1
    """The 3-cycles of cells that a seed makes: several where each sticker counts as a piece."""


@dataclass(frozen=True, eq=False)
class Orbit:
    kind: Kind
    cells: Indices
    """One row a piece, one column a sticker. No move takes a sticker out of its column."""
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
