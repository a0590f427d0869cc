"""Opens users' files as UTF-8, with a one-line error where that fails."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from cayley.errors import BadInput


@contextmanager
def opened(path: Path) -> Iterator[TextIO]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            yield file
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not UTF-8 text: save it with that encoding") from None


def read_text(path: Path) -> str:
    with opened(path) as file:
        return file.read()


def read_states(path: Path) -> list[str]:
    """One state a line. Empty rows, and the quotes that a spreadsheet adds, are passed over."""
    lines = (line.replace('"', " ").strip(",; \t") for line in read_text(path).splitlines())
    if not (states := [line for line in lines if line]):
        raise BadInput(f"{path} holds no state")
    return states
