"""Moves that are worked out, against the same moves in a list."""

import math

import numpy as np
import pytest

from cayleyd.errors import BadInput, PastLimit
from cayleyd.families.recognise import named
from cayleyd.families.stack.moves import reversals
from cayleyd.families.transposon.moves import transposons
from cayleyd.puzzles.implicit import ImplicitPuzzle
from cayleyd.puzzles.problem import Problem
from helpers import shared_engine, solve

HUGE = ["transposons_2343", "transposons_300", "reversals_2000", "reversals_30000"]


@pytest.mark.parametrize("build", [transposons, reversals])
@pytest.mark.parametrize("n", [2, 3, 11])
def test_they_are_those_of_the_list(build, n):
    listed, puzzle = named(f"{build.__name__}_{n}"), ImplicitPuzzle("p", build(n), "", n)
    every = np.arange(listed.moves, dtype=np.int32)
    assert listed.listed and puzzle.spell(every) == list(listed.move_names)
    assert (puzzle.word(listed.move_names) == every).all()
    assert (puzzle.rows(every) == listed.generators).all()
    word, state = np.random.default_rng(n).choice(every, 50), np.arange(n, dtype=np.uint16)
    assert (puzzle.play(state, word) == listed.play(state, word)).all()


@pytest.mark.parametrize("name", HUGE)
def test_numbers_and_names_agree(name):
    puzzle = named(name)
    word = np.random.default_rng(0).integers(puzzle.moves, size=200, dtype=np.int32)
    word[:2] = 0, puzzle.moves - 1
    assert not puzzle.listed and (puzzle.word(puzzle.spell(word)) == word).all()


@pytest.mark.parametrize(
    "move",
    ["T[0,0,300]", "T[2,1,5]", "T[1,5,5]", "T[01,2,3]", "R[1,2,3]", "T[1,2]", "", "T[1,2,3,4]"],
)
def test_a_name_that_is_no_move_is_refused(move):
    with pytest.raises(BadInput, match="has no move"):
        named("transposons_300").word([move])


@pytest.mark.parametrize(("name", "most"), [("transposons_400", 202), ("reversals_700", 699)])
@pytest.mark.parametrize("labels", [2, 1000])
def test_they_are_solved_and_never_listed(name, most, labels):
    puzzle, engine = named(name), shared_engine()
    goal = (np.arange(puzzle.cells) % labels).astype(np.uint16)
    [[start]] = engine.scramble(puzzle, goal, None, 1, 0, engine.budget(60))
    path = solve(problem := Problem(puzzle, start, goal), work=0.1).path
    assert problem.solved_by(path) and len(path) <= most
    assert engine.info(puzzle, engine.budget(1)).order == math.factorial(puzzle.cells)
    assert "generators" not in vars(puzzle)


def test_a_method_that_needs_the_list_says_so():
    start = np.roll(np.arange(400, dtype=np.uint16), 1)
    with pytest.raises(PastLimit, match="needs every move of transposons_400 listed"):
        solve(Problem(named("transposons_400"), start, np.sort(start)), "bfs")
