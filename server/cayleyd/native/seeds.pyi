from cayleyd.arrays import Indices, Word
from cayleyd.native.budget import Budget
from cayleyd.native.turns import TurnSet

class Seeds:
    """Of several orbits. No word that it keeps is a rotation or the inverse of another."""

    def __init__(
        self,
        turns: TurnSet,
        orbit_of: Indices,
        piece_of: Indices,
        twists: Indices,
        most: int,
        most_sparse: int,
    ) -> None:
        """A piece is named by one of its cells. Cells of no orbit have the number `len(twists)`."""
    def list_commutators(self, work: int, budget: Budget) -> None:
        """The work counts cells looked up."""
    def add_copies(self, renamings: Word, budget: Budget) -> None:
        """Tries its words with other moves: a row has one for each layer's forward turn."""
    def shortest(self, orbit: int) -> int | None: ...
    def seeds(self, orbit: int, most: int | None = None) -> list[Word]:
        """The shortest first."""
    def sparse(self, orbit: int) -> list[Word]:
        """Words that move a few more of its pieces, with `most_sparse` for each number."""
