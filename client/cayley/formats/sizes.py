"""A family such as `pancake` or `topspin_n/4:qtm`, whose member each row's state picks."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cayley.errors import BadInput
from cayley.notation import names
from cayley.notation.families import directory
from cayley.puzzles import labels_of, whole_number

FAMILY = re.compile(r"([a-z][a-z0-9_ -]*?)(?:[_ -]n(?:/n)*((?:/[0-9]+)*))?", re.IGNORECASE)


class Family(NamedTuple):
    name: str
    suffix: str
    """What follows n in a member's name: other sizes, a metric and moves."""

    def member(self, size: int | str) -> str:
        return f"{self.name}_{size}{self.suffix}"

    def cells(self, labels: Sequence[str], signed: bool) -> int:
        """Of a state. Burnt pancakes are `signed` lists of n, and a cube may be in words."""
        if signed and not _has_both_signs(labels):
            return 2 * len(labels)
        in_words = len(labels) == 1 or (len(labels) == 6 and len(labels[0]) > 3)
        return sum(map(len, labels)) if self.name == "cube" and in_words else len(labels)


def family_of(puzzle: str) -> Family | None:
    name = names.choice(puzzle).puzzle
    if len(name) > names.LONGEST or not (parts := FAMILY.fullmatch(name.strip())):
        return None
    family = Family(re.sub("[ -]", "_", parts[1].lower()), (parts[2] or "") + puzzle[len(name) :])
    return (
        family
        if any(it.name == family.name and it.sizes for it in directory().families())
        else None
    )


def first_size(member: str) -> int:
    """Of a name as the daemon spells it."""
    return int(names.choice(member).puzzle.rpartition("_")[2].partition("/")[0])


def are_signed(states: Iterable[str], sizes: Iterable[str]) -> bool:
    """Whether a set's burnt pancakes are signed lists of n, rather than their 2n sides.

    `sizes` is its column n, with an empty text for each row that has none.
    """
    doubtful, both_sides = "", False
    for state, size in zip(states, sizes, strict=True):
        try:
            labels = labels_of(state)
        except BadInput:
            continue  # the caller names its line
        numbers = [it for it in map(whole_number, labels) if it is not None]
        if len(numbers) < len(labels) or _has_both_signs(labels):
            continue
        half, from_one = len(labels) // 2, list(range(1, len(labels) + 1))
        if len(labels) % 2 or min(numbers, default=0) < 0:
            return True
        if sorted(numbers) != from_one or whole_number(size) == half:
            both_sides = True
        elif whole_number(size) == len(labels) or any(
            abs(top - bottom) != half for top, bottom in zip(numbers, numbers[half:], strict=False)
        ):
            return True
        elif numbers != from_one:
            doubtful = state
    if doubtful and not both_sides:
        raise BadInput(
            f"{doubtful[:40]!r} may be burnt pancakes, or both sides of half as many: "
            "add a column n that says how many pancakes each row has"
        )
    return False


def _has_both_signs(labels: Sequence[str]) -> bool:
    """Whether the second half lists the first with the other signs."""
    half = len(labels) // 2
    return len(labels) == 2 * half and all(
        top != bottom and top.lstrip("+-") == bottom.lstrip("+-")
        for top, bottom in zip(labels, labels[half:], strict=False)
    )
