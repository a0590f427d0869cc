"""One problem with its orbits, as any way of inserting 3-cycles needs it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from cayleyd.arrays import Word
from cayleyd.native.axes import Axes
from cayleyd.schedule.task import Search
from cayleyd.schedule.work import Allowance
from cayleyd.search.insertion.pieces import Pieces
from cayleyd.search.insertion.plan import Layout


class Finisher(ABC):
    """Makes paths of skeletons. Its words are tidy, and in the moves of the layout."""

    mean_length: float
    """Of the word for a 3-cycle, before any of it cancels."""

    def __init__(self, search: Search, layout: Layout) -> None:
        self.search = search = replace(search, problem=layout.guide or search.problem)
        puzzle, orbits = search.problem.puzzle, layout.orbits
        self.count, self._turns = len(orbits), layout.turns
        self.pieces = Pieces(search.problem, layout)
        self.axes = Axes(layout.axes, layout.orders, puzzle.inverses, layout.metric(search))
        widest = max((len(orbit.layers) for orbit in orbits), default=0)
        self._local = np.full((self.count, puzzle.moves), -1, np.int16)
        self._spelled = np.zeros((self.count, 2 * widest), np.int32)
        for number, orbit in enumerate(orbits):
            moves = np.stack([orbit.layers, puzzle.inverses[orbit.layers]], axis=1).ravel()
            moves = self.axes.canonical_moves(moves)
            self._spelled[number, : len(moves)] = moves
            self._local[number, moves[1::2]] = np.arange(1, len(moves), 2)
            self._local[number, moves[::2]] = np.arange(0, len(moves), 2)

    @abstractmethod
    def paths(
        self, skeletons: Sequence[Word], allowance: Allowance, price: float
    ) -> Iterator[Word]:
        """A quick one, and a better one if the allowance pays for it. The skeletons are ranked."""

    def reinserted(self, path: Word, allowance: Allowance, price: float) -> Iterator[Word]:
        """Ever shorter paths, from any that solves the problem."""
        yield from ()

    def least_work(self, length: float, price: float) -> float:
        """About what a quick path of that length takes, if less is better spent on reinsertion."""
        return 0

    def spell(self, word: Word) -> Word:
        """In the moves of the problem that was asked."""
        return self._turns.spell(word) if self._turns else word

    def read(self, path: Word) -> Word:
        return self.axes.tidy(self._turns.read(path) if self._turns else path)

    def ranked(self, skeletons: Sequence[Word], price: float) -> list[Word]:
        """The skeletons made tidy, by the length that each is likely to come to."""
        tidied, needs = map(self.axes.tidy, skeletons), self.pieces.needs
        return sorted(tidied, key=lambda word: self.axes.cost(word) + price * needs(word).sum())

    def seed(self) -> int:
        return int(self.search.random.integers(2**63))

    def spare(self, skeleton: Word) -> int:
        """The wildcards that are left for the orbits after `skeleton`."""
        return self.search.problem.wildcards - self.pieces.outside(skeleton)
