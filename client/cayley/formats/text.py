"""Reads users' files, with a one-line error where that fails."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from cayley.errors import BadInput

ENCODINGS = ["utf-8", "windows-1252", "latin-1"]
"""For a file without a byte-order mark. None of them reads two texts as one."""
CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")

_inputs: ContextVar[dict[tuple[int, int], Path]] = ContextVar("inputs")


@contextmanager
def noting_inputs() -> Iterator[None]:
    """Within this, `input_at` knows each file that has been read."""
    token = _inputs.set({})
    try:
        yield
    finally:
        _inputs.reset(token)


def input_at(path: Path) -> Path | None:
    """The name under which this file was read, whatever link or alias leads to it."""
    try:
        status = path.stat()
    except OSError:
        return None
    return _inputs.get({}).get((status.st_dev, status.st_ino))


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            status = os.fstat(file.fileno())
            _inputs.get({}).setdefault((status.st_dev, status.st_ino), path)
            return decoded(file.read(), path)
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None


def decoded(content: bytes, path: Path) -> str:
    from bs4 import UnicodeDammit  # kept off the start-up path

    text = UnicodeDammit(content, user_encodings=ENCODINGS).unicode_markup if content else ""
    if text is None or "\0" in text:
        raise BadInput(f"{path} is not plain text: save it as UTF-8")
    return text


def plain(text: str) -> str:
    """Spells out control characters, so that a label or a name cannot drive the terminal."""
    if text.isprintable():
        return text
    return "".join(it if it.isprintable() else ascii(it)[1:-1] for it in text)


def without_controls(text: str) -> str:
    """As `plain`, for a file: its tabs and line ends stay, and so do other invisible characters."""
    return text if text.isprintable() else CONTROL.sub(lambda it: plain(it[0]), text)


def parse_json(text: str) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        for key, count in Counter(key for key, _ in pairs).items():
            if count > 1:
                raise ValueError(f"{key!r} is given twice")
        return dict(pairs)

    def number(digits: str) -> float:
        """An array of floats writes 3 as 3.0."""
        return int(value) if (value := float(digits)).is_integer() else value

    try:
        return json.loads(text, object_pairs_hook=without_repeats, parse_float=number)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"this is no JSON: {error}") from None
