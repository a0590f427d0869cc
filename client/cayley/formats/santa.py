"""The puzzles of a Santa problem set: built in, or from the `puzzle_info.csv` beside it."""

import ast
import json
from pathlib import Path

from cayley.errors import BadInput
from cayley.formats.table import read_table
from cayley.puzzles import Definition, labels_of

MISNAMED = {"globe_33/3": ("globe_3/33", 264)}
"""Some copies of Santa's file use this name for that puzzle, which its cells give away."""


class SantaPuzzles:
    def __init__(self, info: Path) -> None:
        self._info = info
        self._texts: dict[str, str] = {}
        self._definitions: dict[str, Definition] = {}
        if info.exists():
            table = read_table(info, ("puzzle_type", "allowed_moves"))
            self._texts = {row["puzzle_type"]: row["allowed_moves"] for _, row in table}

    def find(self, name: str, state: str) -> str | Definition:
        meant = name
        if name in MISNAMED and len(labels_of(state)) == MISNAMED[name][1]:
            meant = MISNAMED[name][0]
        listed = name if name in self._texts else meant
        if listed not in self._texts:
            return meant
        if listed not in self._definitions:
            moves = self._moves(listed)
            self._definitions[listed] = Definition(moves, name=meant, add_inverses=True)
        return self._definitions[listed]

    def _moves(self, name: str) -> dict[str, list[int]]:
        text = self._texts[name]
        try:
            # A syntax tree of megabytes is slow and large, and the usual text is nearly JSON.
            as_json = '"' not in text and "\\" not in text and "(" not in text
            moves = json.loads(text.replace("'", '"')) if as_json else ast.literal_eval(text)
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            moves = None
        if not isinstance(moves, dict):
            raise BadInput(f"{self._info}: the allowed_moves of {name} are no dict of permutations")
        return moves
