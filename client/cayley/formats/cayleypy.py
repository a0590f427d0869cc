"""CayleyPy's JSON: `generators`, and perhaps `central_state`, `generator_names` and `name`."""

import ast
import re
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from cayley.errors import BadInput
from cayley.formats.text import parse_json, read_text
from cayley.puzzles import Definition, Labels, without_ranges

KEYS = "generators", "generators_permutations"
"""The second is the field of its `CayleyGraphDef`."""


def read_definition(content: Any, name: str) -> Definition:
    if _is_bare(content):
        content = {"generators": content}
    if not isinstance(content, dict) or content.keys().isdisjoint(KEYS):
        raise BadInput(
            "this holds a puzzle for each size: `batch` finds it beside a problem set"
            if _is_by_size(content)
            else "the definition has no 'generators', as CayleyPy's do, or 'orbits', as KPuzzle's"
        )
    if content.get("generators_matrices"):
        raise BadInput("the generators are matrices, and only permutations are read")
    generators = content.get(KEYS[0], content.get(KEYS[1]))
    if isinstance(generators, list):
        generators = _name_each(generators, content.get("generator_names"))
    if not isinstance(generators, dict):
        raise BadInput("'generators' must map the name of each move to its permutation")
    moves = {}
    for move, entries in generators.items():
        if not isinstance(entries, list) or not set(map(type, entries)) <= {int}:
            raise BadInput(f"generator {move!r} is no permutation: it must list integers")
        if (renamed := without_ranges(str(move))) in moves:
            raise BadInput(f"two generators are both {renamed!r} here, where '..' becomes ','")
        moves[renamed] = entries
    goal = _goal(content.get("central_state"))
    return Definition(moves, goal, str(content.get("name") or name))


def parse_printed(text: str) -> Any:
    """What Python prints for a `CayleyGraphDef`, or for a dict of its fields."""
    text = re.sub(r"<GeneratorType\.\w+: ([0-9])>|np\.int[0-9]+\(([0-9]+)\)", r"\1\2", text)
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text.strip(), mode="eval").body
        if isinstance(tree, ast.Call):
            return {field.arg: ast.literal_eval(field.value) for field in tree.keywords}
        return ast.literal_eval(tree)
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        raise BadInput("the graph's fields must be plain lists, numbers and strings") from None


def read_graphs(path: Path) -> dict[int, Definition]:
    """The definitions in a Kaggle set's `graphs_info.json`, by their number of cells."""
    text, graphs = read_text(path), dict[int, Definition]()
    try:
        if not _is_by_size(content := parse_json(text)):
            raise BadInput("it must map each size to a definition with 'generators'")
        for size, fields in content.items():
            graph = read_definition(fields, f"{path.name}, size {size}")
            cells = len(list(next(iter(graph.generators.values()), ())))
            if graphs.setdefault(cells, graph) is not graph:
                raise BadInput(f"two of its puzzles have {cells:,} cells")
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
    return graphs


def _is_by_size(content: Any) -> bool:
    graphs = list(content.values()) if isinstance(content, dict) else []
    return bool(graphs) and all(isinstance(it, dict) and it.keys() & KEYS for it in graphs)


def _is_bare(content: Any) -> bool:
    """Whether it is just the generators, in a list or by name."""
    if isinstance(content, dict) and content.keys().isdisjoint({*KEYS, "central_state"}):
        content = list(content.values())
    return isinstance(content, list) and set(map(type, content)) == {list}


def _goal(labels: Any) -> Labels | None:
    """CayleyPy also takes a string of digits, and rows of labels."""
    if labels is None or isinstance(labels, str):
        return list(labels) if labels and labels.isdigit() else labels
    if isinstance(labels, list) and all(isinstance(row, list) for row in labels):
        labels = [label for row in labels for label in row]
    if not _is_labels(labels):
        raise BadInput("'central_state' must list one label, text or integer, a cell")
    return list(labels)


def _is_labels(labels: object) -> bool:
    return isinstance(labels, list) and set(map(type, labels)) <= {int, str}


def _name_each(generators: list[Any], names: Any) -> dict[str, Any]:
    names = list(range(len(generators))) if names is None else names
    if not _is_labels(names) or not len(generators) == len(names) == len(set(map(str, names))):
        raise BadInput("'generator_names' must give each generator a name of its own")
    return dict(zip(map(str, names), generators, strict=True))


def as_json(
    name: str, moves: Mapping[str, Sequence[int]], goal: Sequence[int] | None
) -> dict[str, object]:
    central = {} if goal is None else {"central_state": goal}
    return {"name": name, **central, "generators": moves}
