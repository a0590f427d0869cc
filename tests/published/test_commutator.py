import math

import numpy as np
import pytest

from cayleyd.engine import Engine
from cayleyd.errors import BadInput
from cayleyd.events import Outcome, Progress
from cayleyd.families.recognise import named
from cayleyd.published.commutator.prefix import Prefix
from cayleyd.puzzles.definition import define
from cayleyd.puzzles.group import order
from cayleyd.puzzles.pieces import pieces
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.task import unheard
from helpers import budget, events, plain_distance, scrambled, search_of, small_problem, solve

QUICK = {"swaps": 20_000, "depth": 2, "rounds": 1}


def disguised(name, forward_only=False):
    """A family's puzzle as a user's own generators, with its cells shuffled."""
    puzzle = named(name)
    place = np.random.default_rng(0).permutation(puzzle.cells)
    generators = {
        move: place.argsort()[generator[place]].tolist()
        for move, generator in zip(puzzle.move_names, puzzle.generators, strict=True)
        if not (forward_only and move.startswith("-"))
    }
    return define(f"own {name}", generators), place


def assert_solved(problem, **options):
    result = solve(problem, "commutator", **QUICK | options)
    assert result.path is not None, result.reason
    assert problem.solved_by(result.path)
    return result.path


@pytest.mark.parametrize("name", ["globe_1/6", "globe_3/5", "globe_4/4"])
@pytest.mark.parametrize("like", [1, 4])
@pytest.mark.parametrize("hemispheres", [False, True])
def test_globes_of_any_parity_are_solved(name, like, hemispheres):
    puzzle = named(name)
    for seed in range(4):
        problem = scrambled(puzzle, seed, goal=np.arange(puzzle.cells) // like)
        assert len(assert_solved(problem, hemispheres=hemispheres)) < 9 * puzzle.cells


@pytest.mark.parametrize("name", ["cube_3", "cube_4"])
@pytest.mark.parametrize("coloured", [False, True])
def test_a_users_own_cube_is_solved(name, coloured):
    puzzle, place = disguised(name)
    goal = place // (puzzle.cells // 6) if coloured else None
    for seed in range(3):
        assert_solved(scrambled(puzzle, seed, 1000 + seed, goal))


def test_no_inverse_is_invented():
    puzzle, _ = disguised("globe_1/4", forward_only=True)
    assert not puzzle.undirected
    assert_solved(scrambled(puzzle, 0))


def test_pieces_are_twisted_in_their_places():
    puzzle = named("cube_3")
    edges = next(kind for kind in pieces(puzzle) if kind.shape[1] == 2)
    goal = np.arange(puzzle.cells, dtype=np.uint16)
    for count in 2, 4, 12:
        start = goal.copy()
        start[edges[:count]] = edges[:count, ::-1]
        assert_solved(Problem(puzzle, start, goal), depth=0)


def test_two_like_pieces_take_up_an_odd_swap():
    goal = np.minimum(np.arange(24), 22).astype(np.uint16)
    start = goal[[7, 1, 2, 3, 4, 5, 6, 0, *range(8, 24)]]
    assert_solved(Problem(named("globe_1/6"), start, goal), depth=0, swaps=0)


@pytest.mark.parametrize("method", ["commutator", "staged"])
def test_wildcards_cover_what_no_move_can_solve(method):
    puzzle = named("topspin_11/4")
    goal = np.arange(11, dtype=np.uint16)
    start = scrambled(puzzle, 0).start[[1, 0, *range(2, 11)]]
    assert solve(Problem(puzzle, start, goal), method).outcome == Outcome.UNREACHABLE
    problem = Problem(puzzle, start, goal, 2)
    assert problem.wrong_cells(solve(problem, method, rounds=1).path) == 2


def test_wildcards_save_moves():
    strict, wild = (scrambled(named("globe_3/5"), 0, wildcards=count) for count in (0, 12))
    assert len(assert_solved(wild)) < len(assert_solved(strict))


def test_small_problems_are_solved_wherever_every_three_cycle_is_a_word():
    for seed in range(200):
        problem = small_problem(seed)
        result = solve(problem, "commutator", **QUICK)
        if plain_distance(problem) is None:
            assert result.path is None
        elif 2 * order(problem.puzzle, budget()) >= math.factorial(max(4, problem.puzzle.cells)):
            assert problem.solved_by(result.path), seed
        else:
            assert result.outcome != Outcome.UNREACHABLE


def test_a_puzzle_without_three_cycles_is_given_up():
    ring = define("ring", {"turn": np.roll(range(12), 1).tolist(), "flip": list(range(12))[::-1]})
    result = solve(scrambled(ring, 0, 7), "commutator")
    assert result.outcome == Outcome.GAVE_UP
    assert "cycles just three pieces" in result.reason


def test_hemispheres_need_a_globe():
    with pytest.raises(BadInput, match="needs a globe"):
        solve(scrambled(named("lrx_8"), 0), "commutator", hemispheres=True)


def test_phases_are_streamed():
    stream = events(scrambled(named("globe_3/5"), 0), "commutator", hemispheres=True, **QUICK)
    phases = dict.fromkeys(event.phase for event in stream if isinstance(event, Progress))
    assert list(phases)[:2] == ["database", "parity"]
    assert {"hemispheres: prefix", "hemispheres: commutators", "pieces: commutators"} <= set(phases)


def test_too_little_memory_is_an_outcome():
    result = solve(scrambled(named("globe_1/16"), 0), "commutator", engine=Engine(memory=4 << 20))
    assert result.outcome == Outcome.GAVE_UP
    assert "memory" in result.reason


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_the_prefix_ends_where_no_word_of_its_depth_solves_more(depth):
    puzzle = named("globe_1/3")
    problem = scrambled(puzzle, depth)
    word = unheard(Prefix(problem, np.empty(0, np.int64), depth, search_of(problem)).run(""))
    states = puzzle.play(problem.start, word)[None]
    right = np.sum(states == problem.goal)
    assert right > np.sum(problem.start == problem.goal)
    for _ in range(depth):
        states = states[:, puzzle.generators].reshape(-1, puzzle.cells)
        assert (states == problem.goal).sum(axis=1).max() <= right
