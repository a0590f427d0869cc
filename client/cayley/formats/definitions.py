"""Finds what a puzzle's name stands for, and reads a definition in whichever format it has."""

import os
import re
from pathlib import Path

from cayley.errors import BadInput
from cayley.formats.text import parse_json, read_text
from cayley.notation import names
from cayley.notation.metrics import in_metric, metric_of
from cayley.puzzles import Definition, Puzzle

SUFFIXES = {
    ".json": "json",
    ".gap": "gap",
    ".g": "gap",
    ".tws": "tws",
    ".ksolve": "tws",
    ".def": "tws",
    ".txt": "cycles",
}
TYPED = re.compile(
    r"(?:[=:<>\[{]|<-)[ \t'\"]*+[(\[{]|^\s*[(\[{<]|\n"
    r"|(?:Group|Perm\w{4,7}|Cycles?|array|tensor|list|Def|= ?c)[(\[]|generators \["
)
"""What tells generators from the name of a file that is missing."""
GAP = re.compile(r"^[ \t]*+(?:gap>|(?:> )?Group\w*\s*\(|[^#\n]*(?<!\]):=)", re.MULTILINE)


def resolve(puzzle: Puzzle) -> str | Definition:
    """A name for the daemon to look up, or a definition. Files are read here, never there."""
    if isinstance(puzzle, os.PathLike):
        return read_definition(Path(puzzle))
    if not isinstance(puzzle, str):
        from cayley.formats.objects import definition_of  # kept off the start-up path

        return definition_of(puzzle)
    if "\0" in puzzle:
        raise BadInput(f"{puzzle[:80]!r} cannot name a puzzle")
    name, metric, moves = names.choice(puzzle)
    if not os.access(name, os.R_OK):
        if TYPED.search(name):
            return _with_metric(parse_definition(name, "the puzzle"), metric, moves)
        if not Path(name).suffix:
            if ":" in name:
                raise BadInput(
                    f"{name[:80]!r} ends in none of the metrics {', '.join(names.METRICS)}"
                )
            return puzzle
    return puzzle if Path(name).is_dir() else read_definition(Path(name), metric, moves)


def read_definition(path: Path, metric: str = "", moves: tuple[str, ...] = ()) -> Definition:
    """In the metric of the format's own tool, unless another is named."""
    text = read_text(path)
    try:
        suffix = SUFFIXES.get(path.suffix.lower(), "")
        return _with_metric(parse_definition(text, path.name, suffix), metric, moves)
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None


def parse_definition(text: str, name: str, kind: str = "") -> Definition:
    """With just the listed moves. Where no kind is known, the text tells."""
    from cayley.formats import cayleypy, generators, kpuzzle, twsearch  # off the start-up path

    if kind in ("", "cycles"):
        kind = _kind(" ".join(next(iter(twsearch.Lines(text)), [])), text)
    if kind == "tws":
        return twsearch.read_definition(text, name)
    if kind == "gap":
        return generators.read_gap(text, name)
    if kind == "cycles":
        return generators.read_typed(text, name)
    if kind == "python":
        return cayleypy.read_definition(cayleypy.parse_printed(text), name)
    content = parse_json(text)
    if isinstance(content, dict) and isinstance(content.get("definition"), dict):
        content = content["definition"]  # a whole KPuzzle, as JSON.stringify gives it
    if isinstance(content, dict) and "orbits" in content and "generators" not in content:
        return kpuzzle.read_definition(content, name)
    return cayleypy.read_definition(content, name)


def _kind(first_line: str, text: str) -> str:
    if re.match(r'\{\s*(?:"|$)', first_line) and re.search(r'"\s*:', text):
        return "json"
    if re.match(r"CayleyGraphDef\(", first_line) or re.search(r"'generators\w*':", text):
        return "python"
    if re.match(r"(name|set) [^=:]", first_line, re.IGNORECASE):
        return "tws"
    return "gap" if GAP.search(text.replace("\r", "\n")) else "cycles"


def _with_metric(definition: Definition, metric: str, moves: tuple[str, ...]) -> Definition:
    own = metric_of(definition)
    if (metric or own) == own == "given" and not moves:
        return definition
    return in_metric(definition, metric or own, moves)
