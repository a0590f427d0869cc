"""Reads and writes users' files, with a one-line error where that fails."""

import io
import json
import os
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TextIO

from cayley.errors import BadInput

ENCODINGS = ["utf-8", "windows-1252", "latin-1"]
"""For a file without a byte-order mark. None of them reads two texts as one."""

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


@contextmanager
def opened(path: Path) -> Iterator[TextIO]:
    yield io.StringIO(read_text(path), newline="")


def replace_file(path: str | Path, content: bytes) -> None:
    """In one step, so that a crash or a full disk leaves the old file whole."""
    final = Path(os.path.realpath(path))
    if final.exists() and not final.is_file():
        raise BadInput(f"cannot write {path}: it is not a plain file")
    draft = final.with_name(f".{os.urandom(8).hex()}.draft")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if final.exists():
            shutil.copymode(final, draft)
        draft.replace(final)
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror}") from None
    finally:
        if os.path.lexists(draft):
            draft.unlink()


def plain(text: str) -> str:
    """Spells out control characters, so that a label or a name cannot drive the terminal."""
    if text.isprintable():
        return text
    return "".join(it if it.isprintable() else ascii(it)[1:-1] for it in text)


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


def read_states(path: Path) -> list[str]:
    """One state a line. Empty rows, and the quotes that a spreadsheet adds, are passed over."""
    lines = (line.replace('"', " ").strip(",; \t") for line in read_text(path).splitlines())
    if not (states := [line for line in lines if line]):
        raise BadInput(f"{path} holds no state")
    return states
