"""Makes puzzles of messages, and keeps the recent ones warm."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from cayley.v1 import puzzle_pb2
from cayleyd import limits
from cayleyd.errors import BadInput
from cayleyd.puzzles import families
from cayleyd.puzzles.definition import define
from cayleyd.puzzles.puzzle import Puzzle

KEPT_DEFINITIONS = 16
KEPT_BYTES = 1 << 20
"""Larger definitions are made anew for each call, since the memory budget does not count them."""


@dataclass(frozen=True)
class Given:
    """A puzzle, and the goal that its definition gives to calls that name none."""

    puzzle: Puzzle
    goal: list[str] | None = None


def given(message: puzzle_pb2.Puzzle) -> Given:
    if not message.HasField("definition"):
        return Given(families.named(message.name))
    if message.ByteSize() > KEPT_BYTES:
        return _defined(message.definition)
    return _kept(message.definition.SerializeToString())


def labels(state: puzzle_pb2.State) -> list[str]:
    limits.CELLS.check(len(state.packed) // 2 or len(state.labels))
    return unpacked(state)


def unpacked(message: puzzle_pb2.State | puzzle_pb2.States) -> list[str]:
    table = message.labels[:]
    if not (packed := message.packed):
        return table
    if len(packed) % 2:
        raise BadInput(f"a packed state has two bytes a cell, so it cannot have {len(packed):,}")
    indices = np.frombuffer(packed, "<u2")
    if indices.max() >= len(table):
        raise BadInput(f"a packed state holds {indices.max()}, but has {len(table):,} labels")
    return [table[index] for index in indices.tolist()]


@lru_cache(KEPT_DEFINITIONS)
def _kept(definition: bytes) -> Given:
    return _defined(puzzle_pb2.Definition.FromString(definition))


def _defined(definition: puzzle_pb2.Definition) -> Given:
    limits.GENERATOR_ENTRIES.check(sum(len(it.permutation) for it in definition.generators))
    generators = {}
    for generator in definition.generators:
        if generator.name in generators:
            raise BadInput(f"two generators are named {generator.name!r}")
        generators[generator.name] = np.array(generator.permutation)
    goal = labels(definition.goal) if definition.HasField("goal") else None
    puzzle = define(definition.name or "the puzzle", generators, goal)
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
        with suppress(BadInput):
            if _moves(member := families.named(name)) == _moves(puzzle):
                return member if member.name == puzzle.name else replace(member, name=puzzle.name)
    return None


def _moves(puzzle: Puzzle) -> dict[str, bytes]:
    return dict(zip(puzzle.move_names, map(bytes, puzzle.generators), strict=True))
