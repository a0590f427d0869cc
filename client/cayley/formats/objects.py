"""Puzzles that a program holds: lists or dicts of moves, sympy's groups, CayleyPy's graphs."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from importlib import import_module
from typing import Any

from cayley.errors import BadInput
from cayley.notation.cycles import array_form
from cayley.notation.labels import unwrapped
from cayley.notation.permutations import is_permutation
from cayley.notation.syntax import MOST_DEPTH
from cayley.puzzles import Definition

NAME = "the puzzle"
RANGED = re.compile(r"[RTI]\[[0-9]+(,[0-9]+)+\]")


def definition_of(puzzle: Any) -> Definition:
    """One whose generators are lists of integers."""
    if isinstance(puzzle, Definition):
        moves = puzzle.generators
        if isinstance(moves, Mapping) and all(map(_is_listed, moves.values())):
            return puzzle
        return replace(puzzle, generators=_of_generators(moves).generators)
    puzzle = getattr(puzzle, "definition", puzzle)  # of CayleyPy's CayleyGraph
    if hasattr(puzzle, "generators_permutations"):
        return _of_fields(vars(puzzle))
    if isinstance(puzzle, Mapping) and {"generators", "generators_permutations"} & puzzle.keys():
        return _of_fields(puzzle)
    return _of_generators(getattr(puzzle, "generators", puzzle))


def _is_listed(move: Any) -> bool:
    return isinstance(move, list | tuple | range) and set(map(type, move[:1])) <= {int}


def _of_fields(fields: Mapping[str, Any]) -> Definition:
    from cayley.formats.cayleypy import read_definition

    return read_definition(_plain(fields), NAME)


def _of_generators(given: Any) -> Definition:
    from cayley.formats.generators import read_texts

    if array_form(given) is not None or isinstance(given, str | bytes):
        given = [given]
    if not isinstance(given := unwrapped(given), Iterable):
        raise BadInput(
            "a puzzle is a name, a file, a Definition, a group, or a list or dict of generators: "
            f"{type(given).__name__} will not do"
        )
    pairs = given.items() if isinstance(given, Mapping) else enumerate(given)
    moves = {str(name): _plain(move) for name, move in pairs}
    if any(isinstance(move, int) for move in moves.values()):
        raise BadInput("give a list of generators, such as [[1, 2, 0], [1, 0, 2]], not of numbers")
    cells = max((len(it) for it in moves.values() if isinstance(it, list | tuple)), default=0)
    if all(_is_images(move, cells) for move in moves.values()):
        return Definition(moves, name=NAME)
    return read_texts({name: str(move) for name, move in moves.items()}, NAME)


def _is_images(move: Any, cells: int) -> bool:
    return _is_listed(move) and set(map(type, move)) == {int} and is_permutation(move, cells)


def _plain(value: Any, depth: int = 0) -> Any:
    """Python's own types, which print as the reader of permutations expects."""
    if depth > MOST_DEPTH:
        raise BadInput(f"lists nest past the limit of {MOST_DEPTH}")
    if (images := array_form(value)) is not None:
        return f"Permutation({images})"
    value = unwrapped(value)
    if isinstance(value, Mapping):
        return {str(key): _plain(it, depth + 1) for key, it in value.items()}
    if isinstance(value, str) or not isinstance(value, Iterable):
        return int(value) if isinstance(value, float) and value.is_integer() else value
    items = [it if type(it) is int else _plain(it, depth + 1) for it in value]
    return tuple(items) if isinstance(value, tuple) else items


def as_cayleypy(definition: Definition) -> Any:
    fields, graph = _json(definition), _imported("cayleypy").CayleyGraphDef
    names, moves = map(_with_ranges, fields["generators"]), fields["generators"].values()
    return graph.create(list(moves), list(names), fields.get("central_state"), definition.name)


def _with_ranges(move: str) -> str:
    """CayleyPy's spelling of a reversal, a transposon or an interchange."""
    return re.sub("([0-9]+),([0-9]+)", r"\1..\2", move) if RANGED.fullmatch(move) else move


def as_sympy(definition: Definition) -> Any:
    sympy = _imported("sympy.combinatorics")
    moves = map(sympy.Permutation, _json(definition)["generators"].values())
    return sympy.PermutationGroup(list(moves), dups=False)


def _json(definition: Definition) -> Any:
    from cayley.formats.conversion import convert

    return json.loads(convert(definition_of(definition), "json").text)


def _imported(module: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        package = module.partition(".")[0]
        raise BadInput(f"this needs {package}, which cannot be imported: {error}") from None
