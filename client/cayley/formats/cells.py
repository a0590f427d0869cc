"""Keeps users' text as text in the cells of a CSV file, for a spreadsheet and for a terminal."""

import re

from cayley.formats.text import without_controls

SUSPECT = frozenset("'=+-@ \t\r\n")
"""The first characters of any cell that may need an apostrophe."""
NUMBER = re.compile(r"[+-][0-9]+(\.[0-9]+)?")
OPERATOR = re.compile(r"[^\w\s.,;'\[\]+-]|[\w'\]+-][+-](?<![0-9][eE][+-])")
"""What a list of signed names or numbers, such as `-f0.r1` or `-2,1e-3`, does not have."""


def to_cell(text: str, lists: bool = True) -> str:
    """With an apostrophe before a formula, and its control characters spelled out.

    Kaggle needs paths and states as they are, so `lists` may begin with a sign. No such list can
    call a function or another program.
    """
    if text[:1] in SUSPECT and _is_formula(text, lists):
        text = f"'{text}"
    return without_controls(text)


def from_cell(cell: str, lists: bool = True) -> str:
    """Takes off the apostrophe of `to_cell`."""
    return cell[1:] if cell[:1] == "'" and _is_formula(cell, lists) else cell


def _is_formula(text: str, lists: bool) -> bool:
    """Looks past apostrophes, so that a text which has its own gets one more, and is read back."""
    text = text.lstrip("' \t\r\n")
    if text[:1] in ("+", "-"):
        return bool(OPERATOR.search(text)) if lists else not NUMBER.fullmatch(text)
    return text[:1] in ("=", "@")
