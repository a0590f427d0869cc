"""Short words that cycle three pieces or swap two pairs, found from the generators alone.

Two short words that do nearly the same make, one followed by the other undone, a word that moves
few pieces. Such pairs are looked for among the words of two or three generators at a time.
"""

import itertools
from collections.abc import Iterable
from typing import TypeAlias

import numpy as np

from cayleyd.arrays import Indices, Permutation, Word
from cayleyd.native.budget import Budget
from cayleyd.native.conjugates import Shape
from cayleyd.native.layers import Layers
from cayleyd.puzzles.parts import move_kinds, movers
from cayleyd.puzzles.puzzle import Puzzle
from cayleyd.tables.balls import next_size

Letters: TypeAlias = tuple[int, ...]
Seeds: TypeAlias = dict[int, Letters]
"""The shortest word known for each key of one shape."""

EFFORTS = ((24, 1 << 19), (8, 1 << 21), (8, 1 << 22))
"""Choices of generators, and the cells in each one's ball. The next effort is made only while no
3-cycle is known. They trade the time to give up for the length of the words that can be found."""
MOST_STATES = 1 << 16
BATCH = 4096
"""Words tried between looks at the clock."""
GLIMPSES = 6
"""Times that a ball is looked at with half of the orbit hidden: trades time for pairs found."""
CLOSEST = 32
"""Pairs kept from a ball for each of the three least numbers of cells in which pairs differ."""
PATTERNS = 24
"""Shortest seeds of a shape whose generators are exchanged for others."""
MOST_EXCHANGES = 256
SPARSEST = 6
"""Words that are tried in commutators, where pairs gave no 3-cycle."""
LONGEST = 64
"""Moves in a seed."""


class SeedSearch:
    """For one orbit of pieces, of a puzzle that has every move's inverse. It is repeatable."""

    def __init__(self, puzzle: Puzzle, kind: Indices, shapes: list[Shape], budget: Budget) -> None:
        self._puzzle, self._kind, self._shapes, self._budget = puzzle, kind, shapes, budget
        self._random = np.random.default_rng(0)
        self._kinds = move_kinds(puzzle, movers(puzzle, kind.ravel()))
        self._inverses: list[int] = puzzle.inverses.tolist()
        self._seeds: list[Seeds] = [{} for _ in shapes]

    def run(self) -> list[Seeds]:
        """The seeds of each shape. The first shape is the 3-cycle."""
        for trials, cells in EFFORTS:
            near_misses = set()
            for moves in {self._few_moves() for _ in range(trials)}:
                near_misses |= self._close_pairs(moves, cells)
            self._try(near_misses)
            if not self._seeds[0]:
                self._try(self._commutators(near_misses))
            if self._seeds[0]:
                break
        for seeds in self._seeds:
            self._try(word for seed in self._patterns(seeds) for word in self._exchanges(seed))
        for seeds in self._seeds:
            self._try(word for seed in list(seeds.values()) for word in self._rotations(seed))
        return self._seeds

    def _few_moves(self) -> Letters:
        """Three generators with their inverses. A large kind is no likelier than a small one."""
        moves = [move for kind in self._kinds for move in kind]
        odds = np.array([1 / len(kind) for kind in self._kinds for _ in kind])
        chosen = self._random.choice(moves, min(3, len(moves)), replace=False, p=odds / odds.sum())
        return tuple(np.union1d(chosen, self._puzzle.inverses[chosen]).tolist())

    def _close_pairs(self, moves: Letters, room: int) -> set[Letters]:
        """Words that move few cells, and none outside the orbit."""
        ball, elements = self._ball(moves, room)
        weights = self._random.integers(1 << 63, size=self._puzzle.cells, dtype=np.uint64)
        whole = np.einsum("sc,c->s", elements, weights)
        pairs = []
        for glimpse in range(GLIMPSES + 1):
            self._budget.check()
            hide = self._random.random(len(self._kind)) < (0.5 if glimpse else 1)
            hidden = self._kind[hide].ravel()
            seen = whole - np.einsum("sc,c->s", elements[:, hidden], weights[hidden])
            _, firsts, twins = np.unique(seen, return_index=True, return_inverse=True)
            pairs.append(firsts[twins] * len(elements) + np.arange(len(elements)))
        one, other = np.divmod(np.unique(pairs), len(elements))
        one, other = one[one != other], other[one != other]
        apart = np.zeros(len(one), np.int64)
        for first in range(0, len(one), BATCH):
            self._budget.check()
            some = slice(first, first + BATCH)
            apart[some] = np.count_nonzero(elements[one[some]] != elements[other[some]], axis=1)
        order = np.lexsort((other, apart))
        order = order[apart[order] >= 3 * self._kind.shape[1]]
        place = np.arange(len(order)) - apart[order].searchsorted(apart[order])
        closest = order[place < CLOSEST][: 3 * CLOSEST]
        return {
            self._core(_spell(ball, a, moves) + self._undo(_spell(ball, b, moves)))
            for a, b in zip(one[closest].tolist(), other[closest].tolist(), strict=True)
        }

    def _ball(self, moves: Letters, room: int) -> tuple[Layers, Permutation]:
        """The elements near the identity, in as many layers as fit `room` cells."""
        cells = self._puzzle.cells
        few = Puzzle("", ("",) * len(moves), self._puzzle.generators[list(moves)])
        forward, back = few.compiled(cells), few.compiled(cells, backward=True)
        identity = forward.pack(np.arange(cells, dtype=np.uint16)[None])
        ball = Layers(forward, back, identity, self._budget)
        while not ball.exhausted and ball.depth < LONGEST // 2:
            if len(ball) + next_size(ball) > min(room // cells, MOST_STATES):
                break
            ball.grow(self._budget)
        return ball, forward.unpack(ball.store.take(np.arange(len(ball))))

    def _commutators(self, words: set[Letters]) -> Iterable[Letters]:
        """Two words that share just one piece have a 3-cycle as their commutator."""
        identity = np.arange(self._puzzle.cells, dtype=np.uint16)
        short = sorted(words, key=_by_length)[: 12 * CLOSEST]
        moved = {word: self._puzzle.play(identity, _array(word)) != identity for word in short}
        for word in sorted(short, key=lambda word: len(word) * int(moved[word].sum()))[:SPARSEST]:
            moves = tuple(movers(self._puzzle, np.flatnonzero(moved[word])).tolist())
            moves = tuple(sorted({*moves, *self._undo(moves)}))
            ball, elements = self._ball(moves, EFFORTS[0][1])
            shared = moved[word][elements[:, moved[word]]].sum(axis=1)
            for number in np.flatnonzero(shared == self._kind.shape[1])[:PATTERNS].tolist():
                setup = _spell(ball, number, moves)
                other = setup + word + self._undo(setup)
                yield self._core(word + other + self._undo(word) + self._undo(other))

    def _patterns(self, seeds: Seeds) -> list[Letters]:
        """The shortest seeds, leaving out those that are rotations of one another."""
        shortest = sorted(seeds.values(), key=len)[: PATTERNS * 8]
        return list(dict.fromkeys(min(self._rotations(seed)) for seed in shortest))[:PATTERNS]

    def _exchanges(self, word: Letters) -> Iterable[Letters]:
        """The word with one of its generators replaced throughout by another of the same kind."""
        for kind in self._kinds:
            for old in (move for move in kind if move in word or self._inverses[move] in word):
                news = np.union1d(kind, self._puzzle.inverses[kind])[:MOST_EXCHANGES, None]
                words = np.where(_array(word) == old, news, word)
                if self._inverses[old] != old:
                    undone = _array(word) == self._inverses[old]
                    words = np.where(undone, self._puzzle.inverses[news], words)
                yield from map(tuple, words.tolist())

    def _rotations(self, word: Letters) -> list[Letters]:
        """Conjugates, of the word and of its inverse, whose set-ups cancel."""
        ways = (word, self._undo(word))
        return [way[at:] + way[:at] for way in ways for at in range(len(word))]

    def _try(self, words: Iterable[Letters]) -> None:
        waiting = iter(words)
        while batch := sorted(set(itertools.islice(waiting, BATCH)), key=_by_length):
            for length, group in itertools.groupby(batch, key=len):
                if 0 < length <= LONGEST:
                    self._keep(list(group))

    def _keep(self, words: list[Letters]) -> None:
        rows = np.array(words, np.int32)
        for shape, seeds in zip(self._shapes, self._seeds, strict=True):
            keys = shape.recognise(self._puzzle.move_set, rows, self._budget).tolist()
            for key, word in zip(keys, words, strict=True):
                if key and (key not in seeds or len(word) < len(seeds[key])):
                    seeds[key] = word

    def _undo(self, word: Letters) -> Letters:
        return tuple(self._inverses[move] for move in reversed(word))

    def _core(self, word: Letters) -> Letters:
        """The word without moves that cancel, and without its set-up."""
        kept: list[int] = []
        for move in word:
            if kept and kept[-1] == self._inverses[move]:
                kept.pop()
            else:
                kept.append(move)
        while len(kept) > 1 and kept[0] == self._inverses[kept[-1]]:
            kept = kept[1:-1]
        return tuple(kept)


def _spell(ball: Layers, number: int, moves: Letters) -> Letters:
    return tuple(moves[move] for move in reversed(ball.trace(number).tolist()))


def _by_length(word: Letters) -> tuple[int, Letters]:
    return len(word), word


def _array(word: Letters) -> Word:
    return np.array(word, np.int32)
