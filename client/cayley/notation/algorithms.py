"""Move sequences as cubers and group theorists write them.

Moves are parted by spaces, dots, commas or `*`. A move or a bracket may have a power, as in `U2'`,
`a^-1` and `(a*b)**2`. The brackets are groups `(R U)3`, commutators `[R, U]` and conjugates
`[F: R U]`. A comment runs from `//` to the end of its line.
"""

import re
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import Generic, NamedTuple, Protocol, TypeVar

from cayley.errors import BadInput
from cayley.notation.permutations import Item, apply, power
from cayley.puzzles import names_of, without_ranges

Value = TypeVar("Value")

MOST_TURNS = 10_000_000
"""In a sequence, and in all the brackets that it is built from."""
MOST_DEPTH = 200
"""Of brackets. Each open one holds a permutation while the sequence is played."""

PRIMES = "\u2019\u2018\u2032\u2035\u00b4\u02bc\u02b9\u02bb\u02bd\u02c8\u02ca\u201b\ua78c\uff07`"
RESPELLINGS = {
    **dict.fromkeys(PRIMES, "'"),
    "\N{MINUS SIGN}": "-",
    "\N{SUPERSCRIPT MINUS}\N{SUPERSCRIPT ONE}": "^-1",
    "\N{SUPERSCRIPT TWO}": "2",
    "\\\n": "",  # where GAP breaks a long line
    "**": "^",
    **dict.fromkeys("*.;\N{MIDDLE DOT}", " "),
}
POWER = r"(?:\^[+-]?)?[0-9]{0,9}'?"
AMOUNT = re.compile(r"(?:\^([+-]?)(?=[0-9])|\^?)([0-9]{0,9})('?)$")
SIGNS = re.compile(r"(.+?)([0-9]{0,9})(\+\+|--|\+|-)")
"""Of a megaminx's `R++` and a clock's `UR3-`."""
INDICES = r"(?<=\w)\[[0-9]+(?:,[0-9]+)+\]"
TOKEN = re.compile(rf"(?P<words>(?:[^()\[\],:]++|{INDICES})++)|[)\]](?P<power>{POWER})|.")
PORTION = re.compile(r"(?s).{1,32768}(?:\S{0,999}+(?!\S)|\S*?[A-Z][0-9']?(?=[A-Z])|\S*)")
"""Ends with a word or, where thousands of moves are run together, with one of those."""


class Turn(NamedTuple):
    move: str
    amount: int = 1


class Group(Protocol[Value]):
    """What a sequence is worked out in: lists of moves, or permutations."""

    def of(self, words: list[str]) -> tuple[Value, int]:
        """Their product, and how many moves they count for."""

    def times(self, first: Value, second: Value) -> Value:
        """It may use up `first`."""

    def power(self, base: Value, amount: int) -> Value: ...


@dataclass
class _Bracket(Generic[Value]):
    opening: str
    value: Value
    length: int = 0
    separator: str = ""
    before: tuple[Value, int] | None = None
    """What stands before the separator, and its length."""


def plain(text: str) -> str:
    """Without comments, and with one spelling each for a prime, a power and a product."""
    if "//" in text:
        text = re.sub(r"//[^\r\n]*", "", text)
    if ".." in text:
        text = without_ranges(text)
    for spelling, meaning in RESPELLINGS.items():
        text = text.replace(spelling, meaning)
    if "^" in text:
        text = re.sub(r"\^(?=[\s({])\s*+(?:[({]\s*+([+-]?[0-9]++)\s*+[)}])?", r"^\1", text)
        text = text.replace(" ^", "^")
    return text


def check_length(moves: int) -> None:
    if moves > MOST_TURNS:
        raise BadInput(
            f"this is past the limit of {MOST_TURNS:,} moves in a path", "REASON_PAST_LIMIT"
        )


def count_words(text: str) -> int:
    """Of a plain text, quickly and in little memory. Powers and brackets only add to them."""
    for mark in "(:" if re.search(INDICES, text[:999]) else "(:[,":
        text = text.replace(mark, " ")
    return sum(map(len, portions(text))) - text.count(" )") - text.count(" ]")


def portions(text: str) -> Iterator[list[str]]:
    """The words, some thousands at a time."""
    return (portion[0].split() for portion in PORTION.finditer(text))


def evaluate(text: str, group: Group[Value], names: Collection[str] = ()) -> Value:
    """The product of a sequence. A bare list of `names` is read whatever signs they hold."""
    if _have_signs(names) and set(words := [text] if text in names else names_of(text)) <= {*names}:
        check_length(len(words))
        return group.of(words)[0]
    stack, typed, spelled = [_Bracket("", group.of([])[0])], 0, 0

    def append(value: Value, length: int) -> None:
        check_length(stack[-1].length + length)
        stack[-1].value = group.times(stack[-1].value, value) if stack[-1].length else value
        stack[-1].length += length

    for token in TOKEN.finditer(text := plain(text)):
        mark, top = text[token.start()], stack[-1]
        if token["words"]:
            for value, length in map(group.of, filter(None, portions(token["words"]))):
                check_length(typed := typed + length)
                append(value, length)
        elif mark in "([":
            if len(stack) > MOST_DEPTH:
                raise BadInput(f"the brackets are nested past the limit of {MOST_DEPTH}")
            stack.append(_Bracket(mark, group.of([])[0]))
        elif mark in ",:" and top.opening == "[" and not top.before:
            stack[-1] = _Bracket("[", group.of([])[0], 0, mark, (top.value, top.length))
        elif top.opening + mark == "()" or (mark == "]" and top.before):
            amount, length = split_amount(token["power"]).amount, _length(top)
            if (spelled := spelled + length * max(1, abs(amount))) > MOST_TURNS:
                raise BadInput(
                    f"the brackets spell out more than the limit of {MOST_TURNS:,} moves"
                )
            append(group.power(_closed(stack.pop(), group), amount), length * abs(amount))
        elif mark != "," or top.opening:
            found = text[token.start() : token.start() + 20].splitlines()[0].strip()
            raise BadInput(f"cannot read {found!r}: brackets are (A B), [A, B] or [A: B]")
    if len(stack) > 1:
        raise BadInput(f"the text ends too soon: a {stack[-1].opening!r} is not closed")
    return stack[0].value


def _have_signs(names: Collection[str]) -> bool:
    joined = re.sub(INDICES, "", "".join(names))
    return plain(joined) != joined or bool(re.search(r"[\s()\[\],:]", joined))


def _length(bracket: _Bracket[Value]) -> int:
    before = bracket.before[1] if bracket.before else 0
    return 2 * before + bracket.length * (2 if bracket.separator == "," else 1)


def _closed(bracket: _Bracket[Value], group: Group[Value]) -> Value:
    if not bracket.before:
        return bracket.value
    first, second = bracket.before[0], bracket.value
    undone = group.power(first, -1)
    if bracket.separator == ",":
        undone = group.times(undone, group.power(second, -1))
    return group.times(group.times(first, second), undone)


class Spelling(Generic[Item]):
    """Spells a sequence out, given the moves that a word means and the opposite of a move."""

    def __init__(
        self, meaning: Callable[[str], list[Item]], opposite: Callable[[Item], Item]
    ) -> None:
        self._meaning, self._opposite = cache(meaning), cache(opposite)

    def of(self, words: list[str]) -> tuple[list[Item], int]:
        moves = list(chain.from_iterable(map(self._meaning, words)))
        return moves, len(moves)

    def times(self, first: list[Item], second: list[Item]) -> list[Item]:
        first += second
        return first

    def power(self, base: list[Item], amount: int) -> list[Item]:
        return (base if amount > 0 else list(map(self._opposite, reversed(base)))) * abs(amount)


def split_amount(word: str) -> Turn:
    """Reads `R2'` and `R^-2` as R, -2."""
    suffix = AMOUNT.search(word, max(0, len(word) - 12))
    assert suffix, "the pattern matches an empty end"
    sign = -1 if (suffix[1] == "-") != bool(suffix[3]) else 1
    return Turn(word[: suffix.start()], sign * int(suffix[2] or 1))


def with_amount(move: str, amount: int) -> str:
    caret = "^" * (move[-1:] in tuple("0123456789'"))
    return move + f"{caret}{abs(amount)}" * (abs(amount) != 1) + "'" * (amount < 0)


def turn_of(word: str, moves: Container[str]) -> Turn:
    """One of the moves, or a power of one."""
    for turn in _readings(word):
        if turn.move in moves:
            return turn
    raise BadInput(f"there is no move {word[:40]!r}")


def _readings(word: str) -> Iterator[Turn]:
    yield from (Turn(word), Turn(word.removesuffix("'"), -1), outer := split_amount(word))
    if "^" in word:
        inner = split_amount(outer.move)
        yield Turn(inner.move, inner.amount * outer.amount)
    if signed := SIGNS.fullmatch(outer.move[:200]):
        family, times, signs = signed.groups()
        amount = int(times or 1) * (1 if "+" in signs else -1) * outer.amount
        yield Turn(family + "+" * len(signs), amount)
        yield Turn(f"{family}_{'PLUS' * len(signs)}_", amount)  # as cubing.js names them


def turns_among(text: str, moves: Collection[str]) -> list[Turn]:
    spelling = Spelling(lambda word: [turn_of(word, moves)], lambda it: Turn(it.move, -it.amount))
    return evaluate(text, spelling, moves)


def play(
    turns: Iterable[Turn], moves: Mapping[str, Sequence[int]], state: Sequence[Item]
) -> tuple[Item, ...]:
    permutation = cache(lambda turn: power(moves[turn.move], turn.amount))
    for turn in turns:
        state = apply(permutation(turn), state)
    return tuple(state)
