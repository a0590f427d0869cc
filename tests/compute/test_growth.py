"""Growth from the nearest of several goals."""

from collections import Counter

import numpy as np
import pytest

from cayleyd.engine.growth import growth
from helpers import plain_distances, small_problem


@pytest.mark.parametrize("seed", range(6))
def test_growth_from_several_goals_counts_what_plain_search_finds(compute, budget, seed, tmp_path):
    problem, random = small_problem(seed), np.random.default_rng(seed)
    goals = np.stack([problem.goal, problem.start, random.permutation(problem.goal), problem.goal])
    nearest = {}
    for goal in goals:
        for state, distance in plain_distances(problem.puzzle, goal).items():
            nearest[state] = min(distance, nearest.get(state, distance))
    depths = Counter(nearest.values())
    *_, counted = growth(problem.puzzle, goals, compute, tmp_path, budget)
    assert counted.layers == tuple(depths[depth] for depth in range(len(depths)))
