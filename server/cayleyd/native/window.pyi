import numpy as np
from numpy.typing import ArrayLike, NDArray

from cayleyd.arrays import Indices
from cayleyd.native.beam import Guide

REACH: int
"""Each table has an entry for every integer from `-REACH * n` to `REACH * n`."""

class Window(Guide):
    """Guides a ring of `n` cells with flips of `k`. `window.pyx` says what actions are.

    A state scores the sum of:
    - for each token, `drift` at its debt, and the change in `toll` from its cell to its end;
    - for each token, `apart` at how many cells ahead of it the next token of the goal lies;
    - for each cell, `beside` at how many cells ahead of its token the next cell's is to end;
    - `arc` for each cell of the arc where work is left, and `astray` for each from it to the head;
    - less `swap` for each flip so far, which where k is 2 counts the pairs out of order.

    No run may lower the score by 3 * 2^30.
    """

    def __init__(
        self,
        n: int,
        k: int,
        home: int,
        span: int,
        drift: ArrayLike,
        apart: ArrayLike,
        beside: ArrayLike,
        toll: ArrayLike,
        swap: int,
        arc: int,
        astray: int,
        jumps: bool = False,
        belt: bool = False,
    ) -> None: ...
    def row(self, owed: Indices) -> NDArray[np.uint8]:
        """The ring whose cells hold tokens with these debts, with the head at cell 0."""
