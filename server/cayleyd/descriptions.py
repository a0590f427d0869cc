"""What `status` says of a table, with its puzzle's name apart, since that may be private."""

from typing import NamedTuple


class Description(NamedTuple):
    template: str
    """Has `{}` where the puzzle's name belongs."""
    puzzle: str = ""

    def naming(self, puzzle: str) -> str:
        return self.template.format(puzzle)

    def __str__(self) -> str:
        return self.naming(self.puzzle)
