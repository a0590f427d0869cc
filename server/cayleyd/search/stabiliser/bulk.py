"""First paths for thousands of problems of one puzzle, at a few microseconds each.

The problems become group elements all at once, and each is then one call of a chain that has no
3-cycles and no Python between its levels.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, State, Word
from cayleyd.native.budget import Budget
from cayleyd.puzzles.pieces import companions, orbit_numbers, pieces
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.puzzle import Puzzle
from cayleyd.search.stabiliser.table import WordTable, build
from cayleyd.tables.cache import Key, Tables

MOST_PIECES, MOST_CELLS = 32, 200
"""In an orbit, and in all. Beyond them the chain takes long to build, and its words to send."""
MOST_MOVES = 5000
CHUNK = 2048
"""Problems between looks at the clock. More saves little."""


def paths(problems: Sequence[Problem], tables: Tables, budget: Budget) -> Iterator[Word | None]:
    """One for each problem, or None where it finds none. Nothing if the puzzle is too large."""
    puzzle = problems[0].puzzle
    if puzzle.cells > MOST_CELLS or max(map(len, pieces(puzzle))) > MOST_PIECES:
        return
    key = Key(WordTable, (puzzle.digest, "without 3-cycles"))
    table = tables.get(key, lambda own: build(puzzle, None, 1, own, patient=True), budget)
    spelled = [*np.arange(puzzle.moves, dtype=np.int32)[:, None]]
    spelled += [it.undoing for it in table.alphabet.relations if it.cost <= MOST_MOVES]
    if len(spelled) < table.alphabet.letters.moves:
        return
    for first in range(0, len(problems), CHUNK):
        budget.check()
        chunk = problems[first : first + CHUNK]
        starts, goals = np.array([it.start for it in chunk]), np.array([it.goal for it in chunk])
        homes = np.empty_like(starts)
        np.put_along_axis(homes, _order(puzzle, starts), _order(puzzle, goals), axis=1)
        fitting = (np.take_along_axis(goals, homes, axis=1) == starts).all(axis=1)
        homes = np.ascontiguousarray(table.base.argsort()[homes[:, table.base]], np.uint16)
        for row, fits in zip(homes, fitting.tolist(), strict=True):
            cost, word = table.chain.solve(row, 0, 0, MOST_MOVES) if fits else (math.inf, None)
            if word is None or cost > MOST_MOVES:
                yield None
            elif table.alphabet.relations and len(word):
                yield np.concatenate([spelled[letter] for letter in word.tolist()])
            else:
                yield word


def _order(puzzle: Puzzle, states: State) -> Indices:
    """Each state's cells, sorted by their orbits and by the labels of their whole pieces."""
    keys: list[NDArray[Any]] = [states[:, column] for column in companions(puzzle).T]
    orbits = np.broadcast_to(orbit_numbers(puzzle), states.shape)
    return np.lexsort([*keys, states, orbits])
