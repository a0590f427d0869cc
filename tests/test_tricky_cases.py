"""Cases that trip other solvers."""

import math

import numpy as np
import pytest

from cayleyd.errors import BadInput
from cayleyd.events import Outcome
from cayleyd.puzzles.definition import define
from cayleyd.puzzles.families import named
from cayleyd.puzzles.labels import pose
from cayleyd.puzzles.problem import Problem
from helpers import shared_engine, solve


def solve_text(puzzle, start, goal=None):
    return solve(pose(puzzle, start.split(), goal and goal.split()))


def proved_length(result):
    assert result.outcome == Outcome.OPTIMAL
    return len(result.path)


def test_a_swap_is_unreachable_on_an_odd_ring_only():
    odd = solve_text(named("topspin_7/4"), "1 0 2 3 4 5 6")
    assert odd.outcome == Outcome.UNREACHABLE
    assert odd.reason
    assert proved_length(solve_text(named("topspin_6/4"), "1 0 2 3 4 5")) == 11


def test_an_even_state_can_be_unreachable():
    assert solve_text(named("topspin_8/3"), "1 2 0 3 4 5 6 7").outcome == Outcome.UNREACHABLE


def test_repeated_labels_make_up_for_parity():
    result = solve_text(named("topspin_7/4"), "0 0 2 1 3 4 5", "0 0 1 2 3 4 5")
    assert proved_length(result) == 10


def test_no_inverse_is_invented():
    puzzle = define("directed", {"L": [1, 2, 3, 4, 0], "X": [1, 0, 2, 3, 4]})
    assert proved_length(solve_text(puzzle, "1 2 3 4 0")) == 4


def test_a_directed_search_from_the_goal_runs_backward():
    puzzle = define("directed", {"a": [1, 2, 0, 3], "b": [0, 2, 3, 1]})
    assert puzzle.spell(solve_text(puzzle, "2 0 1 3").path) == ["a"]


@pytest.mark.parametrize("extra", [{}, {"I": range(6)}, {"Y": [1, 0, 2, 3, 4, 5]}])
def test_growth_ignores_an_identity_and_a_duplicate(extra):
    lrx, engine = named("lrx_6"), shared_engine()
    puzzle = define("more", dict(zip(lrx.move_names, lrx.generators, strict=True)) | extra)
    *_, growth = engine.growth(puzzle, np.array([0, 0, 0, 1, 1, 1], np.uint16), engine.budget(10))
    assert growth.layers == (1, 2, 3, 4, 4, 3, 2, 1)


def test_different_label_counts_name_the_label():
    with pytest.raises(BadInput, match="'red' occurs 2 times in the state but 1 in the goal"):
        solve_text(named("lrx_3"), "red red blue", "red blue blue")


def test_the_goal_itself_takes_no_moves():
    assert proved_length(solve_text(named("lrx_4"), "0 1 2 3")) == 0


@pytest.mark.parametrize("cells", [16, 17, 64, 65, 256, 257, 300])
def test_four_moves_across_every_packing_width(cells):
    puzzle, goal = named(f"lrx_{cells}"), np.arange(cells, dtype=np.uint16)
    start = puzzle.play(goal, puzzle.word("RXRX"))
    assert proved_length(solve(Problem(puzzle, start, goal))) == 4


def test_an_order_past_64_bits():
    engine = shared_engine()
    assert engine.info(named("lrx_21"), engine.budget(10)).order == math.factorial(21)
