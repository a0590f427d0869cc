"""The members of a family: one function from their sizes to their moves."""

import inspect
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from cayleyd import limits
from cayleyd.arrays import Indices, Permutation
from cayleyd.errors import BadInput
from cayleyd.memo import memoised
from cayleyd.memory import allocating
from cayleyd.puzzles.implicit import ImplicitPuzzle, Subsets
from cayleyd.puzzles.puzzle import Body, Puzzle

MOST_LISTED = 1 << 24
"""Of entries, where moves can also be worked out. The general searches have no use for more."""


class Moves:
    """A puzzle's generators as they are filled in."""

    def __init__(self, count: int, cells: int) -> None:
        limits.CELLS.check(cells)
        limits.GENERATOR_ENTRIES.check(count * cells)
        limits.LISTED_MOVES.check(count)
        self.names: list[str] = []
        with allocating(2 * count * cells):
            self.generators = np.tile(np.arange(cells, dtype=np.uint16), (count, 1))
        self.goal: tuple[str, ...] | None = None
        self.body: Body | None = None

    def add(self, name: str) -> Permutation:
        """The next generator, as yet the identity."""
        self.names.append(name)
        return self.generators[len(self.names) - 1, :]

    def add_pair(self, name: str, targets: Indices, sources: Indices) -> None:
        """A move that fills `targets` from `sources`, and its inverse."""
        self.add(name)[targets] = sources
        self.add(f"-{name}")[sources] = targets

    def add_cycle(self, name: str, cells: Indices) -> None:
        self.add_pair(name, cells, np.roll(cells, -1))

    def add_cycles(self, name: str, *cycles: Iterable[int]) -> None:
        """A move that has in each cell of a cycle the next one."""
        move = self.add(name)
        for cycle in map(list, cycles):
            move[cycle] = cycle[1:] + cycle[:1]


def require(condition: bool, rule: str) -> None:
    if not condition:
        raise BadInput(rule)


@dataclass(frozen=True)
class Form:
    """One name of a family, such as `topspin_n/k`."""

    build: Callable[..., Moves | Subsets]
    """The first line of its docstring is what users are told of the moves."""
    sizes: str = "n"
    """Names them, with those in brackets that may be left out. Of several alike, one is enough."""
    example: tuple[int, ...] = (8,)
    cells: Callable[..., int] = lambda n, *_: n
    """From the sizes. It rises with the first."""
    alias: str = ""
    """Its name, if that is not its function's."""
    in_sets: str = ""
    """The form with the names that Kaggle's submissions give to its moves, if those differ."""

    @property
    def name(self) -> str:
        return self.alias or self.build.__name__

    @property
    def summary(self) -> str:
        return (self.build.__doc__ or "").partition("\n")[0]

    def __str__(self) -> str:
        return f"{self.name}_{self.sizes}".removesuffix("_")

    def spelled(self, sizes: Iterable[int]) -> str:
        return f"{self.name}_{'/'.join(map(str, sizes))}".removesuffix("_")

    def member(self, *sizes: int) -> Puzzle:
        require(self.takes(sizes), f"the form is {self}")
        return _member(self, self._complete(sizes))

    def takes(self, sizes: Sequence[int]) -> bool:
        try:
            inspect.signature(self.build).bind(*self._complete(sizes))
        except TypeError:
            return False
        return True

    def first_size(self, cells: int, others: Sequence[int]) -> int:
        """Of the member with those other sizes that has so many cells."""

        def count(size: int) -> int:
            return self.cells(*self._complete([size, *others]))

        require(self.takes([1, *others]), f"the form is {self}")
        size = bisect_left(range(cells), cells, key=count)
        require(count(size) == cells, f"no {self} has {cells:,} cells")
        return size

    def _complete(self, sizes: Sequence[int]) -> tuple[int, ...]:
        letters = self.sizes.split("/")
        return tuple(sizes) * (len(letters) if len(sizes) == len(set(letters)) == 1 else 1)


@memoised
def _member(form: Form, sizes: tuple[int, ...]) -> Puzzle:
    name, family = form.spelled(sizes), form.build.__name__
    limits.CELLS.check(cells := form.cells(*sizes))
    if isinstance(moves := form.build(*sizes), Moves):
        moves.generators.flags.writeable = False
        return Puzzle(
            name, tuple(moves.names), moves.generators, moves.goal, family, sizes, moves.body
        )
    implicit = ImplicitPuzzle(name, moves, family, cells)
    if implicit.moves * cells > MOST_LISTED:
        return implicit
    return Puzzle(name, tuple(moves), implicit.generators, None, family, sizes)
