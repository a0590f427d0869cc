"""Puzzle definition files."""

import json
import os
from collections import Counter
from pathlib import Path
from typing import Any

from cayley.errors import BadInput
from cayley.formats.text import read_text
from cayley.puzzles import Definition, Puzzle


def resolve(puzzle: Puzzle) -> str | Definition:
    """A name for the daemon to look up, or a definition. Files are read here, never there."""
    if isinstance(puzzle, Definition):
        return puzzle
    if isinstance(puzzle, str) and not Path(puzzle).suffix and not os.access(puzzle, os.R_OK):
        return puzzle
    if isinstance(puzzle, str) and Path(puzzle).is_dir():
        return puzzle
    return read_definition(Path(puzzle))


def read_definition(path: Path) -> Definition:
    """Reads a JSON object with `generators`, and perhaps `central_state` and `name`."""
    content = _read_json(path)
    if not isinstance(content, dict) or "generators" not in content:
        raise BadInput(f"{path} has no 'generators'")
    generators, goal = content["generators"], content.get("central_state")
    if isinstance(generators, list):
        generators = _name_each(path, generators, content.get("generator_names"))
    if not isinstance(generators, dict):
        raise BadInput(f"{path}: 'generators' must map the name of each move to its permutation")
    for name, entries in generators.items():
        if not isinstance(entries, list) or not set(map(type, entries)) <= {int}:
            raise BadInput(f"{path}: generator {name!r} is no permutation: it must list integers")
    if not (goal is None or isinstance(goal, str) or _is_labels(goal)):
        raise BadInput(f"{path}: 'central_state' must list one label, text or integer, a cell")
    return Definition(generators, goal, str(content.get("name") or path.name))


def _is_labels(labels: object) -> bool:
    return isinstance(labels, list) and set(map(type, labels)) <= {int, str}


def _name_each(path: Path, generators: list[Any], names: Any) -> dict[str, Any]:
    names = list(range(len(generators))) if names is None else names
    if not _is_labels(names) or not len(generators) == len(names) == len(set(map(str, names))):
        raise BadInput(f"{path}: 'generator_names' must give each generator a name of its own")
    return dict(zip(map(str, names), generators, strict=True))


def _read_json(path: Path) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        for key, count in Counter(key for key, _ in pairs).items():
            if count > 1:
                raise ValueError(f"{key!r} is given twice")
        return dict(pairs)

    text = read_text(path)
    try:
        return json.loads(text, object_pairs_hook=without_repeats)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is no JSON definition of a puzzle: {error}") from None
