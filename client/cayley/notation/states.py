"""Reads states in any notation that suits their puzzle. docs/formats.md has the grammar."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from cayley.errors import BadInput
from cayley.formats import kpuzzle, twsearch
from cayley.formats.pieces import PiecePuzzle
from cayley.notation import cube, cycles, families, labels, syntax
from cayley.notation.ambiguity import cells_of, first_point_of, labels_or_cycles, python_tuple
from cayley.notation.cycles import Cycles
from cayley.notation.permutations import apply, check_size
from cayley.notation.reading import is_facelets, layers_of
from cayley.puzzles import Definition, Labels, labels_of, plain_labels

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
    found = python_tuple("", text) or labels_or_cycles("", labels.parse(text))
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
    if stored and (words := python_tuple(puzzle, state)):
        return words
    # Words that the goal has are labels, whatever marks they hold.
    words = state.replace(",", " ").replace(";", " ").split()
    if words and set(words) <= set(goal or _own_goal(puzzle) or ()):
        return words
    return labels_or_cycles(puzzle, labels.parse(state))


def _permuted(
    puzzle: str | Definition, permutation: Cycles, state: Sequence[str], subject: str
) -> list[str]:
    first, cells = first_point_of(puzzle), cells_of(puzzle)
    if len(state) != cells:
        raise BadInput(f"the goal has {len(state):,} labels, but the puzzle has {cells:,} cells")
    return list(apply(permutation.entries(cells, 1 if first is None else first, subject), state))


def _solved(puzzle: str | Definition, state: Sequence[str] = ()) -> list[str]:
    """The labels that `scramble` starts from, or a state's own numbers in order."""
    if not (cells := cells_of(puzzle)):
        name = puzzle if isinstance(puzzle, str) else puzzle.name
        raise BadInput(f"a state in cycles needs a puzzle of known size, and {name[:80]!r} is none")
    check_size(cells)
    if own := _own_goal(puzzle):
        return own
    if len(state) == cells and all(map(labels.NUMBER.fullmatch, state)):
        return sorted(state, key=float)
    colours = families.directory().outline(puzzle).goal if isinstance(puzzle, str) else None
    return colours or list(map(str, range(cells)))


def _own_goal(puzzle: str | Definition) -> list[str] | None:
    return None if isinstance(puzzle, str) or puzzle.goal is None else labels_of(puzzle.goal)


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
        if len(rows) > 1 and all(len(row) == cells_of(puzzle) for row in rows):
            return rows
    return []
