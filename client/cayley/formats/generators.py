"""Generators written as permutations: typed, in a GAP file, or as Sage and sympy have them.

Nothing is evaluated. docs/formats.md says which of a text's permutations are its generators.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise

from cayley.errors import BadInput
from cayley.formats.statements import (
    Statement,
    altered_by,
    gap_statements,
    is_break,
    statement_of,
    tree_of,
    typed_statements,
)
from cayley.notation import cycles, labels, syntax
from cayley.notation.cycles import Cycles
from cayley.notation.metrics import Metered
from cayley.notation.permutations import Permutation, check_size, is_permutation
from cayley.notation.syntax import Bracket, Node, parted, shown

GROUPS = "Group", "GroupWithGenerators", "GroupByGenerators", "PermutationGroup"
SAGE_GROUP = "Permutation Group with generators"
IMPORT = re.compile(r"^[ \t]*(?:from [\w.]+ )?import .*", re.MULTILINE)
PREFIX = "M_"


@dataclass(frozen=True, eq=False)
class CyclePuzzle(Metered):
    first_point: int | None = 1
    """What its cycles count from, and so those of its states. None if it has only images."""
    prefix: str = ""
    """What its file's variables have before the names of the moves."""


def read_typed(text: str, name: str) -> CyclePuzzle:
    """Reads `a = (1,2,3)(4,5); b = (1 4)` and lists. Moves without names are numbered from 0."""
    typed, printed = syntax.transcript(IMPORT.sub("", text).replace(SAGE_GROUP, ""))
    statements = list(typed_statements(tree_of(typed)))
    moves = _of_group(statements)
    of_sympy = moves is not None and all(cycles.is_spaced(it.value) for it in moves)
    if moves is None and printed and not any(_is_written(it.value) for it in statements):
        return read_typed(printed, name)
    if moves is None:
        moves = _typed_moves([it for it in statements if _is_written(it.value) or not printed])
        if len({bool(it.name) for it in moves}) > 1:
            bare = next(it for it in moves if not it.name)
            if _is_written(bare.value):
                raise BadInput(f"line {bare.line}: give every generator a name, or none")
    generators, first = _generators(moves, 0 if of_sympy else None)
    return CyclePuzzle(generators, name=name, first_point=first)


def read_gap(text: str, name: str) -> CyclePuzzle:
    """The metric is qtm, but no inverse is added yet."""
    typed, printed = syntax.transcript(text)
    statements = list(gap_statements(tree_of(typed)))
    moves = (
        [it._replace(name=it.name.replace(PREFIX, "")) for it in statements if _is_marked(it)]
        or _of_group(statements)
        or _loose(statements)
    )
    if printed and not moves:
        return read_gap(printed, name)
    generators, _ = _generators(moves, 1)
    identical = [it.value for it in statements if it.name == "ip"]
    cells = len(next(iter(generators.values())))
    goal = _colours(identical[-1], cells) if identical else None
    prefix = PREFIX * any(map(_is_marked, statements))
    return CyclePuzzle(generators, goal, name, metric="qtm", prefix=prefix)


def read_texts(texts: Mapping[str, str], name: str) -> CyclePuzzle:
    """Each generator is a text of its own."""
    moves = [
        Statement(0, move, [it for it in tree_of(text) if not is_break(it)])
        for move, text in texts.items()
    ]
    generators, first = _generators(moves, None)
    return CyclePuzzle(generators, name=name, first_point=first)


def _is_marked(statement: Statement) -> bool:
    return statement.name.startswith(PREFIX)


def _is_written(value: Sequence[Node]) -> bool:
    """Whether it begins as a permutation or a list of them does."""
    match value:
        case [Bracket(), *_]:
            return True
        case [str(function), Bracket(), *_]:
            return function in cycles.FIRST_POINTS
    return False


def _group_calls(items: Sequence[Node]) -> Iterator[Bracket]:
    for head, item in pairwise(["", *items]):
        if isinstance(item, Bracket):
            if isinstance(head, str) and head.rpartition(".")[2] in GROUPS:
                yield item
            elif len(item.items) < 10:  # a call that may hold a group, and no long cycle
                yield from _group_calls(item.items)


def _of_group(statements: Sequence[Statement]) -> list[Statement] | None:
    """The generators of the last group, with the values that their names had by then."""
    values: dict[str, Statement] = {}
    moves = None
    for statement in statements:
        for call in _group_calls(statement.value):
            moves = _arguments(call, values)
        values |= {it: Statement(statement.line, it, []) for it in altered_by(statement)}
        if statement.name:
            values[statement.name] = statement
    return moves


def _arguments(call: Bracket, values: Mapping[str, Statement]) -> list[Statement]:
    def looked_up(value: Sequence[Node]) -> Statement:
        match value:
            case [str(name)] if re.fullmatch(r"\*?\w+", name):
                name = name.removeprefix("*")
                return values.get(name, Statement(call.line, name, []))
        return statement_of(value, call.line)

    listed, keywords = syntax.arguments(call)
    if unknown := keywords.keys() - {"gens", "canonicalize", "dups"}:
        raise BadInput(f"line {call.line}: cannot read the group's {min(unknown)!r}")
    given = parted(listed) or [keywords.get("gens", [])]
    if given[1:] and shown(given[-1]) == "()" and not cycles.product(looked_up(given[0]).value):
        given.pop()  # GAP's identity, after a list
    if len(given) == 1 and (members := _members(looked_up(given[0]).value)) is not None:
        given = members
    return [looked_up(value) for value in given]


def _members(value: Sequence[Node]) -> list[list[Node]] | None:
    """The items of a list. None for any other value, a cycle too."""
    match value:
        case [Bracket() as only] if not cycles.is_cycle(only, "("):
            if only.opener == "[" and "," not in only.items and _all_lists(only.items):
                return [[row] for row in only.items]  # as NumPy prints an array
            return parted(only.items, ",;")
        case ["list", Bracket("(") as call] if "," in call.items:  # as R has it
            return parted(call.items)
        case [str(function), Bracket("(") as call] if labels.LIST_CALL.fullmatch(function):
            return _members(next(iter(parted(call.items)), []))
    return None


def _all_lists(items: Sequence[Node]) -> bool:
    return all(isinstance(it, Bracket) and it.opener == "[" for it in items)


def _list_of_moves(statement: Statement) -> list[Statement] | None:
    """None unless the value is a list of more than numbers."""
    members = _members(statement.value)
    if not members or all(isinstance(item, str) for member in members for item in member):
        return None
    return [statement_of(member, statement.line) for member in members]


def _typed_moves(statements: list[Statement]) -> list[Statement]:
    """The statements themselves, or the items of the one list."""
    if len(statements) != 1 or not (moves := _list_of_moves(only := statements[0])):
        return statements
    tuples = all(len(it.value) == 1 and cycles.is_cycle(it.value[0], "(") for it in moves)
    if only.name and tuples and (found := cycles.listed(only.value)) and found.is_disjoint:
        if len(moves) == 1:
            return statements
        raise BadInput(
            f"line {only.line}: {only.name[:40]!r} may be one generator or {len(moves):,}: write "
            "one without commas between its cycles, or several without the name"
        )
    return moves


def _loose(statements: Sequence[Statement]) -> list[Statement]:
    """Without a group: all named permutations, or else the last list of permutations."""
    named = [it for it in statements if it.name and _is_product(it.value)]
    names = {it.name for it in named}
    for statement in statements:
        if changed := names.intersection(altered_by(statement)):
            return [Statement(statement.line, min(changed), [])]
        # A call, such as Order(a*b), need not give a permutation.
        formula = re.sub(r"\b\w++ \(.*", "", " ".join(syntax.flattened(statement.value)))
        operands = re.findall(r"\w+", formula) if re.search("[*^]", formula) else []
        if statement.name and names.intersection(operands):
            return [statement]  # which is refused, rather than left out
    for statement in [] if named else reversed(statements):
        moves = _list_of_moves(statement)
        if moves and all(_is_product(it.value) for it in moves):
            return moves
    unnamed = (it for it in statements if _is_product(it.value))
    return named or [statement_of(run, it.line) for it in unnamed for run in parted(it.value)]


def _is_product(value: Sequence[Node]) -> bool:
    return _is_written(value) and (isinstance(value[0], str) or cycles.is_cycle(value[0], "("))


def _generators(
    moves: Sequence[Statement], first: int | None
) -> tuple[dict[str, Permutation], int | None]:
    """The moves, padded to one size, and what their points count from unless `first` is given."""
    written: dict[str, Cycles] = {}
    for place, (line, name, value) in enumerate(moves):
        with _at(line):
            if (name := name or str(place)) in written:
                raise BadInput(f"generator {name[:40]!r} is given twice")
            if not (found := cycles.read(value)):
                raise BadInput(
                    f"generator {name[:40]!r} must be written out, in cycles such as (1,2,3)(4,5) "
                    "or as a list of images" + f", not as {shown(value)!r}" * bool(value)
                )
            check_size(found.largest, len(moves))  # before more ranges are spelled out
            written[name] = found if first is None else found._replace(first=first)
    if not any(it.points for it in written.values()):
        raise BadInput("there is no generator in cycle notation, such as (1,2,3)(4,5)")
    _check_tuples(moves, list(written.values()))
    if first is None:
        first = int(all(it.first != 0 for it in written.values()))
    cells = max(
        it.largest + 1 - (first if it.first is None else it.first) for it in written.values()
    )
    check_size(cells, len(moves))
    generators = {}
    for move, (name, found) in zip(moves, written.items(), strict=True):
        with _at(move.line):
            generators[name] = found.entries(cells, first, f"generator {name[:40]!r}")
    return generators, None if _are_lists(moves) else first


def _are_lists(moves: Sequence[Statement]) -> bool:
    return all(len(it.value) == 1 and cycles.is_cycle(it.value[0], "[{") for it in moves)


def _check_tuples(moves: Sequence[Statement], written: Sequence[Cycles]) -> None:
    """Refuses Python's tuples of images, and lists that can only have been meant as cycles."""
    if _are_lists(moves):
        if len({it.largest for it in written}) > 1:
            raise BadInput(
                "the lists of images differ in length: make them alike, or put cycles in round "
                "brackets"
            )
    elif len(moves) > 1 and all(
        len(it.value) == 1 and cycles.is_cycle(it.value[0], "(") for it in moves
    ):
        rows = [cycle for it in written for cycle in it.points or [[]]]
        if all(is_permutation(it, len(rows[0])) for it in rows) and any(it[0] for it in rows):
            listing = shown(moves[0].value)[1:].removesuffix(")")
            raise BadInput(
                f"({listing}) may be a list of images or a cycle: write each list as [{listing}], "
                f"or a cycle as ({listing})()"
            )


@contextmanager
def _at(line: int) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        raise BadInput(f"line {line}: " * bool(line) + str(error)) from None


def _colours(value: Sequence[Node], cells: int) -> list[int]:
    """Numbers the sets of identical cells from 0, in the order in which the cells meet them."""
    sets: dict[int, int] = {}
    for number, alike in enumerate(_members(value) or [value] * (shown(value) != "[]")):
        points = labels.read(alike) if _members(alike) is not None else [""]
        if not all(re.fullmatch("[1-9][0-9]{0,8}", point) for point in points):
            raise BadInput(
                "ip must list sets of identical points, counted from 1, as [[1,2],[3]] does"
            )
        for point in map(int, points):
            if sets.setdefault(point, number) != number:
                raise BadInput(f"point {point} is in two sets of ip")
        check_size(len(sets))
    colours: dict[int, int] = {}
    return [colours.setdefault(sets.get(it, -it), len(colours)) for it in range(1, cells + 1)]


def write_typed(moves: Mapping[str, Permutation]) -> str:
    """A last cell that no move touches is kept by a cycle of its own."""
    lines = [f"{name} = {cycles.written(move)}" for name, move in moves.items()]
    cells = len(next(iter(moves.values())))
    lines[0] += f"({cells})" * all(move[-1] == cells - 1 for move in moves.values())
    return "\n".join(lines) + "\n"


def write_gap(moves: Mapping[str, Permutation], goal: Sequence[str] | None) -> str:
    lines = [f"{PREFIX}{name}:={cycles.written(move)};" for name, move in moves.items()]
    lines += ["Gen:=[", ",".join(PREFIX + name for name in moves), "];"]
    if goal is not None:
        alike: dict[str, list[int]] = {}
        for point, label in enumerate(goal, 1):
            alike.setdefault(label, []).append(point)
        lines.append(f"ip:={list(alike.values())};".replace(" ", ""))
    return "\n".join(lines) + "\n"
