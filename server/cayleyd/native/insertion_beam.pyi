"""Paths are tidy, and `price` is the moves that a 3-cycle is expected to cost. Each function
returns its work too, and no path if 3-cycles cannot make one."""

from collections.abc import Sequence

from cayleyd.arrays import Word
from cayleyd.native.budget import Budget
from cayleyd.native.orbits import Orbits

def insert(
    problem: Orbits,
    paths: Sequence[Word],
    allowance: int,
    width: int,
    price: float,
    seed: int,
    work: float,
    hurry: Budget,
    budget: Budget,
) -> tuple[Word | None, float]:
    """Inserts 3-cycles into `paths` until one leaves at most `allowance` cells wrong.

    After the first step the width follows the `work` that is left. It is 1 once `hurry` is over.
    """

def in_turn(
    problem: Orbits, word: Word, allowances: Sequence[int], price: float, seed: int, budget: Budget
) -> tuple[Word | None, float]:
    """Greedily solves one orbit after another, each but for its allowance."""

def stages(
    problem: Orbits, orbit: int, allowance: int, width: int, price: float, seed: int, budget: Budget
) -> tuple[list[tuple[int, Word]], float]:
    """Words that solve more and more of one orbit, each with the most cells it leaves wrong."""
