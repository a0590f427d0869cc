"""The natural order of labels, in which numbers go by their value."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import groupby
from typing import TypeAlias

import numpy as np

from cayleyd.arrays import State

Number: TypeAlias = int | Decimal | Fraction

DIGITS = re.compile("([0-9]+)")
DECIMAL = re.compile(r"[+-]?((\d++\.?\d*+|\.\d++)(e[+-]?\d{1,9})?|inf(inity)?)", re.A | re.I)
FRACTION = re.compile(r"[+-]?\d{1,99}/[1-9]\d{0,99}", re.ASCII)
SIGNS = "+-\N{MINUS SIGN}"
MINUS = tuple(SIGNS[1:])
KEPT_RANKINGS, KEPT_LETTERS = 256, 1024
"""The rows of a batch mostly share their labels. Only short sets are kept: 20 MB at the most."""


def number(label: str) -> Number | None:
    """The exact value of a label such as `-2`, `.5`, `1e-3` or `2/3`."""
    if len(label) < 19 and label.isascii() and label.isdigit():
        return int(label)
    text = label.replace("\N{MINUS SIGN}", "-")
    if DECIMAL.fullmatch(text):
        return Decimal(text)
    return Fraction(text) if FRACTION.fullmatch(text) else None


def _natural_key(label: str) -> tuple[Number, ...] | tuple[int, list[tuple[int, str]], str]:
    if (value := number(label)) is not None:
        return 0, value
    parts = [(0, part) for part in DIGITS.split(label)]
    numbers = (digits.lstrip("0") for _, digits in parts[1::2])
    parts[1::2] = [(len(digits), digits) for digits in numbers]
    return 1, parts, label


def natural_order(labels: Iterable[str]) -> list[str]:
    """Numbers by value, and then the rest with each run of digits read as a number."""
    return sorted(sorted(labels), key=_natural_key)


@dataclass(frozen=True, eq=False)
class Ranking:
    table: list[str]
    """A label for each rank."""
    rank: dict[str, int]

    def of(self, labels: Sequence[str]) -> State:
        return np.fromiter(map(self.rank.__getitem__, labels), np.uint16, len(labels))

    @cached_property
    def ascending(self) -> State:
        """Each rank once. Problems share it as their goal."""
        return np.arange(len(self.table), dtype=np.uint16)


def ranking(labels: Iterable[str], by_value: bool = False) -> Ranking:
    """`by_value` gives one rank to the spellings of one number, such as `1` and `1.0`."""
    different = frozenset(labels)
    return (_ranking if _is_short(different) else _ranking.__wrapped__)(different, by_value)


def signed_ranking(labels: Iterable[str]) -> Ranking:
    """Labels with no minus sign in the order of their sizes, and then those with one."""
    different = frozenset(labels)
    return (_signed_ranking if _is_short(different) else _signed_ranking.__wrapped__)(different)


def _is_short(labels: frozenset[str]) -> bool:
    return len(labels) + len("".join(labels)) <= KEPT_LETTERS


@lru_cache(KEPT_RANKINGS)
def _signed_ranking(labels: frozenset[str]) -> Ranking:
    sizes = ranking((label.lstrip(SIGNS) for label in labels), by_value=True)
    rank = {
        label: sizes.rank[label.lstrip(SIGNS)] + len(sizes.table) * (label[:1] in MINUS)
        for label in labels
    }
    return Ranking([*sizes.table, *(f"-{size}" for size in sizes.table)], rank)


@lru_cache(KEPT_RANKINGS)
def _ranking(labels: frozenset[str], by_value: bool) -> Ranking:
    keys = {label: _natural_key(label) for label in sorted(labels)}
    ordered = sorted(keys, key=keys.__getitem__)
    alike = [list(run) for _, run in groupby(ordered, keys.__getitem__ if by_value else None)]
    rank = {label: index for index, run in enumerate(alike) for label in run}
    return Ranking([run[0] for run in alike], rank)
