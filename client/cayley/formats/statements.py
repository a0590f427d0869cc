"""Parts a text of generators, typed or in GAP's language, into statements."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from cayley.errors import BadInput
from cayley.notation import cycles, syntax
from cayley.notation.syntax import QUOTES, STRING, Bracket, Node, Quoted, shown

MARKS = r"""\s,;:=()\[\]{}<>#\""""
NAME = rf"[^{MARKS}{QUOTES}][^{MARKS}]*+"
TOKEN = re.compile(
    rf"\#[^\n]*|\(\*[^\n]{{0,200}}?\*\)|([0-9]++(?![^,)\]])|{NAME}(?:\[[\w,-]*+\](?=[ \t]*[:=]))?"
    rf"|{STRING}|:=|\n[ \t]*|\S)"
)
"""Comments match outside the group. A name that is being defined may end as `R[0,3]` does."""
WRITABLE_NAME = rf"(?!sage$|import$|from$|Out\[|In\[)(?=[!-\[\]-~]*$|\w*$){NAME}(?:\[[\w,-]*\])?"
IS = ":=", "=", ":"
BLOCKS = {"function": 1, "do": 1, "if": 1, "repeat": 1, "end": -1, "od": -1, "fi": -1, "until": -1}
MUTATORS = "Add", "Append", "Remove", "Unbind", "append", "extend", "insert", "pop", "remove"


class Statement(NamedTuple):
    line: int
    name: str
    """Empty if it has none."""
    value: Sequence[Node]


def tree_of(text: str) -> list[Node]:
    # Lazily, so that the first quote that is never closed ends the search for the others.
    return syntax.nest(token[1] for token in TOKEN.finditer(text) if token[1])


def is_break(item: Node) -> bool:
    return isinstance(item, str) and item[0] == "\n"


def statement_of(items: Sequence[Node], line: int) -> Statement:
    line = next((it.line for it in items if isinstance(it, Bracket)), line)
    match items:
        case [str(name) | Quoted(name), str(mark), *value] if mark in IS:
            return Statement(line, name, value)
        case [str(name), "<", "-", *value]:
            return Statement(line, name, value)
    return Statement(line, "", items)


def typed_statements(items: Sequence[Node]) -> Iterator[Statement]:
    """A line of cycles that is indented further than a named generator continues it."""
    run: list[Node] = []
    line = margin = indent = 0
    for item, following in pairwise(["\n", *items, ""]):
        if is_break(item):
            line, indent = line + 1, len(item)
            if run and indent > margin and cycles.is_cycle(following, "("):
                if statement_of(run, line).name:
                    continue
                if (both := cycles.product([*run, following])) and both.is_disjoint:
                    raise BadInput(
                        f"line {line} may go on with a generator or begin one: put square "
                        "brackets around the whole list, and commas between its generators"
                    )
        elif item not in (",", ";", "<", ">") or (item, following) == ("<", "-"):
            if following in IS and run and isinstance(run[-1], Bracket):
                yield statement_of(run, line)  # only a space came before the next name
                run = []
            margin = margin if run else indent
            run.append(item)
            continue
        if run:
            yield statement_of(run, line - is_break(item))
            run = []
    if run:
        yield statement_of(run, line)


def gap_statements(items: Sequence[Node]) -> Iterator[Statement]:
    """A loop, a condition or a function is one statement."""
    run: list[Node] = []
    line, depth = 1, 0
    for item in [*items, ";"]:
        if is_break(item):
            line += 1
            continue
        depth = max(0, depth + BLOCKS.get(item, 0)) if isinstance(item, str) else depth
        if item == ":=" and not depth and len(run) > 1 and isinstance(run[-1], str):
            # The last statement lacked its semicolon.
            yield statement_of([it for it in run[:-1] if it != ","], line)
            run = run[-1:]
        if item != ";" or depth:
            run.append(item)
        elif run:
            yield statement_of(run, line)
            run = []
    if run:
        raise BadInput("the text ends inside a function, a loop or a condition")


def altered_by(statement: Statement) -> Iterator[str]:
    """The variables that a statement may alter by more than a plain assignment."""
    items = statement.value
    if "[" in statement.name:
        yield statement.name.partition("[")[0]
    for item, following in pairwise(items):
        if isinstance(item, str) and following == ":=" and items[0] != "function":
            yield item.partition("[")[0]
        elif isinstance(item, str) and isinstance(following, Bracket):
            owner, _, function = item.rpartition(".")
            if function in MUTATORS:
                yield owner or shown(following.items[:1])
