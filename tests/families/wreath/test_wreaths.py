"""The method `wreath`, and its annealing held to a plain replay."""

import numpy as np
import pytest

from cayleyd.engine import Engine
from cayleyd.errors import BadInput
from cayleyd.families.recognise import named
from cayleyd.families.wreath.fallback import rings_of, word_of
from cayleyd.families.wreath.three_cycles import seeds
from cayleyd.native.rings import RingPath
from helpers import scrambled, shared_engine, solve


def posed(name, coloured, wildcards=0):
    puzzle = named(name)
    goal = (puzzle.goal or np.arange(puzzle.cells) // 5) if coloured else None
    return scrambled(puzzle, 0, 20_000, goal, wildcards)


@pytest.mark.parametrize("name", ["wreath_8", "wreath_21", "rings_9/8/30/2", "rings_12/6/10/5"])
@pytest.mark.parametrize("coloured", [False, True])
def test_annealed_words_are_as_long_and_as_wrong_as_they_say(name, coloured):
    problem, budget = posed(name, coloured, wildcards=4), shared_engine().budget(10)
    turns = [(0, 1), (1, -2)] * 10
    path = RingPath(rings_of(problem.puzzle), problem.start, problem.goal, 4, turns, 0)
    before = path.wrong
    for heat, price in (1, 2), (0.8, 6), (0.5, 40):
        path.anneal(100_000, heat, price, budget)
        word = word_of(path.turns)
        assert (path.length, path.wrong) == (len(word), problem.wrong_cells(word))
        assert path.shortest is None or problem.solved_by(word_of(path.shortest))
    assert path.wrong < before


@pytest.mark.parametrize("name", ["wreath_12", "wreath_60", "rings_20/5/20/5", "rings_9/0/7/0"])
def test_rings_have_seeds(name):
    assert next(seeds(named(name)), None)


def test_rings_that_keep_opposite_pieces_together_have_none():
    assert next(seeds(named("rings_12/6/10/5")), None) is None


@pytest.mark.parametrize(
    "name",
    [
        "wreath_3",
        "wreath_6",
        "wreath_13",
        "wreath_24",
        "rings_2/0/2/0",
        "rings_15/0/12/0",
        "rings_12/6/10/5",
        "rings_25/22/9/1",
    ],
)
@pytest.mark.parametrize(("coloured", "wildcards"), [(False, 0), (False, 3), (True, 0), (True, 2)])
def test_rings_of_any_shape_are_solved(name, coloured, wildcards):
    problem = posed(name, coloured, wildcards)
    assert problem.solved_by(solve(problem, "wreath", effort=0.02).path)


def test_rings_too_large_for_a_word_table_are_solved():
    problem = posed("wreath_140", coloured=True)
    assert problem.solved_by(solve(problem, "wreath", effort=0.05).path)


@pytest.mark.parametrize(("coloured", "most"), [(True, 120), (False, 800)])
def test_paths_are_short_and_alike_on_any_number_of_threads(coloured, most):
    problem = posed("wreath_30", coloured)
    one, two = (
        solve(problem, "wreath", engine=Engine(memory=1 << 30, threads=n), effort=1.1).path
        for n in (1, 2)
    )
    assert np.array_equal(one, two)
    assert len(one) <= most


@pytest.mark.parametrize(("name", "cause"), [("lrx_9", "neither"), ("wreath_1100", "2,048")])
def test_other_puzzles_are_refused_with_the_cause(name, cause):
    with pytest.raises(BadInput, match=cause):
        solve(scrambled(named(name), 0, 50), "wreath")
