"""Asks a daemon about its built-in puzzles, and each question only once."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

from cayley import calls
from cayley.calls import Call
from cayley.puzzles import Definition, Row
from cayley.reports import Family, Outline

KEPT_OUTLINES, KEPT_MOVES = 4096, 8


class Remote:
    def __init__(self, ask: Callable[[Call[Any, Any]], Any]) -> None:
        self.ask = ask
        self._families = cache(lambda: ask(calls.families()))
        self._outline = lru_cache(KEPT_OUTLINES)(lambda *it: ask(calls.outline(*it)))
        self._inverses = lru_cache(KEPT_MOVES)(lambda name: ask(calls.inverses(name)))

    def families(self) -> list[Family]:
        return list(self._families())

    def outline(self, name: str, cells: int = 0) -> Outline:
        found: Outline = self._outline(name, cells)
        return found

    def inverses(self, name: str) -> dict[str, str]:
        found: dict[str, str] = self._inverses(name)
        return found

    def definition(self, name: str) -> Definition:
        found: Definition = self.ask(calls.definition(name))
        return found

    def verify(self, rows: list[Row]) -> list[str | None]:
        return list(self.ask(calls.verify(rows)))
