"""The reader of permutations, for generators and for states. docs/formats.md has the grammar.

In a cycle each point is followed by its entry, so `(1,2,3)` is the permutation `[1, 2, 0]`.
"""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from cayley.errors import BadInput
from cayley.notation import labels, permutations, syntax
from cayley.notation.permutations import MOST_CELLS, Permutation, is_permutation
from cayley.notation.syntax import Bracket, Node, Quoted, shown

POINT = re.compile("[0-9]+")
FIRST_POINTS = {
    "Permutation": 0,
    "Cycle": 0,
    "PermList": 1,
    "Cycles": 1,
    "PermutationCycles": 1,
    "PermutationGroupElement": 1,
}
"""The functions that make a permutation in sympy, GAP, Mathematica and Sage."""


class Cycles(NamedTuple):
    """A permutation as it was written. A cycle of one point says only that the point exists."""

    points: list[list[int]]
    first: int | None = None
    """What points count from. None where neither the notation nor a 0 among them tells."""

    @property
    def largest(self) -> int:
        return max(map(max, self.points), default=-1)

    @property
    def is_disjoint(self) -> bool:
        return len(set().union(*self.points)) == sum(map(len, self.points))

    def entries(self, cells: int, first: int, subject: str) -> Permutation:
        """`first` applies unless the permutation has its own."""
        first = first if self.first is None else self.first
        entries, seen = list(range(cells)), set()
        for cycle in self.points:
            for point, following in zip(cycle, cycle[1:] + cycle[:1], strict=True):
                if point in seen:
                    raise BadInput(f"point {point} of {subject} is in it twice")
                if point < first:
                    raise BadInput(f"point {point} of {subject} is below {first}")
                if point >= first + cells:
                    raise BadInput(
                        f"point {point} of {subject} is past the puzzle's {cells:,} cells, "
                        f"which count from {first}"
                    )
                seen.add(point)
                entries[point - first] = following - first
        return tuple(entries)


def read(items: Sequence[Node]) -> Cycles | None:
    """None if the text has the form of no permutation."""
    return called(items) or product(items) or listed(items) or _quoted(items)


def product(items: Sequence[Node]) -> Cycles | None:
    """Reads `(1,2,3)(4 5)`."""
    if not items or not all(is_cycle(it, "(") for it in items):
        return None
    found = _of_brackets(items)
    words = [word for it in items if isinstance(it, Bracket) for word in it.items]
    if len(words) == len(items) == len(found.points) and (run := _run_together(words)):
        raise BadInput(
            f"({run}) may be one point or a cycle of digits: part a cycle's points by commas, as "
            f"in ({','.join(run)}), and write a fixed point alone as ()({run})"
        )
    return found


def _run_together(words: Sequence[Node]) -> str:
    return next((it for it in map(str, words) if 1 < len(it) == len(set(it))), "")


def listed(items: Sequence[Node]) -> Cycles | None:
    """Reads a list of cycles, `[(1,2,3),(4,5)]`, or of images, `[2,3,1]`."""
    match items:
        case [Bracket() as outer] if all(it == "," or is_cycle(it) for it in outer.items):
            return _of_brackets(outer.items)
        case [Bracket("[" | "{")] | [str(), Bracket("(")] if _is_list(items):
            return _images(items)
    return None


def _is_list(items: Sequence[Node]) -> bool:
    head = items[0]
    if isinstance(head, str):
        return labels.LIST_CALL.fullmatch(head) is not None
    return isinstance(head, Bracket) and not any(isinstance(it, Quoted) for it in head.items)


def _images(items: Sequence[Node]) -> Cycles | None:
    try:
        [words] = labels.rows(items)
    except ValueError:
        return None
    if not words or not all(map(POINT.fullmatch, words)):
        return None
    images = list(map(_point, words))
    first = min(1, *images)
    if not is_permutation(entries := [it - first for it in images], len(images)):
        raise BadInput(
            f"{shown(items)!r} is no permutation: it must hold each of 0 to n - 1, or of 1 to n, "
            "once. A cycle goes in round brackets"
        )
    return of_entries(entries, first)


def of_entries(entries: Sequence[int], first: int = 0) -> Cycles:
    points = [[cell + first for cell in cycle] for cycle in permutations.cycles(entries)]
    if entries and entries[-1] == len(entries) - 1:
        points.append([entries[-1] + first])
    return Cycles(points, first)


def called(items: Sequence[Node]) -> Cycles | None:
    """Reads a call such as `Permutation(3)(0, 1)`, `PermList([2,1])` or `Cycles[{{1,2}}]`."""
    match items:
        case [str(name), Bracket() as call, *more] if name.rpartition(".")[2] in FIRST_POINTS:
            function = name.rpartition(".")[2]
        case _:
            return None
    given, keywords = syntax.arguments(call)
    given = given[:-1] if keywords and given[-1:] == [","] else given
    size = shown(keywords.pop("size", ["0"]))
    first: int | None = FIRST_POINTS[function]
    found: Cycles | None
    if is_cycle(own := call._replace(items=given)):
        found = _of_brackets([own, *more]) if all(is_cycle(it, "(") for it in more) else None
    elif found := None if more else read(given):
        # Sage has a Permutation too, which counts from 1. Only sympy's takes lists of lists.
        if not first and size == "0" and not shown(given).startswith("[["):
            first = found.first
        elif found.first == 1 and not first:
            first = 1
    if found is None or keywords or not POINT.fullmatch(size):
        raise BadInput(f"cannot read {shown(items)!r} as a permutation")
    last = _point(size) - 1
    return Cycles(found.points + [[last]] * (last > found.largest), first)


def _quoted(items: Sequence[Node]) -> Cycles | None:
    """Sage takes cycles as a string."""
    match items:
        case [Quoted(text)]:
            return product(labels.parse(text))
    return None


def is_cycle(item: Node, openers: str = "([{") -> bool:
    return (
        isinstance(item, Bracket)
        and item.opener in openers
        and all(isinstance(it, str) and (it == "," or POINT.fullmatch(it)) for it in item.items)
    )


def is_spaced(items: Sequence[Node]) -> bool:
    """Whether they are cycles without commas, which of the programs only sympy prints."""
    return all(
        isinstance(it, Bracket) and is_cycle(it, "(") and "," not in it.items for it in items
    )


def array_form(value: Any) -> list[int] | None:
    """The images of sympy's `Permutation` or `Cycle`. None for any other object."""
    if isinstance(value, dict) and hasattr(value, "list"):
        return list(value.list())
    return list(value.array_form) if hasattr(value, "array_form") else None


def _of_brackets(items: Sequence[Node]) -> Cycles:
    points = [cycle for it in items if isinstance(it, Bracket) and (cycle := _cycle(it))]
    return Cycles(points, 0 if any(0 in cycle for cycle in points) else None)


def _cycle(bracket: Bracket) -> list[int]:
    words = list(map(str, bracket.items))
    if re.search("^,|,,|,.*,$", "".join(words)):  # Python ends a tuple of one with a comma
        raise BadInput(f"a cycle lacks a point beside a comma: {shown([bracket])!r}")
    return [_point(word) for word in words if word != ","]


def _point(word: str) -> int:
    if len(word) > 9:
        raise BadInput(f"point {word[:40]} is past the limit of {MOST_CELLS:,} cells")
    return int(word)


def written(move: Sequence[int]) -> str:
    cycles = (",".join(str(cell + 1) for cell in cycle) for cycle in permutations.cycles(move))
    return f"({')('.join(cycles)})"
