"""The reduction of a 4x4x4 cube."""

from itertools import takewhile

import numpy as np
import pytest

from cayleyd.engine.modelled import pose
from cayleyd.families.cube import reduction
from cayleyd.families.cube.reduction import phases
from cayleyd.families.cube.reduction.frame import FACE, TURNS, WIDE, frame
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.task import Pause
from cayleyd.schedule.work import Work
from disguises import built_in
from helpers import TABLES, budget, scrambled, search_of, solve

COLOURS = np.arange(96) // FACE


@pytest.fixture(scope="module")
def tables():
    return TABLES.get(phases.KEY, phases.build, budget())


def state(seed, moves=500):
    return scrambled(frame().cube, seed, moves).start


def played(homes, end):
    held, _ = frame().views[end["origin"]]
    for move in end["path"][: end["length"]]:
        held = held[frame().moves[move]]
    return homes[held]


def first_rounds(problem):
    """The user's path, after slices that pay for the first fitted guide and for the tables."""
    posed, search = pose(problem), search_of(problem, threads=2)
    rounds, fitting = posed.tasks(reduction.tasks(posed.problem, posed.model.spelling.metric))
    for task, slices, outlook in (fitting, [2], 2), (rounds, [1, 0.2], 100):
        steps, search.work.outlook = task.steps(search), outlook
        for size in slices:
            search.work.open(size, 0, None)
            for event in takewhile(lambda it: not isinstance(it, Pause), steps):
                search.incumbent.absorb(event, problem)
    return search.incumbent.path


@pytest.mark.parametrize(("seed", "moves"), [(0, 0), (1, 1), (2, 5), (3, 500), (4, 501)])
def test_a_reduced_cube_has_whole_centres_and_edges(tables, seed, moves):
    homes = state(seed, moves)
    (end, *_) = tables.reduced(frame().starts(homes), 0, Work(), budget())
    faces = (played(homes, end) // FACE).reshape(6, 4, 4)
    assert np.array_equal(faces[:, 1], faces[:, 2])
    assert np.array_equal(faces[:, :, 1], faces[:, :, 2])
    assert end["length"] <= min(27, 2 * moves + 8)


def test_the_ends_are_the_same_on_any_number_of_threads(tables):
    starts = frame().starts(state(5))
    one, many = (tables.reduced(starts, 0.05, Work(), budget(it)) for it in (1, 5))
    assert one.tobytes() == many.tobytes()


@pytest.mark.parametrize("phase", [0, 2])
def test_the_last_moves_of_a_phase_are_found_again(tables, phase):
    """So no distance is too high."""
    random, allowed = (
        np.random.default_rng(phase),
        [m for m, it in enumerate(TURNS) if it.phases > phase],
    )
    for length in range(1, 8 + phase):
        homes = np.arange(96, dtype=np.uint16)
        for move in random.choice(allowed, length):
            homes = homes[frame().moves[move]]
        start = frame().starts(homes)[:1]
        (bound,) = tables.kernel.bounds(phase, start)
        assert any(
            len(tables.kernel.ends(phase, start, it, 1, budget())[0])
            for it in range(bound, length + 1)
        )


def test_the_choice_of_wide_turns_holds_the_cube_as_the_goal_does():
    cube, random = frame(), np.random.default_rng(0)
    wide = [it for it in TURNS if it.layers == WIDE]
    for count in 0, 1, 12:
        turns = [wide[it] for it in random.integers(len(wide), size=count)]
        first, last = (cube.orientations[it] for it in random.integers(24, size=2))
        word = cube.spelled(turns, first, last, len)
        seen = first
        for turn in turns:
            seen = seen[cube.permutation(turn.word)]
        assert np.array_equal(cube.permutation(word)[last], seen)
    assert len(word) == sum(len(it.word) for it in turns)


@pytest.mark.usefixtures("tables")
@pytest.mark.parametrize("seed", range(3))
def test_a_random_cube_takes_under_48_moves(seed):
    puzzle = built_in("cube_4:htm")
    assert len(first_rounds(scrambled(puzzle, seed, 300 + seed, COLOURS))) < 48


@pytest.mark.usefixtures("tables")
def test_any_goal_with_whole_centres_is_reached():
    puzzle = built_in("cube_4:htm")
    goal = COLOURS[frame().moves[3][frame().moves[12]][frame().orientations[7]]]
    problem = scrambled(puzzle, 1, 300, goal)
    assert problem.solved_by(first_rounds(problem))


def test_it_is_left_out_where_it_does_not_apply():
    posed = pose(scrambled(built_in("cube_4:htm"), 1, 9, COLOURS))
    metric, cube = posed.model.spelling.metric, frame().cube
    assert reduction.tasks(posed.problem, metric)
    assert not reduction.tasks(posed.problem, None)
    for goal in np.arange(96), np.arange(96) % 6, COLOURS // 2:
        assert not reduction.tasks(Problem(cube, *[goal.astype(np.uint16)] * 2), metric)


def test_auto_takes_it():
    result = solve(scrambled(built_in("cube_4:htm"), 7, 300, COLOURS), work=14)
    assert (result.method, len(result.path) < 46) == (reduction.NAME, True)
