"""The method `wreath`, and its annealing held to a plain replay."""

import numpy as np
import pytest

from cayleyd.engine import Engine
from cayleyd.errors import BadInput
from cayleyd.families.recognise import named
from cayleyd.families.wreath.annealing import population
from cayleyd.families.wreath.fallback import rings_of
from cayleyd.families.wreath.three_cycles import seeds
from cayleyd.native.population import anneal
from cayleyd.native.rings import RingPath
from cayleyd.puzzles.group import is_odd, matching
from cayleyd.schedule.work import Allowance
from helpers import scrambled, search_of, shared_engine, solve


def posed(name, coloured, wildcards=0):
    puzzle = named(name)
    goal = (puzzle.goal or np.arange(puzzle.cells) // 5) if coloured else None
    return scrambled(puzzle, 0, 20_000, goal, wildcards)


@pytest.mark.parametrize("name", ["wreath_8", "wreath_21", "rings_9/8/30/2", "rings_12/6/10/5"])
@pytest.mark.parametrize("coloured", [False, True])
def test_annealed_words_are_as_long_and_as_wrong_as_they_say(name, coloured):
    problem, budget = posed(name, coloured, wildcards=4), shared_engine().budget(10)
    turns = [(0, 1), (1, -2)] * 10
    rings = rings_of(problem.puzzle)
    path, other = (
        RingPath(rings, problem.start, problem.goal, 4, False, turns, seed) for seed in range(2)
    )
    before = path.wrong
    for heat, price in (1, 2), (0.8, 6), (0.5, 40):
        assert anneal([path], 0.002, heat, price, budget) >= 0.002
        assert path.shortest is None or problem.solved_by(path.shortest)
        other.imitate(path)
        path, other = other, path
        assert (path.length, path.wrong) == (len(path.word), problem.wrong_cells(path.word))
    assert path.wrong < before


@pytest.mark.parametrize("name", ["wreath_10", "rings_9/8/30/2", "rings_12/5/11/3"])
def test_annealing_leaves_distinct_pieces_in_an_order_that_3_cycles_solve(name):
    problem = posed(name, coloured=False)
    search = search_of(problem)
    for chains in population(search, 12).round(Allowance(search.work, 0.05)):
        for chain in chains:
            assert not is_odd(
                matching(problem.puzzle.play(problem.start, chain.word), problem.goal)
            )


def test_a_population_keeps_its_best_word_from_round_to_round():
    search = search_of(posed("wreath_40", coloured=True))
    words, energies = population(search, 24), []
    for work in 0.1, 0.001, 0, 0.02:
        ends = [
            min(it.energy(24) for it in chains)
            for chains in words.round(Allowance(search.work, work))
        ]
        energies += ends
        assert words.best[0].energy(24) == min(energies)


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
    one, seven = (
        solve(problem, "wreath", engine=Engine(memory=1 << 30, threads=n), work=0.5).path
        for n in (1, 7)
    )
    assert np.array_equal(one, seven)
    assert len(one) <= most


@pytest.mark.parametrize(("name", "cause"), [("lrx_9", "neither"), ("wreath_1100", "2,048")])
def test_other_puzzles_are_refused_with_the_cause(name, cause):
    with pytest.raises(BadInput, match=cause):
        solve(scrambled(named(name), 0, 50), "wreath")
