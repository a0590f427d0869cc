"""The moves of a globe."""

import numpy as np

from cayleyd.families.members import Form, Moves, require


def globe(r: int, c: int) -> Moves:
    """r0, ... shift a row, and f0, ... flip the half that begins at a column."""
    require(r >= 1 and c >= 1, "globe_r/c needs r, c >= 1")
    rows, width = r + 1, 2 * c
    moves = Moves(2 * (rows + width), rows * width)
    grid = np.arange(rows * width).reshape(rows, width)
    for row in range(rows):
        moves.add_cycle(f"r{row}", grid[row])
    off_equator = grid[2 * np.arange(rows) != r]
    for k in range(width):
        half = off_equator[:, np.arange(k, k + c) % width]
        moves.add_pair(f"f{k}", half, np.flip(half))
    return moves


GLOBE = Form(globe, "r/c", (3, 4), lambda r, c: 2 * c * (r + 1))
