"""cubing.js's KPuzzle definitions and patterns, which are JSON."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from cayley.errors import BadInput
from cayley.formats.pieces import Orbit, Pattern, PiecePuzzle, Slots, assemble
from cayley.formats.text import parse_json
from cayley.notation.permutations import Permutation

Kind = TypeVar("Kind")

KINDS = {dict: "an object", list: "a list", int: "a whole number", str: "text"}
PATTERN_KEYS = "pieces", "orientation", "orientationMod"
MOVE_KEYS = "permutation", "orientationDelta"


def read_definition(content: dict[str, Any], name: str) -> PiecePuzzle:
    orbits = [
        Orbit(
            _field(it, "orbitName", str),
            _field(it, "numPieces", int),
            _field(it, "numOrientations", int),
        )
        for it in _field(content, "orbits", list)
    ]
    solved = _pattern(_field(content, "defaultPattern", dict), PATTERN_KEYS, orbits)
    listed = _field(content, "moves", dict)
    moves = {move: _pattern(_field(listed, move, dict), MOVE_KEYS, orbits) for move in listed}
    derived = _field(content, "derivedMoves", dict) if content.get("derivedMoves") else {}
    sequences = {move: _field(derived, move, str) for move in derived if move not in moves}
    return assemble(name, orbits, solved, moves, sequences)


def holds_pattern(text: str) -> bool:
    return re.match(r'\s*\{\s*(?:"[^"]*"\s*:|\})', text) is not None


def read_state(text: str, puzzle: PiecePuzzle) -> list[str]:
    """A pattern's data, alone or as `JSON.stringify` wraps it."""
    content = parse_json(text)
    if "patternData" in content:
        content = _field(content, "patternData", dict)
    return puzzle.labels(_pattern(content, PATTERN_KEYS, puzzle.orbits))


def _field(holder: object, key: str, kind: type[Kind]) -> Kind:
    value = holder.get(key) if isinstance(holder, dict) else None
    if type(value) is not kind:
        raise BadInput(f"{key[:40]!r} must be given, as {KINDS[kind]}")
    return value


def _pattern(content: dict[str, Any], keys: tuple[str, ...], orbits: Sequence[Orbit]) -> Pattern:
    """cubing.js skips undeclared orbits. Where a declared one is missing, they may be misspelt."""
    declared = [orbit.name for orbit in orbits]
    pattern = {}
    for orbit in declared if content.keys() >= set(declared) else content:
        given = _field(content, orbit, dict)
        rows = [_field(given, key, list) for key in keys if key in keys[:2] or given.get(key)]
        if any(type(entry) is not int for row in rows for entry in row):
            raise BadInput(f"the lists of {orbit[:40]!r} must hold whole numbers")
        pattern[orbit] = Slots(*rows)
    return pattern


def as_json(puzzle: PiecePuzzle, moves: Mapping[str, Permutation]) -> dict[str, object]:
    return {
        "name": puzzle.name,
        "orbits": [
            {"orbitName": name, "numPieces": pieces, "numOrientations": orientations}
            for name, pieces, orientations in puzzle.orbits
        ],
        "defaultPattern": _rows(puzzle.solved, PATTERN_KEYS),
        "moves": {name: _rows(puzzle.pattern_of(move), MOVE_KEYS) for name, move in moves.items()},
    }


def _rows(pattern: Pattern, keys: tuple[str, ...]) -> dict[str, dict[str, list[int]]]:
    return {
        orbit: {
            key: list(row)
            for key, row in zip(keys, slots, strict=False)
            if key in keys[:2] or any(row)
        }
        for orbit, slots in pattern.items()
    }
