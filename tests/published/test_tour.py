from itertools import permutations

import numpy as np
import pytest

from cayleyd.published.orbits.tour import saved, tour
from helpers import budget


@pytest.mark.parametrize("words", range(1, 10))
def test_the_tour_is_the_best_of_all_orders(words):
    random = np.random.default_rng(words)
    savings = random.integers(1, 7, (words, words)) * (random.random((words, words)) < 0.3)
    order, _ = tour(savings, 5.0, budget())
    assert order[0] == 0
    assert sorted(order) == list(range(words))
    best = max(saved(savings, [0, *rest]) for rest in permutations(range(1, words)))
    assert saved(savings, order) == best
