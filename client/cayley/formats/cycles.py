"""Generators in cycle notation: typed, or in a GAP file as CayleyPy reads one.

In a cycle each point is followed by its entry, so `(1,2,3)` is the permutation `[1, 2, 0]`.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from cayley.errors import BadInput
from cayley.notation import permutations
from cayley.notation.grammar import parse
from cayley.notation.metrics import Metered
from cayley.notation.permutations import Permutation, check_size

TYPED = r"""
start: (move | _BREAK)*
move: [NAME _IS] CYCLES
NAME: /[^\s,;:=()#<>]+(?=[ \t]*[:=])/
_IS: /:=|[:=]/
CYCLES: /(?:\([0-9, \t]*\)[ \t]*)+/
_BREAK: /[,;\r\n<>\[\]]/
%ignore /[ \t]+/
%ignore /#[^\n]*/
"""
GAP = r"""
start: (statement? ";")* statement?
statement: [NAME ":="] value
?value: cycles | list | call | atom
cycles: CYCLE+
list: "[" _values "]"
call: NAME "(" _values ")"
atom: NAME | NUMBER | STRING
_values: (value ("," value)* ","?)?
CYCLE: /\([0-9,\s]*\)/
NAME: /[0-9]*[A-Za-z_]\w*/
NUMBER: /[0-9]{1,9}\b/
STRING: /"(?:[^"\\\n]|\\.)*"/
%ignore /\s+/
%ignore /#[^\n]*/
"""
PREFIX = "M_"


class Cycles(NamedTuple):
    line: int
    points: list[list[int]]


class Call(NamedTuple):
    function: str
    arguments: Sequence[Any]


def read_typed(text: str, name: str) -> Metered:
    """Reads `a = (1,2,3)(4,5); b = (1 4)`. Moves without names are numbered from 0."""
    rules: dict[str, Any] = {
        "start": lambda *moves: moves,
        "move": lambda key, it: (key, _cycles(it)),
    }
    moves = parse(TYPED, text, rules)
    if len({key is None for key, _ in moves}) > 1:
        line = next(cycles.line for key, cycles in moves if key is None)
        raise BadInput(f"line {line}: give every generator a name, or none")
    named = [(str(key or place), cycles) for place, (key, cycles) in enumerate(moves)]
    zero = any(0 in cycle for _, cycles in named for cycle in cycles.points)
    return Metered(_generators(named, first=int(not zero)), name=name)


def read_gap(text: str, name: str) -> Metered:
    """The metric is qtm, but no inverse is added yet."""
    rules: dict[str, Any] = {
        "start": lambda *statements: statements,
        "statement": lambda key, value: (str(key or ""), value),
        "cycles": _cycles,
        "list": lambda *values: list(values),
        "call": lambda function, *arguments: Call(function, arguments),
        "atom": lambda word: int(word) if word.type == "NUMBER" else str(word),
    }
    statements = parse(GAP, text, rules)
    generators = _generators(list(_gap_moves(statements)), first=1)
    identical = dict(statements).get("ip")
    cells = len(next(iter(generators.values())))
    goal = None if identical is None else _colours(identical, cells)
    return Metered(generators, goal, name, metric="qtm")


def _gap_moves(statements: Sequence[tuple[str, Any]]) -> Iterator[tuple[str, Cycles]]:
    """Those named `M_...`, or else the last group's generators, or else all that have names."""
    values = dict(statements)
    groups = [it for _, it in statements if isinstance(it, Call) and it.function == "Group"]
    if marked := [(key, value) for key, value in statements if key.startswith(PREFIX)]:
        moves = [(key.replace(PREFIX, ""), value) for key, value in marked]
    elif groups:
        listed = groups[-1].arguments
        only = values.get(listed[0]) if listed and isinstance(listed[0], str) else [*listed, 0][0]
        moves = [
            (it, values.get(it)) if isinstance(it, str) else (str(place), it)
            for place, it in enumerate(only if isinstance(only, list) else listed)
        ]
    else:
        moves = [(key, value) for key, value in statements if key and isinstance(value, Cycles)]
    for move, value in moves:
        if not isinstance(value, Cycles):
            raise BadInput(f"generator {move[:40]!r} must be written out in cycles")
        yield move, value


def _cycles(*tokens: Any) -> Cycles:
    text = "".join(tokens)
    if re.search(r"[(,]\s*,|,\s*\)", text):
        raise BadInput(f"line {tokens[0].line}: a cycle lacks a point beside a comma")
    words = [it.replace(",", " ").split() for it in re.findall(r"\(([^)]*)\)", text)]
    if any(len(word) > 9 for cycle in words for word in cycle):
        raise BadInput(f"line {tokens[0].line}: a point is past the limit on cells")
    return Cycles(tokens[0].line, [list(map(int, cycle)) for cycle in words if cycle])


def _generators(moves: Sequence[tuple[str, Cycles]], first: int) -> dict[str, Permutation]:
    largest = max((max(cycle) for _, it in moves for cycle in it.points), default=None)
    if largest is None:
        raise BadInput("there is no generator in cycle notation, such as (1,2,3)(4,5)")
    check_size(largest + 1 - first, len(moves))
    identity, generators = list(range(largest + 1 - first)), {}
    for name, (line, cycles) in moves:
        if name in generators:
            raise BadInput(f"line {line}: generator {name[:40]!r} is given twice")
        entries, seen = identity.copy(), set()
        for cycle in cycles:
            for point, following in zip(cycle, cycle[1:] + cycle[:1], strict=True):
                if point in seen or point < first:
                    cause = "is in it twice" if point in seen else f"is below {first}"
                    raise BadInput(f"line {line}: point {point} of generator {name[:40]!r} {cause}")
                seen.add(point)
                entries[point - first] = following - first
        generators[name] = tuple(entries)
    return generators


def _colours(identical: object, cells: int) -> list[int]:
    """Numbers the sets of identical cells from 0, in the order in which the cells meet them."""
    if not isinstance(identical, list) or not all(
        isinstance(alike, list) and all(isinstance(it, int) and it for it in alike)
        for alike in identical
    ):
        raise BadInput("ip must list sets of identical points, counted from 1, as [[1,2],[3]] does")
    sets: dict[int, int] = {}
    for number, alike in enumerate(identical):
        for point in alike:
            if sets.setdefault(point, number) != number:
                raise BadInput(f"point {point} is in two sets of ip")
    colours: dict[int, int] = {}
    return [colours.setdefault(sets.get(it, -it), len(colours)) for it in range(1, cells + 1)]


def written(move: Sequence[int]) -> str:
    cycles = (",".join(str(cell + 1) for cell in cycle) for cycle in permutations.cycles(move))
    return f"({')('.join(cycles)})"


def write_typed(moves: Mapping[str, Permutation]) -> str:
    """A last cell that no move touches is kept by a cycle of its own."""
    lines = [f"{name} = {written(move)}" for name, move in moves.items()]
    cells = len(next(iter(moves.values())))
    lines[0] += f"({cells})" * all(move[-1] == cells - 1 for move in moves.values())
    return "\n".join(lines) + "\n"


def write_gap(moves: Mapping[str, Permutation], goal: Sequence[str] | None) -> str:
    lines = [f"{PREFIX}{name}:={written(move)};" for name, move in moves.items()]
    lines += ["Gen:=[", ",".join(PREFIX + name for name in moves), "];"]
    if goal is not None:
        alike: dict[str, list[int]] = {}
        for point, label in enumerate(goal, 1):
            alike.setdefault(label, []).append(point)
        lines.append(f"ip:={list(alike.values())};".replace(" ", ""))
    return "\n".join(lines) + "\n"
