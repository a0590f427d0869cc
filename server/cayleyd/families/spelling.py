"""Writes a member's words in a user's moves, which may be powers and blocks of the member's."""

from collections import defaultdict
from functools import cached_property
from math import gcd

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Word
from cayleyd.families.guessing import Guess
from cayleyd.families.runs import Runs
from cayleyd.puzzles.metric import MOST_LAYERS, Metric
from cayleyd.puzzles.puzzle import Puzzle


class Powers:
    """Shortest words for the powers of one block of layers."""

    def __init__(self, order: int, moves: dict[int, int]) -> None:
        """`moves` has the user's move for some of the powers."""
        self._moves, self._words = moves, {0: list[int]()}
        self.lengths = np.full(order, np.inf)
        self._last_steps = np.zeros(order, np.int64)
        steps, frontier, length = np.array(list(moves), np.int64), np.zeros(1, np.int64), 0
        while len(frontier):
            self.lengths[frontier], length = length, length + 1
            if len(steps) == order - 1:  # spares trying each step after each
                self.lengths[1:], self._last_steps[steps] = 1, steps
                break
            reached = (frontier[:, None] + steps) % order
            new = np.isinf(self.lengths[reached])
            self._last_steps[reached[new]] = steps[new.nonzero()[1]]
            frontier = np.unique(reached[new])

    def word(self, amount: int) -> list[int]:
        if (word := self._words.get(left := amount)) is None:
            word = self._words[amount] = []
            while left:
                word.append(self._moves[step := int(self._last_steps[left])])
                left = (left - step) % len(self.lengths)
        return word


class Basis:
    """Blocks of an axis, of whose powers each run is a product in just one way.

    The user's moves become blocks in the order given. Where they are too few, single layers
    fill the basis, and have no words.
    """

    def __init__(self, order: int, moves: Indices, amounts: Indices) -> None:
        self._order, layers = order, amounts.shape[1]
        self._inverse, free = np.eye(layers), list(range(layers))
        for run in amounts:
            powers = self.coordinates(run)
            if (block := next((it for it in free if gcd(powers[it], order) == 1), None)) is None:
                continue
            free.remove(block)
            column = self._inverse[:, block] * pow(int(powers[block]), -1, order) % order
            self._inverse = (self._inverse - np.outer(column, powers)) % order
            self._inverse[:, block] = column
        made: dict[int, dict[int, int]] = defaultdict(dict)
        for move, powers in zip(moves.tolist(), self.coordinates(amounts), strict=True):
            if len(blocks := np.flatnonzero(powers)) == 1:
                made[int(blocks[0])].setdefault(int(powers[blocks[0]]), move)
        self.blocks = [Powers(order, made[block]) for block in range(layers)]
        self._lengths = np.stack([block.lengths for block in self.blocks])

    def coordinates(self, amounts: Indices) -> Indices:
        """The power of each block. Floats multiply sooner, and these sums are exact in them."""
        return (amounts @ self._inverse).astype(np.int64) % self._order

    def lengths(self, amounts: Indices) -> NDArray[np.float64]:
        lengths = self._lengths[np.arange(len(self.blocks)), self.coordinates(amounts)]
        return np.asarray(lengths.sum(axis=1))


class Spelling:
    def __init__(self, guess: Guess) -> None:
        self.axes, self._guess = guess.axes, guess
        counted = [self.axes.counted(*run) for run in zip(*guess.runs, strict=True)]
        self._counted = dict(zip(guess.moves.tolist(), counted, strict=True))
        singles = {
            move: made[0] for move, (made, times) in self._counted.items() if sum(times) == 1
        }
        same = np.full(self.axes.member.moves, -1, np.int32)
        same[list(singles.values())[::-1]] = list(singles)[::-1]
        self.same = same[self.axes.firsts]
        """For each move of the member, the user's that does the same, or -1."""
        self.one_to_one = len(singles) == len(counted) and bool(self.same.min() >= 0)

    @cached_property
    def _bases(self) -> list[tuple[Basis, Basis]]:
        """For each axis, of the narrowest blocks and of the widest."""
        bases, (axes, amounts) = [], self._guess.runs
        for number, axis in enumerate(self.axes.axes):
            own = np.flatnonzero(axes == number)
            own = own[np.count_nonzero(amounts[own], axis=1).argsort(kind="stable")]
            narrow, wide = (
                Basis(axis.order, self._guess.moves[it], amounts[it]) for it in (own, own[::-1])
            )
            bases.append((narrow, wide))
        return bases

    @cached_property
    def metric(self) -> Metric | None:
        """What the member's turns cost the user, unless it is the moves that they take there."""
        member, axes = self.axes.member, self.axes.axes
        if self.one_to_one or not axes or member.moves > 2 * MOST_LAYERS or self.same.min() < 0:
            return None
        orders = np.full((member.moves + 1) // 2, 2)
        costs = np.tile(np.arange(max(axis.order for axis in axes)) == 1, (len(orders), 1)) * 1
        for number, axis in enumerate(axes):
            orders[axis.layers // 2], amounts = axis.order, np.arange(axis.order)[:, None]
            for layer, alone in zip(axis.layers // 2, np.eye(self.axes.widest), strict=False):
                costs[layer, : axis.order] = self.lengths(number, amounts * alone.astype(np.int64))
        return Metric(costs, orders)

    def covers(self, puzzle: Puzzle) -> bool:
        """Whether the member can make every move of the user's."""
        others = np.delete(np.arange(puzzle.moves), self._guess.moves)
        return bool((puzzle.generators[others] == np.arange(puzzle.cells, dtype=np.uint16)).all())

    @property
    def complete(self) -> bool:
        """Whether the user's moves can follow every word of the member."""
        return self.one_to_one or (self.has_lone_moves() and self.has_layers())

    def has_lone_moves(self) -> bool:
        return bool((self.same[self.axes.lone] >= 0).all())

    def has_layers(self) -> bool:
        layers = np.eye(self.axes.widest, dtype=np.int64)
        return all(self.lengths(it, layers).max() < np.inf for it in range(len(self.axes.axes)))

    def lengths(self, axis: int, amounts: Indices) -> NDArray[np.float64]:
        """Of runs on one axis, in the user's moves. Infinite where those cannot make the run."""
        narrow, wide = self._bases[axis]
        return np.minimum(narrow.lengths(amounts), wide.lengths(amounts))

    def spell(self, word: Word) -> Word | None:
        """The user's moves that do what the member's word does, if there are any."""
        return self.same[word] if self.one_to_one else self.written(self.axes.runs(word))

    def written(self, runs: Runs) -> Word:
        words = [[int(self.same[~axis])] if axis < 0 else [] for axis in runs.axes.tolist()]
        for number, bases in enumerate(self._bases):
            own = np.flatnonzero(runs.axes == number)
            best = np.argmin([basis.lengths(runs.amounts[own]) for basis in bases], axis=0)
            for choice, basis in enumerate(bases):
                powers = basis.coordinates(runs.amounts[chosen := own[best == choice]])
                rows, blocks = powers.nonzero()
                for run, block, amount in np.c_[
                    chosen[rows], blocks, powers[rows, blocks]
                ].tolist():
                    words[run] += basis.blocks[block].word(amount)
        return np.array([move for word in words for move in word], np.int32)

    def read(self, path: Word, longest: int) -> Word | None:
        """The member's word for a user's path, unless it has none, or only a longer one."""
        moves, places = np.unique(path, return_inverse=True)
        if not self._counted.keys() >= set(moves.tolist()):
            return None
        counted = [self._counted[move] for move in moves.tolist()]
        lengths = np.array([times.sum() for _, times in counted], np.int64)[places]
        if lengths.sum() > longest:
            return None
        letters = np.concatenate([path[:0], *(np.repeat(*it) for it in counted)])
        starts = np.cumsum([0, *(times.sum() for _, times in counted)])[places]
        offsets = np.repeat(starts - (lengths.cumsum() - lengths), lengths)
        word: Word = letters[offsets + np.arange(len(offsets))]
        return word
