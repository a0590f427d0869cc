"""Wreaths and Hungarian rings: a first path, by commutators wherever they come cheap."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from cayleyd.arrays import Indices, Word
from cayleyd.events import Event, Solution
from cayleyd.native.population import anneal
from cayleyd.native.rings import RingPath
from cayleyd.puzzles.puzzle import Puzzle
from cayleyd.schedule.task import Search
from cayleyd.search import stabiliser
from cayleyd.search.reduce import reduce

LEAST_RING = 8
CELL_WORK = 4e-6
"""At each price."""
FIRST_PRICE, PRICE_STEP = 4.0, 1.4
"""The moves that a solved cell may cost rise by steps. Smaller steps trade time for length."""


def first_path(search: Search, name: str, after: Word | None = None) -> Iterator[Event]:
    """Commutators, and then conjugates of a 3-cycle that the stabiliser chain derives."""
    problem, puzzle = search.problem, search.problem.puzzle
    word = word_of([]) if after is None else after
    rest = replace(problem, start=puzzle.play(problem.start, word))
    word = np.concatenate([word, skeleton(replace(search, problem=rest))])
    if problem.solved_by(word):
        yield Solution(reduce(puzzle, word), name)
        return
    rest = replace(problem, start=puzzle.play(problem.start, word))
    for event in stabiliser.solve(replace(search, problem=rest), stabiliser.ChainOptions(), name):
        if isinstance(event, Solution):
            event = Solution(reduce(puzzle, np.concatenate([word, event.path])), name)
        yield event


def skeleton(search: Search) -> Word:
    """A word that leaves few cells wrong, or none. It is empty unless the rings cross twice."""
    problem, seed = search.problem, int(search.random.integers(2**63))
    rings = rings_of(problem.puzzle)
    cells, smaller = problem.puzzle.cells, min(map(len, rings))
    if smaller < LEAST_RING or sum(map(len, rings)) != cells + 2:
        return word_of([])
    path = RingPath(rings, problem.start, problem.goal, problem.wildcards, False, [], seed)
    price = FIRST_PRICE
    while path.shortest is None and price < cells:  # about what a 3-cycle costs for each cell
        search.work.spend(anneal([path], CELL_WORK * cells, 1.0, price, search.budget))
        price *= PRICE_STEP
    return path.word if path.shortest is None else path.shortest


def rings_of(puzzle: Puzzle) -> list[Indices]:
    """The cells of `l` and of `r`, in order from cell 0."""
    rings = []
    for following in puzzle.generators[::2].tolist():
        ring = [0]
        while following[ring[-1]]:
            ring.append(following[ring[-1]])
        rings.append(np.array(ring))
    return rings


def word_of(turns: list[tuple[int, int]]) -> Word:
    rings, amounts = np.array(turns, np.int32).reshape(-1, 2).T
    word: Word = (2 * rings + (amounts < 0)).repeat(abs(amounts))
    return word
