"""Tells like labels apart, for the families that sort a row of numbered tokens."""

from collections import defaultdict
from itertools import islice
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, State

Tokens: TypeAlias = NDArray[np.int16]
"""For each piece, its place in the goal from 1. Negative for a burnt pancake upside down."""

CANDIDATES = 16
"""Places tried for a repeated label that begins a run: trades time for longer runs."""


def match(
    have: State | Indices,
    want: State | Indices,
    random: np.random.Generator,
    steps: tuple[int, ...] = (1, -1),
) -> Tokens:
    """Sends each piece to a place that wants its label, keeping runs of neighbours together.

    `steps` are the directions in which a run may lie in the goal.
    """
    start, goal = have.tolist(), want.tolist()
    free: dict[int, dict[int, None]] = defaultdict(dict)
    for place in random.permutation(len(goal)).tolist():
        free[goal[place]][place] = None

    def run(place: int, step: int) -> range:
        cell, end = len(places), place
        while cell < len(start) and end in free[start[cell]]:
            cell, end = cell + 1, end + step
        return range(place, end, step)

    places: list[int] = []
    while len(places) < len(start):
        firsts = islice(free[start[len(places)]], CANDIDATES)
        for place in max((run(first, step) for first in firsts for step in steps), key=len):
            del free[goal[place]][place]
            places.append(place)
    return np.array(places, np.int16) + np.int16(1)
