"""What only a daemon knows of the built-in puzzles, and which daemon to ask.

Some notations cannot be read without it, such as a state in cycles.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from typing import Protocol

from cayley.puzzles import Definition, Row
from cayley.reports import Family, Outline


class Directory(Protocol):
    def families(self) -> list[Family]: ...

    def outline(self, name: str, cells: int = 0) -> Outline:
        """With `cells`, the name may be a family's, which then stands for the member with them."""

    def inverses(self, name: str) -> dict[str, str]:
        """For each move, one that undoes it, or else an empty name."""

    def definition(self, name: str) -> Definition: ...

    def verify(self, rows: list[Row]) -> list[str | None]: ...


_ASKED: ContextVar[Directory] = ContextVar("asked")


@contextmanager
def asking(daemon: Directory) -> Iterator[None]:
    token = _ASKED.set(daemon)
    try:
        yield
    finally:
        _ASKED.reset(token)


def directory() -> Directory:
    """Outside any call or command, it is that of a `Client()`, which lies above this module."""
    return _ASKED.get(None) or import_module("cayley.client").Client().directory
