"""Built-in puzzles as a user might bring them: in other cells, and with other moves."""

import numpy as np

from cayley.v1 import puzzle_pb2
from cayleyd.puzzles.definition import define
from cayleyd.wire.definitions import given


def built_in(name):
    """The name may have a metric, and a choice of moves."""
    return given(puzzle_pb2.Puzzle(name=name)).puzzle


def of_rows(rows, goal=None):
    return define("file", {f"m{move}": np.asarray(row) for move, row in enumerate(rows)}, goal)


def shuffled(puzzle, seed=0):
    random = np.random.default_rng(seed)
    old = random.permutation(puzzle.cells)
    rows = old.argsort()[random.permutation(puzzle.generators)[:, old]]
    return of_rows(rows, puzzle.goal and [puzzle.goal[cell] for cell in old])


def with_moves(puzzle, words):
    """Each word is the names of some moves, joined by spaces."""
    cells = np.arange(puzzle.cells, dtype=np.uint16)
    return of_rows([puzzle.play(cells, puzzle.word(word.split())) for word in words], puzzle.goal)


def on_cells(puzzle, cells):
    """Only those cells, which the moves keep among themselves."""
    places = np.zeros(puzzle.cells, np.int64)
    places[cells] = np.arange(len(cells))
    return of_rows(places[puzzle.generators[:, cells]])


def beside(*tables):
    """The same moves on several sets of cells at once."""
    offsets = np.cumsum([0, *(table.shape[1] for table in tables)])
    return of_rows(np.hstack([table + at for table, at in zip(tables, offsets, strict=False)]))
