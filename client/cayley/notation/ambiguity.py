"""Tells a list of labels from a permutation in cycles, and refuses text that could be either."""

import re
from collections.abc import Sized

from cayley.errors import BadInput
from cayley.notation import cycles, families, labels, names
from cayley.notation.cycles import Cycles
from cayley.notation.syntax import Bracket, Node, shown
from cayley.puzzles import Definition

PYTHON_TUPLE = re.compile(r"\s*\([0-9]+(?:, [0-9]+)+\)\s*")


def labels_or_cycles(puzzle: str | Definition, items: list[Node]) -> list[str] | Cycles:
    if found := cycles.called(items):
        return found
    match items:
        case [Bracket("(") as only] if cycles.is_cycle(only) and only.items:
            return _tuple_or_cycle(puzzle, only)
        case [Bracket("("), *_] if found := cycles.product(items):
            return _counted(puzzle, found, items)
        case [Bracket("("), ",", *_]:
            return _rows_or_cycles(puzzle, Bracket("[", items, 1))
        case [Bracket(_, [Bracket(), *_]) as outer]:
            return _rows_or_cycles(puzzle, outer)
    return labels.read(items)


def python_tuple(puzzle: str | Definition, text: str) -> list[str]:
    words = text.strip()[1:-1].split(", ") if PYTHON_TUPLE.fullmatch(text) else []
    return words if words and _is_whole_state(puzzle, words) else []


def _is_whole_state(puzzle: str | Definition, words: list[str]) -> bool:
    """Whether there are as many words as a list of labels would have."""
    signed = isinstance(puzzle, str) and names.member(puzzle).family == "burnt_pancake"
    return cells_of(puzzle) in (0, len(words), len(words) * (1 + signed))


def _tuple_or_cycle(puzzle: str | Definition, only: Bracket) -> list[str] | Cycles:
    words, cells = labels.read([only]), cells_of(puzzle)
    # Cycles from 0 are printed without commas, and typed with their 0 first.
    pythonic = "," in only.items and "0" in words[1:] and first_point_of(puzzle) != 0
    if pythonic or len(set(words)) < len(words):
        return words
    if not _is_whole_state(puzzle, words) or len(words) == 1:
        return _counted(puzzle, cycles.product([only]) or Cycles([]), [only])
    if cells and any(len(word) > 9 or int(word) > cells for word in words):
        return words
    listing = ",".join(words) if len(words) <= 12 else f"{words[0]},{words[1]},..."
    raise BadInput(
        f"({listing}) may be a list or a cycle: write the list as [{listing}], "
        f"or the cycle as ({listing})()"
    )


def _rows_or_cycles(puzzle: str | Definition, outer: Bracket) -> list[str] | Cycles:
    """Sage prints a permutation as a list of tuples, and sympy's `cyclic_form` as one of lists."""
    inner = [it for it in outer.items if it != ","]
    if not all(map(cycles.is_cycle, inner)) or not (found := cycles.listed([outer])):
        return labels.read([outer])
    points, cells = found.points, cells_of(puzzle)
    brackets = [it for it in inner if isinstance(it, Bracket)]
    if not found.is_disjoint or found.largest > (cells or found.largest):
        return labels.read([outer])
    if all(it.opener == "(" for it in brackets):
        if cells and (sum(map(len, points)) != cells or len(set(map(len, points))) > 1):
            return found
    elif not (
        any("," in it.items for it in brackets)
        and points == sorted(points)
        and all(cycle[0] == min(cycle) for cycle in points)
    ):
        return labels.read([outer])
    flat = Bracket("[", [item for it in brackets for item in (",", *it.items)][1:], 1)
    product = [it._replace(opener="(") for it in brackets] + [Bracket("(", [], 1)][
        len(points) - 1 :
    ]
    raise BadInput(
        f"{shown([outer])} may be rows of labels or cycles: write the labels as {shown([flat])}, "
        f"or the cycles as {shown(product)}"
    )


def _counted(puzzle: str | Definition, found: Cycles, items: list[Node]) -> Cycles:
    """Cycles without commas count from 1 in books. In sympy they count from 0, and may open with
    the last point alone.
    """
    spaced = cycles.is_spaced(items)
    if found.first is not None or not spaced or not 0 < found.largest < cells_of(puzzle):
        return found
    if found.points[0] == [found.largest]:
        return found._replace(first=0)
    if first_point_of(puzzle) is None:
        listed = "".join(f"({','.join(map(str, cycle[:12]))})" for cycle in found.points[:3])
        raise BadInput(
            f"{shown(items)} may count from 1, or from 0 as sympy does: write {listed} to count "
            f"from 1, or Permutation{listed} to count from 0"
        )
    return found


def first_point_of(puzzle: str | Definition) -> int | None:
    """What the puzzle's own cycles count from, if it was written in cycles."""
    return getattr(puzzle, "first_point", None)


def cells_of(puzzle: str | Definition) -> int:
    if isinstance(puzzle, str):
        return families.directory().outline(puzzle).cells if puzzle else 0
    move = next(iter(puzzle.generators.values()), ())
    return len(move if isinstance(move, Sized) else list(move))
