"""Reads states in any notation that suits their puzzle. docs/formats.md has the grammar."""

import re
from collections.abc import Iterable, Iterator, Sequence, Sized
from typing import Any

from cayley.errors import BadInput
from cayley.formats import kpuzzle, twsearch
from cayley.formats.pieces import PiecePuzzle
from cayley.notation import cube, cycles, families, labels, names, syntax
from cayley.notation.cycles import Cycles
from cayley.notation.permutations import apply, check_size
from cayley.notation.reading import is_facelets, layers_of
from cayley.notation.syntax import Bracket, Node, shown
from cayley.puzzles import Definition, Labels, labels_of, plain_labels

PYTHON_TUPLE = re.compile(r"\s*\([0-9]+(?:, [0-9]+)+\)\s*")
SAFE_LABEL = re.compile(r"(?:[\w:/*+@&%!?-]|\.(?!\.))*+(?<![:])")
R_LINE = re.compile(r"\s*\[(?!1\])[0-9]+\] +\S")


def read_problem(
    puzzle: str | Definition,
    state: Labels,
    goals: Iterable[Labels | None] = (),
    stored: bool = False,
) -> tuple[list[str], list[list[str]]]:
    """A state and its goals, of which each may say how to read the other.

    `stored` is for the rows of a file, where a tuple spaced as only Python does it is a list.
    """
    ends = [_read(puzzle, goal, stored) for goal in goals if goal is not None]
    if isinstance(puzzle, PiecePuzzle) and twsearch.holds_scrambles(state):
        state, own = twsearch.read_problem(str(state), puzzle)
        ends = ends or [own] * bool(own)
    goal = ends[0] if ends and isinstance(ends[0], list) else None
    start = _read(puzzle, state, stored, goal)
    if isinstance(start, Cycles):
        solved = goal or _solved(puzzle)
        start = _permuted(puzzle, start, solved, "the state")
    elif ends:
        solved = start
    return start, [
        it if isinstance(it, list) else _permuted(puzzle, it, _solved(puzzle, solved), "the goal")
        for it in ends
    ]


def read_state(puzzle: str | Definition, state: Labels) -> list[str]:
    return read_problem(puzzle, state)[0]


def read_states(puzzle: str | Definition, states: str | Iterable[Labels]) -> list[list[str]]:
    """Those of a text, one a line or a bracket, or of an iterable. An array's rows are states."""
    if not isinstance(states, str):
        if not isinstance(states := labels.unwrapped(states), Iterable):
            raise BadInput(f"give a list of states, not {type(states).__name__}")
        return [read_state(puzzle, state) for state in states]
    found = []
    for line, text in _records(states):
        try:
            found += _rows(puzzle, text) or [read_problem(puzzle, text, stored=True)[0]]
        except BadInput as error:
            raise BadInput(f"line {line}: {str(error).removeprefix('line 1: ')}") from None
    if not found:
        raise BadInput("there is no state")
    return found


def write_state(state: Sequence[str]) -> str:
    """Text that reads back as just these labels."""
    if plain_labels(text := " ".join(state)) == state:
        return text
    bare = [it and SAFE_LABEL.fullmatch(it) and it.isprintable() for it in state]
    text = " ".join(it if ok else labels.quoted(it) for it, ok in zip(state, bare, strict=True))
    try:
        if labels_of(text) == list(state):
            return text
    except BadInput:
        pass  # the words together look like more than labels
    return f"[{' '.join(map(labels.quoted, state))}]"


def read_alone(text: str) -> list[str]:
    """A state whose puzzle is not known, or takes its size from the state."""
    found = _python_tuple("", text) or _interpreted("", labels.parse(text))
    if isinstance(found, Cycles):
        raise BadInput(
            f"{text.strip()[:40]!r} is in cycles, which need a puzzle of known size: name one, "
            "or list the labels in square brackets"
        )
    return found


def _read(
    puzzle: str | Definition, state: Any, stored: bool, goal: Sequence[str] | None = None
) -> list[str] | Cycles:
    if not isinstance(state, str):
        images = cycles.array_form(state)
        return labels_of(state) if images is None else cycles.of_entries(images)
    if not state[:1].isdigit():
        if is_facelets(puzzle, state):
            return cube.from_facelets(state, layers_of(puzzle))
        if isinstance(puzzle, PiecePuzzle) and kpuzzle.holds_pattern(state):
            return kpuzzle.read_state(state, puzzle)
        if isinstance(puzzle, PiecePuzzle) and twsearch.holds_scrambles(state):
            return twsearch.read_problem(state, puzzle)[0]
    if (plain := plain_labels(state)) is not None:
        return plain
    if stored and (words := _python_tuple(puzzle, state)):
        return words
    # Words that the goal has are labels, whatever marks they hold.
    words = state.replace(",", " ").replace(";", " ").split()
    if words and set(words) <= set(goal or _own_goal(puzzle) or ()):
        return words
    return _interpreted(puzzle, labels.parse(state))


def _python_tuple(puzzle: str | Definition, text: str) -> list[str]:
    words = text.strip()[1:-1].split(", ") if PYTHON_TUPLE.fullmatch(text) else []
    return words if words and _is_whole_state(puzzle, words) else []


def _is_whole_state(puzzle: str | Definition, words: list[str]) -> bool:
    """Whether there are as many words as a list of labels would have."""
    signed = isinstance(puzzle, str) and names.member(puzzle).family == "burnt_pancake"
    return _cells(puzzle) in (0, len(words), len(words) * (1 + signed))


def _interpreted(puzzle: str | Definition, items: list[Node]) -> list[str] | Cycles:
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


def _tuple_or_cycle(puzzle: str | Definition, only: Bracket) -> list[str] | Cycles:
    words, cells = labels.read([only]), _cells(puzzle)
    # Cycles from 0 are printed without commas, and typed with their 0 first.
    pythonic = "," in only.items and "0" in words[1:] and _first_point(puzzle) != 0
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
    points, cells = found.points, _cells(puzzle)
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
    if found.first is not None or not spaced or not 0 < found.largest < _cells(puzzle):
        return found
    if found.points[0] == [found.largest]:
        return found._replace(first=0)
    if _first_point(puzzle) is None:
        listed = "".join(f"({','.join(map(str, cycle[:12]))})" for cycle in found.points[:3])
        raise BadInput(
            f"{shown(items)} may count from 1, or from 0 as sympy does: write {listed} to count "
            f"from 1, or Permutation{listed} to count from 0"
        )
    return found


def _permuted(
    puzzle: str | Definition, permutation: Cycles, state: Sequence[str], subject: str
) -> list[str]:
    first, cells = _first_point(puzzle), _cells(puzzle)
    if len(state) != cells:
        raise BadInput(f"the goal has {len(state):,} labels, but the puzzle has {cells:,} cells")
    return list(apply(permutation.entries(cells, 1 if first is None else first, subject), state))


def _solved(puzzle: str | Definition, state: Sequence[str] = ()) -> list[str]:
    """The labels that `scramble` starts from, or a state's own numbers in order."""
    if not (cells := _cells(puzzle)):
        name = puzzle if isinstance(puzzle, str) else puzzle.name
        raise BadInput(f"a state in cycles needs a puzzle of known size, and {name[:80]!r} is none")
    check_size(cells)
    if own := _own_goal(puzzle):
        return own
    if len(state) == cells and all(map(labels.NUMBER.fullmatch, state)):
        return sorted(state, key=float)
    colours = families.colours(puzzle) if isinstance(puzzle, str) else None
    return colours or list(map(str, range(cells)))


def _own_goal(puzzle: str | Definition) -> list[str] | None:
    return None if isinstance(puzzle, str) or puzzle.goal is None else labels_of(puzzle.goal)


def _first_point(puzzle: str | Definition) -> int | None:
    """What the puzzle's own cycles count from, if it was written in cycles."""
    return getattr(puzzle, "first_point", None)


def _cells(puzzle: str | Definition) -> int:
    if isinstance(puzzle, str):
        return families.cells(puzzle)
    move = next(iter(puzzle.generators.values()), ())
    return len(move if isinstance(move, Sized) else list(move))


def _records(text: str) -> Iterator[tuple[int, str]]:
    """Lines, each with those that an open bracket, a backslash or R's index joins to it."""
    first, lines, depth = 0, list[str](), 0
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip(",; \t\"'"):
            continue
        if lines and depth <= 0 and lines[-1][-1] != "\\" and not R_LINE.match(line):
            yield first, "\n".join(lines)
            lines, depth = [], 0
        first = first if lines else number
        lines.append(line)
        if not labels.is_bare(line):
            tokens = labels.TOKEN.findall(line)
            depth += sum(tokens.count(a) - tokens.count(b) for a, b in syntax.CLOSERS.items())
    if lines:
        yield first, "\n".join(lines)


def _rows(puzzle: str | Definition, text: str) -> list[list[str]]:
    """Those of an array of whole states, and none for any other text."""
    if re.search(r"\[\s*[\[(]|\{\s*\{|\[(?:array|tensor)", text):
        rows = labels.rows(labels.parse(text))
        if len(rows) > 1 and all(len(row) == _cells(puzzle) for row in rows):
            return rows
    return []
