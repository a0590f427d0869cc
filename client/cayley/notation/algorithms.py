"""Move sequences as cubers write them: `R U2'`, `(R U)3`, `[R, U]` and `[F: R U]`."""

import re
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

from cayley.errors import BadInput
from cayley.notation.grammar import parse
from cayley.notation.permutations import Item, apply, power

GRAMMAR = r"""
start: sequence ("," sequence)*
sequence: (word | group | commutator | conjugate)*
word: WORD
group: "(" sequence ROUND
commutator: "[" sequence "," sequence SQUARE
conjugate: "[" sequence ":" sequence SQUARE
WORD: /[^\s()\[\],:.\/]+/
ROUND: /\)[0-9]{0,9}'?/
SQUARE: /\][0-9]{0,9}'?/
%ignore /[\s.]+/
%ignore /\/\/[^\n]*/
"""
PRIMES = str.maketrans("\u2019\u2018\u2032\u00b4`", "'''''")
AMOUNT = re.compile(r"\^?([0-9]{0,9})('?)$")
MOST_TURNS = 10_000_000
"""In a sequence and all the brackets that it is built from."""


class Turn(NamedTuple):
    move: str
    amount: int = 1


def read(text: str, turns_of: Callable[[str], list[Turn]]) -> list[Turn]:
    """`turns_of` gives the meaning of one word, such as `R2'`."""
    room = MOST_TURNS

    def joined(*parts: list[Turn], suffix: str = "") -> list[Turn]:
        nonlocal room
        times = split_amount(suffix).amount
        room -= sum(map(len, parts)) * max(1, abs(times))
        if room < 0:
            raise BadInput(f"the brackets spell out more than the limit of {MOST_TURNS:,} moves")
        once = list(chain(*parts))
        return (once if times > 0 else undone(once)) * abs(times)

    rules: dict[str, Any] = {
        "start": lambda *parts: list(chain(*parts)),
        "sequence": joined,
        "word": lambda word: turns_of(str(word)),
        "group": lambda inner, end: joined(inner, suffix=end),
        "commutator": lambda a, b, end: joined(a, b, undone(a), undone(b), suffix=end),
        "conjugate": lambda a, b, end: joined(a, b, undone(a), suffix=end),
    }
    turns: list[Turn] = parse(GRAMMAR, text.translate(PRIMES), rules)
    return turns


def undone(turns: list[Turn]) -> list[Turn]:
    opposite = {turn: Turn(turn.move, -turn.amount) for turn in set(turns)}
    return [opposite[turn] for turn in reversed(turns)]


def split_amount(word: str) -> Turn:
    """Reads `R2'` as R, -2."""
    suffix = AMOUNT.search(word, max(0, len(word) - 11))
    assert suffix, "the pattern matches an empty end"
    return Turn(word[: suffix.start()], int(suffix[1] or 1) * (-1 if suffix[2] else 1))


def with_amount(move: str, amount: int) -> str:
    caret = "^" * (move[-1:] in tuple("0123456789'"))
    return move + f"{caret}{abs(amount)}" * (abs(amount) != 1) + "'" * (amount < 0)


def turn_of(word: str, moves: Container[str]) -> Turn:
    """One of the moves, or a power of one."""
    for turn in Turn(word), Turn(word.removesuffix("'"), -1), split_amount(word):
        if turn.move in moves:
            return turn
    raise BadInput(f"there is no move {word[:40]!r}")


def turns_among(text: str, moves: Container[str]) -> list[Turn]:
    return read(text, lambda word: [turn_of(word, moves)])


def play(
    turns: Iterable[Turn], moves: Mapping[str, Sequence[int]], state: Sequence[Item]
) -> tuple[Item, ...]:
    permutation = cache(lambda turn: power(moves[turn.move], turn.amount))
    for turn in turns:
        state = apply(permutation(turn), state)
    return tuple(state)
