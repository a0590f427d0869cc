"""CayleyPy's JSON: `generators`, and perhaps `central_state`, `generator_names` and `name`."""

from collections.abc import Mapping, Sequence
from typing import Any

from cayley.errors import BadInput
from cayley.puzzles import Definition, Labels


def read_definition(content: dict[str, Any], name: str) -> Definition:
    generators = content["generators"]
    if isinstance(generators, list):
        generators = _name_each(generators, content.get("generator_names"))
    if not isinstance(generators, dict):
        raise BadInput("'generators' must map the name of each move to its permutation")
    for move, entries in generators.items():
        if not isinstance(entries, list) or not set(map(type, entries)) <= {int}:
            raise BadInput(f"generator {move!r} is no permutation: it must list integers")
    goal = _goal(content.get("central_state"))
    return Definition(generators, goal, str(content.get("name") or name))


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
