"""The stated limits on what a request may hold."""

from dataclasses import dataclass

from cayleyd.errors import PastLimit


@dataclass(frozen=True)
class Limit:
    name: str
    value: int

    def check(self, amount: int) -> None:
        if amount > self.value:
            shown = f"{amount:,}" if amount < 10**60 else "over 10^60"
            raise PastLimit(f"{shown} {self.name} is past the limit of {self.value:,}")


CELLS = Limit("cells", 65_535)
GENERATOR_ENTRIES = Limit("generator entries", 2**27)
MOVES = Limit("different moves", 2**31 - 1)
LISTED_MOVES = Limit("listed moves of a family", 2_000_000)
PATH_MOVES = Limit("moves in a path", 10_000_000)
WALKED_CELLS = Limit("cells in all walks", 2**33)
EDGES = Limit("edges in a list", 10_000_000)
GOALS = Limit("goals", 1_000)
SLACK = Limit("moves of slack", 100)
BATCH_ROWS = Limit("rows in a batch", 1_000_000)
