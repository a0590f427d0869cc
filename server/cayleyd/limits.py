"""The stated limits on what a request may hold."""

from dataclasses import dataclass

from cayleyd.errors import PastLimit


@dataclass(frozen=True)
class Limit:
    name: str
    value: int

    def check(self, amount: int) -> None:
        if amount > self.value:
            raise PastLimit(f"{amount:,} {self.name} is past the limit of {self.value:,}")


CELLS = Limit("cells", 65_535)
GENERATOR_ENTRIES = Limit("generator entries", 2**27)
PATH_MOVES = Limit("moves in a path", 10_000_000)
GOALS = Limit("goals", 1_000)
SLACK = Limit("moves of slack", 100)
BATCH_ROWS = Limit("rows in a batch", 1_000_000)
