"""Makes puzzles of messages, and keeps the recent ones warm."""

import hashlib
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

import cayley
from cayley.notation import names
from cayley.notation.metrics import in_metric
from cayley.notation.permutations import check_size
from cayley.v1 import daemon_pb2, puzzle_pb2, requests_pb2
from cayleyd import limits, memo
from cayleyd.errors import BadInput, OutOfMemory
from cayleyd.families import recognise as families
from cayleyd.memory import allocating
from cayleyd.puzzles.definition import define
from cayleyd.puzzles.puzzle import Puzzle
from cayleyd.wire.notation import cube_moves

NAMELESS = "the puzzle"
MOVES_SHOWN = 64
PART_ENTRIES = 1 << 18
BYTES_AN_ENTRY = 8
"""While a definition is being made: its rows as they came, its table, and any inverses."""


@dataclass(frozen=True)
class Given:
    """A puzzle, and the goal that its definition gives to calls that name none."""

    puzzle: Puzzle
    goal: list[str] | None = None
    member: Puzzle | None = None
    """The family member that a puzzle in another metric is made from. It implies the goals."""

    @property
    def whole(self) -> Puzzle:
        return self.member or self.puzzle


def given(message: puzzle_pb2.Puzzle, cells: int = 0) -> Given:
    if not message.HasField("definition"):
        chosen = names.choice(message.name)
        member = families.named(chosen.puzzle, cells)
        if chosen.metric in ("", "given") and not chosen.moves:
            return Given(member)
        return Given(_in_metric(member, chosen), member=member)
    generators = message.definition.generators
    limits.GENERATOR_ENTRIES.check(entries := sum(len(it.permutation) for it in generators))

    def make() -> Given:
        with allocating(BYTES_AN_ENTRY * entries):
            return _defined(message.definition)

    return memo.recall((Given, hashlib.sha256(message.SerializeToString()).digest()), make)


@memo.memoised
def _in_metric(member: Puzzle, chosen: names.Choice) -> Puzzle:
    try:
        counted = cube_moves(member, chosen.metric, chosen.moves) or _counted(member, chosen)
    except cayley.BadInput as refusal:
        raise BadInput(f"{member.name}: {refusal}") from None
    name = ":".join(filter(None, [member.name, chosen.metric, ",".join(chosen.moves)]))
    return define(name, counted, member.goal)


def _counted(member: Puzzle, chosen: names.Choice) -> dict[str, list[int]]:
    check_size(member.cells, member.moves)
    moves = dict(zip(member.move_names, member.generators.tolist(), strict=True))
    layers = member.body.layers if member.body and chosen.metric != "given" else ()
    counted = in_metric(cayley.Definition(moves), chosen.metric, chosen.moves or layers).generators
    return {move: list(row) for move, row in counted.items()}


def described(request: requests_pb2.DescribeRequest) -> Iterator[requests_pb2.DescribeResponse]:
    chosen = given(request.puzzle, request.cells)
    puzzle, goal = chosen.puzzle, chosen.goal or chosen.puzzle.goal
    if request.HasField("only"):
        moves = puzzle.word(dict.fromkeys(request.only.moves))
    else:
        limits.GENERATOR_ENTRIES.check(puzzle.moves * puzzle.cells)
        moves = np.arange(puzzle.moves, dtype=np.int32)
    part = puzzle_pb2.Definition(
        name=puzzle.name, goal=puzzle_pb2.State(labels=goal) if goal else None
    )
    first = requests_pb2.DescribeResponse(definition=part, cells=puzzle.cells)
    if body := chosen.whole.body:
        first.colours.update(body.colours)
        for polygon in body.net:
            first.net.add(coordinates=polygon.ravel().tolist())
    yield first
    for at in range(0, len(moves), step := max(1, PART_ENTRIES // max(puzzle.cells, 64))):
        reply, some = requests_pb2.DescribeResponse(cells=puzzle.cells), moves[at : at + step]
        rows = [[]] * len(some) if request.names_only else puzzle.rows(some).tolist()
        for name, row in zip(puzzle.spell(some), rows, strict=True):
            reply.definition.generators.add(name=name, permutation=row)
        for undo in puzzle.inverses[some].tolist() if request.names_only else ():
            reply.inverses.append(puzzle.move_names[undo] if undo >= 0 else "")
        yield reply


def listed_families() -> daemon_pb2.ListFamiliesResponse:
    reply = daemon_pb2.ListFamiliesResponse()
    for form in families.FORMS:
        reply.families.add(
            name=form.name,
            sizes=form.sizes,
            summary=form.summary,
            example=form.spelled(form.example),
            moves=form.member(*form.example).move_names[:MOVES_SHOWN],
            in_sets=form.in_sets,
        )
    return reply


def labels(state: puzzle_pb2.State) -> list[str]:
    limits.CELLS.check(len(state.packed) // 2 or len(state.labels))
    return unpacked(state)


def unpacked(message: puzzle_pb2.State | puzzle_pb2.States) -> list[str]:
    table = message.labels[:]
    return [table[index] for index in indices(message).tolist()] if message.packed else table


def indices(message: puzzle_pb2.State | puzzle_pb2.States) -> NDArray[np.integer[Any]]:
    """Of each cell's label in the message's list."""
    if not (packed := message.packed):
        return np.arange(len(message.labels))
    narrow = isinstance(message, puzzle_pb2.States) and message.narrow
    if len(packed) % 2 and not narrow:
        raise BadInput(f"a packed state has two bytes a cell, so it cannot have {len(packed):,}")
    found = np.frombuffer(packed, "u1" if narrow else "<u2")
    if found.max() >= (count := len(message.labels)):
        raise BadInput(f"a packed state holds {found.max()}, but has {count:,} labels")
    return found


def _defined(definition: puzzle_pb2.Definition) -> Given:
    generators: dict[str, Any] = {}
    for generator in definition.generators:
        if generator.name in generators:
            raise BadInput(f"two generators are named {generator.name!r}")
        generators[generator.name] = np.array(generator.permutation, np.int32)
    goal = labels(definition.goal) if definition.HasField("goal") else None
    puzzle = define(definition.name or NAMELESS, generators, goal)
    if definition.add_inverses:
        for name, undo in zip(puzzle.move_names, puzzle.backward, strict=True):
            if not name.startswith("-"):
                generators.setdefault(f"-{name}", undo)
        puzzle = define(puzzle.name, generators, goal)
    return Given(_built_in(puzzle) or puzzle, goal)


def _built_in(puzzle: Puzzle) -> Puzzle | None:
    """The family member with just these moves: the one that it is named after, or a cube."""
    cubes = [f"cube_{math.isqrt(puzzle.cells // 6)}"] if puzzle.goal else []
    for name in puzzle.name, *cubes:
        with suppress(BadInput, OutOfMemory):
            if _same_moves(member := families.named(name), puzzle):
                return member if member.name == puzzle.name else member.renamed(puzzle.name)
    return None


def _same_moves(member: Puzzle, puzzle: Puzzle) -> bool:
    if set(member.move_names) != set(puzzle.move_names):
        return False
    pairs = zip(member.word(puzzle.move_names), puzzle.generators, strict=True)
    return all(np.array_equal(member.generators[move], row) for move, row in pairs)
