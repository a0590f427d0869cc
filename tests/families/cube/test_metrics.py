"""Cubes are solved in the moves that the user counts."""

import numpy as np
import pytest

from cayleyd.families.cube.layout import layout
from cayleyd.families.recognise import model_of, named
from cayleyd.native.axes import Axes
from disguises import built_in
from helpers import scrambled, solve

NO_MIDDLE = "cube_5:qtm:U,D,L,R,F,B,2U,2D,2L,2R,2F,2B"


def axes_of(model):
    cube = layout(model.member.sizes[0])
    return Axes(cube.axes, cube.orders, model.member.inverses, model.spelling.metric)


@pytest.mark.parametrize("name", ["cube_4:htm", "cube_5:qtm", "cube_6:stm", "cube_9:htm"])
@pytest.mark.parametrize("seed", range(5))
def test_the_metric_counts_what_the_users_own_path_takes(name, seed):
    puzzle = built_in(name)
    axes, spelling = axes_of(model := model_of(puzzle)), model.spelling
    path = np.random.default_rng(seed).integers(puzzle.moves, size=60, dtype=np.int32)
    word = axes.tidy(spelling.read(path, 10_000))
    assert axes.cost(word) <= len(spelling.spell(word)) <= axes.cost(word) + 4
    assert axes.cost(word) <= len(path)


@pytest.mark.parametrize(
    "name", ["cube_6:htm", "cube_7:qtm", "cube_7:stm", "cube_14:htm", NO_MIDDLE]
)
def test_real_costs_beat_a_translation(name):
    model = model_of(puzzle := built_in(name))
    own = translated = 0
    for problem in (scrambled(puzzle, seed, 3000, puzzle.goal) for seed in range(3)):
        own += len(solve(problem, "insertion", effort=0.8).path)
        word = solve(model.pose(problem), "insertion", effort=0.8).path
        translated += len(model.spelling.spell(word))
    assert own < translated


def test_shorten_improves_on_a_path_that_was_made_for_another_metric():
    model = model_of(puzzle := built_in("cube_7:htm"))
    problem = scrambled(puzzle, 0, 3000, puzzle.goal)
    path = model.spelling.spell(solve(model.pose(problem), work=0.3).path)
    assert len(solve(problem, "shorten", work=1, known=path).path) < 0.95 * len(path)


def test_a_cube_past_the_limit_on_worked_out_moves_has_every_metric():
    assert built_in("cube_75:stm").moves == named("cube_75").moves * 3 // 2
