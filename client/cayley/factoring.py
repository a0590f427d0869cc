"""A permutation as a word in named generators, multiplied from left to right as in GAP and sympy.

A generator takes each point to its entry. A path from the inverse of a permutation to the identity
plays such a word from its end.
"""

import re
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from cayley.errors import BadInput
from cayley.events import Result
from cayley.notation import cycles, labels
from cayley.notation.algorithms import Turn, split_amount
from cayley.notation.ambiguity import first_point_of
from cayley.notation.metrics import all_moves
from cayley.notation.permutations import Permutation, order, power
from cayley.puzzles import Definition, labels_of

IDENTIFIER = re.compile("[A-Za-z_][A-Za-z0-9_]*")


@dataclass(frozen=True)
class Word:
    """`str` gives it as GAP writes it."""

    syllables: list[tuple[str, int]] | None
    """Each is a generator's name and a power. None where there is no word."""
    generators: dict[str, str]
    """For each name, the puzzle's move that it stands for."""
    result: Result
    """Of the search, which says whether the word is a shortest one, or why there is none."""

    @property
    def length(self) -> int | None:
        return self.result.length

    def __str__(self) -> str:
        if self.syllables is None:
            return f"{self.result.outcome}: {self.result.reason}"
        syllables = self.syllables or [(next(iter(self.generators)), 0)]
        return "*".join(name + f"^{amount}" * (amount != 1) for name, amount in syllables)


class Alphabet:
    """A definition's moves as powers of its generators, with the inverses that it lacks."""

    def __init__(self, definition: Definition) -> None:
        known, self._first = all_moves(definition), first_point_of(definition)
        self._moves = {name: known[name] for name in definition.generators}
        self._turns = {name: _as_power(name, self._moves) for name in self._moves}
        self._add_inverses()
        self.cells = len(next(iter(self._moves.values())))
        self.puzzle = Definition(self._moves, name=definition.name)
        prefix = getattr(definition, "prefix", "")
        self._names = {turn.move: prefix + turn.move for turn in self._turns.values()}
        if not all(map(IDENTIFIER.fullmatch, self._names.values())):
            self._names = {move: f"g{number}" for number, move in enumerate(self._names, 1)}

    def _add_inverses(self) -> None:
        present = set(self._moves.values())
        for name, (base, amount) in list(self._turns.items()):
            if (undoing := power(self._moves[name], -1)) not in present:
                present.add(undoing)
                inverse = name
                while inverse in self._moves:
                    inverse += "'"
                self._moves[inverse], self._turns[inverse] = undoing, Turn(base, -amount)

    def start(self, permutation: Any) -> Permutation:
        """The state whose paths, from their ends, are words for the permutation."""
        first = 1 if self._first is None else self._first
        return power(_read(permutation).entries(self.cells, first, "the permutation"), -1)

    def word(self, result: Result) -> Word:
        generators = {name: move for move, name in self._names.items()}
        if result.moves is None:
            return Word(None, generators, result)
        syllables, turns = [], map(self._turns.__getitem__, reversed(result.moves))
        for move, run in groupby(turns, lambda it: it.move):
            amount = sum(it.amount for it in run)
            if amount := amount % 2 if order(self._moves[move]) == 2 else amount:
                syllables.append((self._names[move], amount))
        return Word(syllables, generators, result)


def _as_power(name: str, moves: dict[str, Permutation]) -> Turn:
    """Of another move, if it is one and is named as one."""
    undone = name.removeprefix("-"), name.removesuffix("'")
    for base, amount in *(Turn(it, -1) for it in undone), split_amount(name):
        if base != name and base in moves and power(moves[base], amount) == moves[name]:
            inner = _as_power(base, moves)
            return Turn(inner.move, inner.amount * amount)
    return Turn(name)


def _read(permutation: Any) -> cycles.Cycles:
    if (images := cycles.array_form(permutation)) is not None:
        return cycles.of_entries(images)
    text = permutation if isinstance(permutation, str) else f"[{','.join(labels_of(permutation))}]"
    text = text.strip().rstrip(";")
    text = f"[{text}]" if re.fullmatch(r"[0-9,\s]+", text) else text
    if (found := cycles.read(labels.parse(text))) is None:
        raise BadInput(f"{text[:40]!r} is no permutation: give cycles, as (1,2,3)(4,5), or images")
    return found
