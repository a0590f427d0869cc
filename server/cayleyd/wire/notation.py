"""Plays the moves that a client writes, in the notations that it knows."""

import math
import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from itertools import chain, groupby

import numpy as np

import cayley
from cayley.notation import algorithms, cube, cube_metrics
from cayley.notation.algorithms import Turn
from cayley.notation.metrics import cube_size
from cayleyd import limits
from cayleyd.arrays import Permutation, State, Word
from cayleyd.errors import BadInput
from cayleyd.families.runs import MemberAxes
from cayleyd.memory import Memory
from cayleyd.native.budget import Budget
from cayleyd.puzzles.puzzle import Puzzle

KEPT_WORDS, KEPT_POWERS = 4096, 64
BRACKETED = re.compile(r"[A-Z]\[[0-9,]+\]")
"""The name of a move that is worked out."""


def played(chosen: Puzzle, state: State, text: str, budget: Budget) -> State:
    """Where a sequence leads. Its powers are found by squaring."""
    if not (puzzle := _with_spare_moves(chosen)).listed:
        names = tuple(dict.fromkeys(BRACKETED.findall(algorithms.plain(text))))
        puzzle = Puzzle(puzzle.name, names, puzzle.rows(puzzle.word(names)))
    try:
        group = _Permutations(puzzle, text, budget)
        moves: Permutation = algorithms.evaluate(text, group, puzzle.move_names)
    except cayley.BadInput as refusal:
        raise BadInput(f"{puzzle.name}: {refusal}") from None
    return state[moves]


def unrotated(puzzle: Puzzle, words: Iterable[str], rotations: Permutation) -> Word:
    """A twisty puzzle's path in its own moves. Rotations are dropped, and later moves renamed."""
    group = _Permutations(_with_spare_moves(puzzle), "", Budget(math.inf, 1, Memory(0)))
    moves = {row.tobytes(): [move] for move, row in enumerate(puzzle.generators)}
    moves[rotations[0].tobytes()] = []

    @cache
    def step(held: int, word: str) -> tuple[int, list[int]]:
        effect = rotations[held][group.of([word])[0]]
        for after in held, *range(len(rotations)):
            if (found := moves.get(effect[rotations[after].argsort()].tobytes())) is not None:
                return after, found
        raise BadInput(f"{puzzle.name} has no move that does what {word!r} does")

    held, path = 0, list[int]()
    try:
        for word in words:
            held, found = step(held, word)
            path += found
    except cayley.BadInput as refusal:
        raise BadInput(f"{puzzle.name}: {refusal}") from None
    return np.array(path, np.int32)


def _with_spare_moves(puzzle: Puzzle) -> Puzzle:
    if not (body := puzzle.body):
        return puzzle
    rows = np.vstack([puzzle.generators, *body.spare.values()])
    return Puzzle(puzzle.name, (*puzzle.move_names, *body.spare), rows)


def cube_moves(member: Puzzle, metric: str, only: tuple[str, ...]) -> dict[str, Permutation] | None:
    """What `in_metric` makes of a built-in cube, far sooner. None for other puzzles."""
    counted = member.family == "cube" and cube_metrics.counted_moves(member.sizes[0], metric, only)
    if not counted:
        return None
    limits.GENERATOR_ENTRIES.check(member.cells * len(counted))
    layers = MemberAxes(member).axes
    axes = {member.move_names[axis.layers[0]][0]: axis for axis in layers}
    return {
        name: axes[axis].permutation(np.array(turns)) for name, (axis, turns) in counted.items()
    }


class _Permutations:
    """The group of a puzzle, as `algorithms.evaluate` takes it."""

    def __init__(self, puzzle: Puzzle, text: str, budget: Budget) -> None:
        self._puzzle, self._budget = puzzle, budget
        self._identity = np.arange(puzzle.cells, dtype=np.uint16)
        self._numbers = {name: move for move, name in enumerate(puzzle.move_names)}
        self._layers: Callable[[str], list[str]] | None = None
        if size := cube_size(self._numbers):
            self._layers = cube.word_reader(text, size)
        self._steps = lru_cache(KEPT_WORDS)(self._read)
        self._turned = lru_cache(KEPT_POWERS)(self._power_of_move)

    def _read(self, word: str) -> list[int] | list[Turn]:
        """The numbers of its moves, or else the power that it is."""
        if self._layers:
            return [self._numbers[layer] for layer in self._layers(word)]
        turn = algorithms.turn_of(word, self._numbers)
        return [self._numbers[turn.move]] if turn.amount == 1 else [turn]

    def _power_of_move(self, turn: Turn) -> Permutation:
        return self.power(self._puzzle.generators[self._numbers[turn.move]], turn.amount)

    def of(self, words: list[str]) -> tuple[Permutation, int]:
        product = self._identity
        for kind, steps in groupby(chain.from_iterable(map(self._steps, words)), type):
            if kind is int:
                product = self._puzzle.play(product, np.fromiter(steps, np.int32), self._budget)
            else:
                for turn in steps:
                    product = self.times(product, self._turned(turn))
        self._budget.check()
        return product, len(words)

    def times(self, first: Permutation, second: Permutation) -> Permutation:
        self._budget.check()
        return first[second]

    def power(self, base: Permutation, amount: int) -> Permutation:
        if amount < 0:
            undone = np.empty_like(base)
            undone[base] = self._identity
            base = undone
        product = self._identity
        for bit in f"{abs(amount):b}":
            product = product[product]
            if bit == "1":
                product = product[base]
        return product
