"""No method claims more than plain search shows, on the smallest and most awkward puzzles."""

import numpy as np
import pytest

from cayleyd.engine.methods import METHODS
from cayleyd.families.recognise import named
from cayleyd.puzzles.definition import define
from cayleyd.puzzles.problem import Problem
from helpers import plain_distance, scrambled, solve

SMALLEST = (
    "lrx_2 lrx_3 lrx_6 topspin_3/3 topspin_5/4 topspin_6/3 pancake_2 pancake_3 pancake_6 "
    "burnt_pancake_1 burnt_pancake_4 reversals_2 reversals_6 cube_1 wreath_3 wreath_4 "
    "rings_2/0/2/0 rings_2/1/2/1 rings_3/1/4/2 globe_1/1 globe_2/1 globe_3/1"
)
PROVERS = "auto", "bfs", "bidirectional", "optimal"


def tampered(puzzle, random):
    """Nearly the family: a move is idle, repeated or missing, and all are in another order."""
    rows = list(random.permutation(puzzle.generators))
    rows = [[*rows, np.arange(puzzle.cells)], [*rows, rows[0]], rows[1:] or rows][
        random.integers(3)
    ]
    return define("tampered", {f"m{move}": row for move, row in enumerate(rows)})


def awkward_problem(seed):
    random = np.random.default_rng(seed)
    puzzle = named(random.choice(SMALLEST.split()))
    puzzle = tampered(puzzle, random) if seed % 2 else puzzle
    labels = random.permutation(puzzle.cells) % random.choice([2, 3, puzzle.cells, puzzle.cells])
    problem = scrambled(puzzle, seed, 30, labels, int(random.choice([0, 0, 0, 1, 2, 3])))
    start = problem.start if seed % 3 else random.permutation(problem.goal)
    return Problem(puzzle, start, problem.goal, problem.wildcards)


@pytest.mark.parametrize("seed", range(80))
def test_bounds_and_verdicts_are_true(seed):
    problem = awkward_problem(seed)
    distance = plain_distance(problem)
    for name, method in METHODS.items():
        if name == "shorten" or method.objection(problem):
            continue
        result = solve(problem, name, work=30 if name in PROVERS else 0.01)
        if distance is not None:
            assert result.outcome != "unreachable" and result.lower_bound <= distance, name
        if name in PROVERS:
            assert result.outcome == ("unreachable" if distance is None else "optimal"), name
