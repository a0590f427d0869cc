from collections.abc import Sequence

from cayleyd.arrays import Word
from cayleyd.native.budget import Budget
from cayleyd.native.orbits import Orbits

def mend(
    problem: Orbits,
    paths: Sequence[Word],
    chosen: Sequence[int],
    allowance: int,
    width: int,
    price: float,
    seed: int,
    budget: Budget,
) -> list[Word]:
    """Inserts 3-cycles into tidy `paths` until the chosen orbits have `allowance` wrong cells.

    `price` is the moves that a 3-cycle is expected to cost. Returns the few shortest results,
    shortest first, or none if 3-cycles cannot do it.
    """

def stages(
    problem: Orbits, orbit: int, allowance: int, width: int, price: float, seed: int, budget: Budget
) -> list[tuple[int, Word]]:
    """Words that solve more and more of one orbit, each with the most cells it leaves wrong."""

def loosen(problem: Orbits, word: Word, orbit: int, cuts: int, seed: int) -> Word:
    """Takes up to `cuts` of the orbit's 3-cycles out of a tidy word, each making it shorter."""
