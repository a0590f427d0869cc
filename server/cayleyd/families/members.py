"""The members of a family: one function from their sizes to their moves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from cayleyd import limits
from cayleyd.arrays import Indices, Permutation
from cayleyd.errors import BadInput
from cayleyd.memo import memoised
from cayleyd.memory import allocating
from cayleyd.puzzles.puzzle import Puzzle


class Moves:
    """A puzzle's generators as they are filled in."""

    def __init__(self, count: int, cells: int) -> None:
        limits.CELLS.check(cells)
        limits.GENERATOR_ENTRIES.check(count * cells)
        self.names: list[str] = []
        with allocating(2 * count * cells):
            self.generators = np.tile(np.arange(cells, dtype=np.uint16), (count, 1))
        self.goal: tuple[str, ...] | None = None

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


def require(condition: bool, rule: str) -> None:
    if not condition:
        raise BadInput(rule)


@dataclass(frozen=True)
class Form:
    """One name of a family, such as `topspin_n/k`."""

    build: Callable[..., Moves]
    sizes: str
    """Names them. Where they are all alike, one is enough."""

    @property
    def name(self) -> str:
        return self.build.__name__

    def __str__(self) -> str:
        return f"{self.name}_{self.sizes}"

    def member(self, *sizes: int) -> Puzzle:
        return _member(self, self._complete(sizes))

    def _complete(self, sizes: Sequence[int]) -> tuple[int, ...]:
        letters = self.sizes.split("/")
        if len(sizes) == len(set(letters)) == 1:
            return tuple(sizes) * len(letters)
        require(len(sizes) == len(letters), f"the form is {self}")
        return tuple(sizes)


@memoised
def _member(form: Form, sizes: tuple[int, ...]) -> Puzzle:
    moves = form.build(*sizes)
    moves.generators.flags.writeable = False
    name = f"{form.name}_{'/'.join(map(str, sizes))}"
    return Puzzle(name, tuple(moves.names), moves.generators, moves.goal, form.name, sizes)
