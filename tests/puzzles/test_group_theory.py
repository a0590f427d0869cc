"""Orders, reachability and scrambles, against plain breadth-first search and known cubes."""

import math
from collections import Counter

import numpy as np
import pytest

from cayleyd.families.recognise import named
from cayleyd.native.schreier_sims import Chain
from cayleyd.puzzles.definition import define
from cayleyd.puzzles.group import group_of, order
from cayleyd.puzzles.labels import ranked
from cayleyd.puzzles.pieces import pieces
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.reachability import obstacle
from cayleyd.puzzles.scramble import uniform, walks
from helpers import budget, plain_distance, plain_distances, scrambled, small_problem


def identity(puzzle):
    return np.arange(puzzle.cells, dtype=np.uint16)


def test_small_groups_agree_with_plain_search():
    for seed in range(400):
        problem = small_problem(seed)
        puzzle = problem.puzzle
        assert order(puzzle, budget()) == len(plain_distances(puzzle, identity(puzzle))), seed
        assert (obstacle(problem, budget()) is None) == (plain_distance(problem) is not None), seed


def with_giants(random):
    """Orbits of eight or nine cells that are free, tied by parity, alike, or tied to blocks."""
    size, kind = random.integers(8, 10), random.integers(4)
    generators = {}
    for name in "ab":
        first = random.permutation(size)
        second = [
            random.permutation(8),
            random.permutation(3),
            first,
            (2 * first[:, None] + (np.arange(2) ^ random.integers(2, size=(size, 1)))).ravel(),
        ][kind]
        generators[name] = np.r_[first, size + second]
    return define("giants", generators)


@pytest.mark.parametrize("seed", range(40))
def test_giants_agree_with_a_plain_chain(seed):
    random = np.random.default_rng(seed)
    puzzle = with_giants(random)
    plain = Chain(puzzle.generators, 1 << 24)
    plain.verify(budget())
    assert order(puzzle, budget()) == math.prod(plain.orbit_sizes)
    for labels in 2, 6, 1000:
        goal = np.unique(random.integers(labels, size=puzzle.cells), return_inverse=True)[1]
        problem = scrambled(puzzle, seed, 50, goal)
        start, cells = problem.start.copy(), random.permutation(puzzle.cells)[:2]
        start[cells] = start[cells[::-1]]
        for wildcards in 0, 2:
            possible = plain.carry(start, problem.goal, wildcards, budget()) is not None
            reason = obstacle(Problem(puzzle, start, problem.goal, wildcards), budget())
            assert (reason is None) == possible


@pytest.mark.parametrize("name", ["cube_2", "cube_4", "cube_5", "globe_2/6", "topspin_12/5"])
@pytest.mark.parametrize("labels", [2, 6, 1000])
def test_a_scrambled_state_is_never_called_unreachable(name, labels):
    puzzle = named(name)
    problem = scrambled(puzzle, 1, 201, np.arange(puzzle.cells) * labels // puzzle.cells)
    assert obstacle(problem, budget()) is None
    element = group_of(puzzle, budget()).carry(problem, budget())
    assert (problem.start[element] == problem.goal).all()


def cube_with_a_turned_piece(size, stickers, wildcards=0):
    """A scrambled cube in which a corner, or an edge in the middle of its side, was turned."""
    puzzle = named(f"cube_{size}")
    goal = ranked(puzzle.goal)[1]
    shape = {2: (12, 2), 3: (8, 3)}[stickers]
    piece = next(kind for kind in pieces(puzzle) if kind.shape == shape)[0]
    turned = goal.copy()
    turned[piece] = np.roll(goal[piece], 1)
    return Problem(puzzle, scrambled(puzzle, size, 100, turned).start, goal, wildcards)


@pytest.mark.parametrize(
    ("size", "stickers"), [(3, 2), (5, 2), (7, 2), (2, 3), (3, 3), (4, 3), (5, 3), (10, 3)]
)
def test_a_flipped_edge_or_twisted_corner_is_unreachable(size, stickers):
    assert obstacle(cube_with_a_turned_piece(size, stickers), budget())


def test_wildcards_excuse_a_flipped_edge():
    assert obstacle(cube_with_a_turned_piece(3, 2, wildcards=1), budget())
    assert obstacle(cube_with_a_turned_piece(3, 2, wildcards=2), budget()) is None


def test_with_no_time_nothing_is_claimed():
    random = np.random.default_rng(5)
    puzzle = define("fresh", {name: random.permutation(30) for name in "ab"})
    spent = budget()
    spent.cancel()
    assert order(puzzle, spent) is None
    assert obstacle(scrambled(puzzle, 0), spent) is None


@pytest.mark.parametrize(
    ("name", "goal"),
    [("topspin_6/3", range(6)), ("burnt_pancake_3", range(6)), ("lrx_9", [0] * 6 + [1] * 3)],
)
def test_uniform_scrambles_cover_the_states_evenly(name, goal):
    puzzle, goal = named(name), np.array(goal, np.uint16)
    states = plain_distances(puzzle, goal)
    drawn = uniform(puzzle, goal, 50 * len(states), np.random.default_rng(0), budget())
    counts = Counter(map(tuple, drawn.tolist()))
    assert counts.keys() == states.keys()
    assert sum((count - 50) ** 2 / 50 for count in counts.values()) < 1.7 * len(states)


def test_a_walk_can_be_solved_in_as_many_moves_with_no_inverses():
    puzzle = define("directed", {"L": [1, 2, 3, 4, 5, 0], "X": [1, 0, 2, 3, 4, 5]})
    for start in walks(puzzle, identity(puzzle), 3, 20, np.random.default_rng(0), budget()):
        assert plain_distance(Problem(puzzle, start, identity(puzzle))) <= 3
