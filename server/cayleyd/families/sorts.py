"""Families in which a textbook sort gives a shortest path, where all labels differ."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations

import numpy as np

from cayleyd import limits
from cayleyd.arrays import Indices, State, Word
from cayleyd.events import Bound, Solution
from cayleyd.families.family import Family
from cayleyd.families.guessing import Generators, Guess
from cayleyd.families.members import Form, Moves, require
from cayleyd.families.runs import Unaligned
from cayleyd.native.budget import Budget
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.puzzle import Puzzle
from cayleyd.schedule.task import Search, Steps
from cayleyd.search.exact import proof, provers
from cayleyd.search.stabiliser.alphabet import TooLong
from cayleyd.tables.cache import Tables

Sort = Callable[[Puzzle, Indices], Word]
"""Takes each token's place in the goal, which it may change."""


def coxeter(n: int) -> Moves:
    """Swaps of neighbours in a row."""
    require(n >= 2, "coxeter_n needs n >= 2")
    moves = Moves(n - 1, n)
    for cell in range(n - 1):
        moves.add_cycles(f"({cell},{cell + 1})", (cell, cell + 1))
    return moves


def _insertion_sort(_: Puzzle, places: Indices) -> Word:
    """Each swap puts one pair in order."""
    passed = [int(np.count_nonzero(places[:cell] > it)) for cell, it in enumerate(places)]
    if sum(passed) > limits.PATH_MOVES.value:
        raise TooLong
    runs = (np.arange(cell - 1, cell - 1 - it, -1) for cell, it in enumerate(passed))
    return np.concatenate([*runs], dtype=np.int32)


def all_transpositions(n: int) -> Moves:
    """Every swap of two cells."""
    require(n >= 2, "all_transpositions_n needs n >= 2")
    moves = Moves(math.comb(n, 2), n)
    for one, other in combinations(range(n), 2):
        moves.add_cycles(f"({one},{other})", (one, other))
    return moves


def _cycle_sort(puzzle: Puzzle, places: Indices) -> Word:
    """Each swap splits a cycle."""
    names = []
    for cell in range(len(places)):
        while (home := places[cell]) != cell:
            places[cell], places[home] = places[home], home
            names.append(f"({cell},{home})")
    return puzzle.word(names)


def stars(n: int) -> Moves:
    """Sk swaps the first cell with cell k."""
    require(n >= 2, "stars_n needs n >= 2")
    moves = Moves(n - 1, n)
    for cell in range(1, n):
        moves.add_cycles(f"S{cell}", (0, cell))
    return moves


def _star_sort(_: Puzzle, places: Indices) -> Word:
    """The first cell's token goes home. Once that is there, it opens the next cycle."""
    cells = []
    for wrong in range(1, len(places)):
        while cell := places[0] or wrong * (places[wrong] != wrong):
            places[0], places[cell] = places[cell], places[0]
            cells.append(cell)
    return np.array(cells, np.int32) - np.int32(1)


def block_interchange(n: int) -> Moves:
    """I[i,j,k,l] exchanges the cells from i to j with those from k to l."""
    require(n >= 2, "block_interchange_n needs n >= 2")
    moves = Moves(math.comb(n + 2, 4), n)
    for i, j, k, end in combinations(range(n + 2), 4):
        _interchange(moves.add(f"I[{i},{j - 1},{k - 1},{end - 2}]"), i, j, k - 1, end - 1)
    return moves


def _interchange(row: State | Indices, i: int, j: int, k: int, end: int) -> None:
    row[i:end] = np.concatenate([row[k:end], row[j:k], row[i:j]])


def _block_sort(puzzle: Puzzle, places: Indices) -> Word:
    """Christie's: the least token that is out of place joins the one before it, and the greatest
    that it passes joins the one after. Each move makes two more cycles in the cycle graph."""
    n, names = len(places), []
    for first in range(n):
        if places[first] != first:
            cells = np.append(places.argsort(), n)
            j, k = first + 1 + int(places[first : cells[first]].argmax()), int(cells[first])
            end = int(cells[places[j - 1] + 1])
            _interchange(places, first, j, k, end)
            names.append(f"I[{first},{j - 1},{k},{end - 1}]")
    return puzzle.word(names)


def _star(generators: Generators) -> Indices:
    swaps = generators.rows[generators.supports == 2]
    return np.argsort(-(swaps != np.arange(generators.cells)).sum(axis=0), kind="stable")


def _as_they_are(generators: Generators) -> Indices:
    return np.arange(generators.cells)


def _guesses(
    form: Form,
    moves: Callable[[int], int],
    order: Callable[[Generators], Indices | None],
    generators: Generators,
) -> Iterator[Guess]:
    size = generators.cells
    if len(generators.rows) >= moves(size) and (cells := order(generators)) is not None:
        yield generators.as_member(form.member(size), cells, Unaligned)


def _by_rule(sort: Sort, problem: Problem, _: Tables, __: Budget) -> Word:
    """Like labels keep their order."""
    places = np.empty(problem.puzzle.cells, np.int64)
    places[problem.start.argsort(kind="stable")] = problem.goal.argsort(kind="stable")
    return sort(problem.puzzle, places)


def _prove(sort: Sort, search: Search) -> Steps:
    if search.problem.distinct and not search.problem.wildcards:
        path = _by_rule(sort, search.problem, search.tables, search.budget)
        yield from (Solution(path, provers.NAME), Bound(len(path)))
    yield from proof.prove(search)


def _family(
    build: Callable[[int], Moves],
    sort: Sort,
    moves: Callable[[int], int],
    order: Callable[[Generators], Indices | None],
) -> Family:
    """`moves` counts a member's, and `order` guesses which of a user's cells are the member's."""
    guesses = partial(_guesses, form := Form(build), moves, order)
    return Family((form,), guesses, partial(_by_rule, sort), proof=partial(_prove, sort))


SORTS = (
    _family(block_interchange, _block_sort, lambda n: math.comb(n + 2, 4), _as_they_are),
    _family(all_transpositions, _cycle_sort, lambda n: math.comb(n, 2), _as_they_are),
    _family(coxeter, _insertion_sort, lambda n: n - 1, Generators.row),
    _family(stars, _star_sort, lambda n: n - 1, _star),
)
