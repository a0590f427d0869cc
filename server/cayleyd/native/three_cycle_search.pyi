from cayleyd.arrays import Indices, Word
from cayleyd.native.budget import Budget
from cayleyd.native.straight_line import StraightLinePrograms

class ThreeCycles:
    def __init__(self, programs: StraightLinePrograms, orbits: Indices, widths: Indices) -> None:
        """`orbits` numbers each cell's orbit of pieces, or is -1. `widths` are cells to a piece."""
    def search(self, trials: int, budget: Budget) -> None: ...
    @property
    def costs(self) -> list[float]:
        """For each orbit, the moves of its best 3-cycle so far, or infinity."""
    def word(self, orbit: int) -> Word:
        """That 3-cycle's letters. Its cost must be finite."""
