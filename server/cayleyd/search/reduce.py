"""Cancellation by the generators' own orders and commutation."""

from collections import deque
from weakref import WeakKeyDictionary

import numpy as np

from cayleyd.arrays import Indices, Word
from cayleyd.native import words
from cayleyd.puzzles.puzzle import Puzzle

SMALL_ORDER = 64
"""Up to this order, every power of a generator is looked for among the moves. Beyond it, only
the inverse is."""


class Powers:
    """Each move as a power of a base move, as `U2` and `U'` are of `U`."""

    def __init__(self, puzzle: Puzzle) -> None:
        self.orders = words.orders(puzzle.generators)
        moves = puzzle.moves_like(puzzle.generators)
        inverted = (puzzle.inverses >= 0) & (puzzle.inverses < moves)
        self.bases = np.where(inverted, puzzle.inverses, moves)
        self.powers = np.where(inverted, self.orders - 1, 1) % self.orders
        self._inverses = puzzle.inverses
        self._spellings: dict[int, dict[int, list[int]]] = {}
        self._join_small_orders(puzzle)

    def _join_small_orders(self, puzzle: Puzzle) -> None:
        small = np.flatnonzero((self.orders > 1) & (self.orders <= SMALL_ORDER))
        if not (self.orders[small] > 3).any():
            return
        free: dict[bytes, list[int]] = {}
        for move in small.tolist():
            free.setdefault(puzzle.generators[move].tobytes(), []).append(move)
        for base in small[np.argsort(-self.orders[small], kind="stable")].tolist():
            generator = power = puzzle.generators[base]
            if generator.tobytes() not in free:
                continue
            steps = {}
            for exponent in range(1, self.orders[base]):
                if moves := free.pop(power.tobytes(), None):
                    self.bases[moves], self.powers[moves] = base, exponent
                    steps[exponent] = moves[0]
                power = power[generator]
            self._spellings[base] = _shortest_sums(steps, int(self.orders[base]))

    def spell(self, base: int, power: int) -> list[int]:
        if base in self._spellings:
            return self._spellings[base][power]
        rest, inverse = int(self.orders[base]) - power, int(self._inverses[base])
        return [inverse] * rest if inverse >= 0 and rest < power else [base] * power


def _shortest_sums(steps: dict[int, int], order: int) -> dict[int, list[int]]:
    """For each residue, the fewest moves whose exponents, the keys of `steps`, add up to it."""
    spellings: dict[int, list[int]] = {0: []}
    waiting = deque([0])
    while waiting:
        residue = waiting.popleft()
        for exponent, move in steps.items():
            if (reached := (residue + exponent) % order) not in spellings:
                spellings[reached] = [*spellings[residue], move]
                waiting.append(reached)
    return spellings


_POWERS: WeakKeyDictionary[Puzzle, Powers] = WeakKeyDictionary()


def powers_of(puzzle: Puzzle) -> Powers:
    if puzzle not in _POWERS:
        _POWERS[puzzle] = Powers(puzzle)
    return _POWERS[puzzle]


def reduce(puzzle: Puzzle, word: Word) -> Word:
    """A word for the same permutation that is no longer, with powers of each move gathered."""
    known = powers_of(puzzle)
    return gathered(puzzle, known.bases, known.powers, word)


def gathered(puzzle: Puzzle, bases: Word, powers: Indices, word: Word) -> Word:
    """The puzzle's moves for a word whose letter `m` is `bases[m]` to the power `powers[m]`."""
    known = powers_of(puzzle)
    found, exponents = words.gather_powers(puzzle.generators, bases, powers, known.orders, word)
    kinds, kind_of = np.unique(exponents * puzzle.moves + found, return_inverse=True)
    spellings = [known.spell(kind % puzzle.moves, kind // puzzle.moves) for kind in kinds.tolist()]
    return join(spellings, kind_of)


def join(spellings: list[list[int]], choices: Word | Indices) -> Word:
    """The word `spellings[choices[0]] + spellings[choices[1]] + ...`."""
    letters = np.array([move for spelling in spellings for move in spelling], np.int32)
    sizes = np.array([len(spelling) for spelling in spellings], np.int64)
    chosen = sizes[choices]
    shifts = np.cumsum(sizes)[choices] - np.cumsum(chosen)
    return letters[np.repeat(shifts, chosen) + np.arange(chosen.sum())]
