from math import inf

import numpy as np
import pytest

from cayleyd.engine import Request
from cayleyd.errors import BadInput
from cayleyd.families.recognise import named
from cayleyd.puzzles.problem import Problem
from cayleyd.search.reduce import reduce
from cayleyd.search.shorten.hops import hop
from cayleyd.search.shorten.loops import remove_loops
from cayleyd.search.shorten.windows import slide
from helpers import plain_distance, search_of, shared_engine, small_problem, solve


def wandering(puzzle, seed, length, goal=None, wildcards=0):
    """A random word, and the problem that it solves."""
    word = np.random.default_rng(seed).integers(puzzle.moves, size=length, dtype=np.int32)
    identity = np.arange(puzzle.cells, dtype=np.uint16)
    goal = identity if goal is None else goal
    return Problem(puzzle, goal[puzzle.play(identity, word).argsort()], goal, wildcards), word


def shortened(problem, path, work=30, **options):
    engine = shared_engine()
    *_, result = engine.shorten(
        problem, path, Request(options=options, work=work), engine.budget(inf)
    )
    return result


@pytest.mark.parametrize(
    ("name", "word", "reduced"),
    [
        ("topspin_7/4", "L L L L L", "R R"),
        ("topspin_7/4", "L X X R X", "X"),
        ("cube_3", "f0 f2 f0 f1 f0 -f2", "-f0 f1"),
        ("cube_3", "f0 r0 -f0", "f0 r0 -f0"),
        ("reversals_6", "R[0,1] R[3,5] R[0,1]", "R[3,5]"),
    ],
)
def test_moves_cancel_by_order_and_commutation(name, word, reduced):
    puzzle = named(name)
    assert puzzle.spell(reduce(puzzle, puzzle.word(word.split()))) == reduced.split()


def test_every_shortener_keeps_the_path_valid():
    budget = shared_engine().budget(60)
    for seed in range(150):
        small = small_problem(seed)
        problem, word = wandering(small.puzzle, seed, 60, small.goal, small.wildcards)
        paths = [reduce(problem.puzzle, word), remove_loops(problem, word, budget)]
        paths += hop(search_of(problem), word, 2)
        assert all(problem.solved_by(path) and len(path) <= len(word) for path in paths)
        assert len(shortened(problem, word).path) == plain_distance(problem)


def test_deep_hops_find_a_shortest_path():
    problem, word = wandering(named("topspin_7/4"), 1, 200)
    assert len(shortened(problem, word, depth="20").path) == plain_distance(problem)


def test_windows_save_more_than_cancelling():
    problem, word = wandering(named("topspin_12/4"), 2, 400)
    *_, path = slide(problem.puzzle, word, 16, lambda it, _: solve(it, "bidirectional").path)
    assert problem.solved_by(path) and len(path) < len(reduce(problem.puzzle, word))


def test_a_long_path_is_solved_again():
    problem, word = wandering(named("topspin_20/4"), 3, 5000)
    assert len(shortened(problem, word, work=0.3).path) < 120


@pytest.mark.parametrize("method", ["auto", "beam", "bfs", "chain", "ici", "optimal"])
@pytest.mark.parametrize(("known", "wildcards"), [("", 0), ("", 2), ("X X", 0), ("L R", 2)])
def test_a_solved_start_has_a_bound_of_zero_whatever_path_is_known(method, known, wildcards):
    puzzle, goal, engine = named("lrx_5"), np.arange(5, dtype=np.uint16), shared_engine()
    problem = Problem(puzzle, goal[[1, 0, 2, 3, 4]] if wildcards else goal, goal, wildcards)
    path, request = puzzle.word(known.split()), Request(method)
    for *_, result in (
        engine.shorten(problem, path, request, engine.budget(30)),
        engine.solve(problem, request, engine.budget(30), known=path),
    ):
        assert (result.outcome, len(result.path), result.lower_bound) == ("optimal", 0, 0)


def test_a_wrong_path_is_refused():
    problem, word = wandering(named("topspin_9/4"), 4, 30)
    with pytest.raises(BadInput, match="does not solve"):
        shortened(problem, word[:-1])
