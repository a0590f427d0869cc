"""Finds transposons. The moves of two cells link the row."""

import math
from collections.abc import Iterator

from cayleyd.families.guessing import Generators, Guess
from cayleyd.families.runs import Unaligned
from cayleyd.families.transposon.moves import TRANSPOSONS


def guesses(generators: Generators) -> Iterator[Guess]:
    size = generators.cells
    if len(generators.rows) >= math.comb(size + 1, 3) and (row := generators.row()) is not None:
        yield generators.as_member(TRANSPOSONS.member(size), row, Unaligned)
