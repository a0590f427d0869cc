"""What the tests of a running daemon share."""

import random
import time

from cayley import Row

HOPELESS = "topspin_40/4", [(7 * cell + cell // 3) % 23 for cell in range(40)]
"""Breadth-first search would never end on this."""


def eventually(condition):
    deadline = time.monotonic() + 30
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def rings(count, size=40):
    """Rows that get a path at once, and then improve for as long as they are given."""
    draw = random.Random(size)
    return [Row(f"lrx_{size}", draw.sample(range(size), size)) for _ in range(count)]


def endless(client):
    """The id of a job that will not end by itself, and needs little memory."""
    (row,) = rings(1)
    return client.solve_detached(row.puzzle, row.state, time=600)


def write_rows(path, rows):
    lines = (f'{10 + n},"{",".join(map(str, row.state))}"\n' for n, row in enumerate(rows))
    path.write_text("id,permutation\n" + "".join(lines))
    return path
