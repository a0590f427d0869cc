"""The rules, guides and bounds of the sorting families, against breadth-first search."""

from itertools import islice

import numpy as np
import pytest

from cayleyd.events import Bound
from cayleyd.families.recognise import family_of, member_name, named
from cayleyd.families.ring import belt
from cayleyd.families.ring.lifts import Lifts
from cayleyd.native.beam import Beam
from cayleyd.native.swaps import bubble_sort, shaker_sort
from cayleyd.puzzles.problem import Problem
from disguises import shuffled
from helpers import budget, by_rule, plain_distances, scrambled, search_of, solve

EXACT = "coxeter", "stars", "all_transpositions", "block_interchange"
FAMILIES = *EXACT, "lx", "lrx", "rapaport_m2", "transposons"


def with_distances(name, most=400):
    puzzle = named(name)
    goal = np.arange(puzzle.cells, dtype=np.uint16)
    distances = list(plain_distances(puzzle, goal).items())
    for state, distance in distances[:: -1 - len(distances) // most]:
        yield Problem(puzzle, np.argsort(state).astype(np.uint16), goal), distance


def uniform(name, seed, labels=None):
    puzzle, random = named(name), np.random.default_rng(seed)
    goal = (np.arange(puzzle.cells) % (labels or puzzle.cells)).astype(np.uint16)
    return Problem(puzzle, random.permutation(goal), random.permutation(goal))


@pytest.mark.parametrize("family", EXACT)
def test_a_textbook_sort_is_a_shortest_path(family):
    for problem, distance in with_distances(f"{family}_6", 720):
        path = by_rule(problem)
        assert problem.solved_by(path) and len(path) == distance


@pytest.mark.parametrize("name", ["lx_3", "lx_4", "lx_5", "lx_7", "lx_8", "transposons_7"])
def test_a_bound_is_never_past_the_distance_and_mostly_meets_it(name):
    gaps = []
    for problem, distance in with_distances(name):
        steps = family_of(problem.puzzle).proof(search_of(problem))
        gaps.append(distance - next(it for it in steps if isinstance(it, Bound)).length)
    assert min(gaps) == 0 and gaps.count(0) > 0.85 * len(gaps)


@pytest.mark.parametrize("n", range(5, 9))
def test_the_rule_for_lx_keeps_within_the_diameter(n):
    longest = max(len(by_rule(problem)) for problem, _ in with_distances(f"lx_{n}", 1500))
    assert longest == (3 * n * n - 8 * n + (9 if n % 2 else 12)) // 4


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("labels", [None, 1, 2, 5])
def test_a_rule_reaches_any_goal(family, labels):
    for n in [*range(2 + (family == "lx"), 12), 24]:
        problem = uniform(f"{family}_{n}", n, labels)
        assert problem.solved_by(by_rule(problem))


@pytest.mark.parametrize("n", [4, 5, 6, 7, 30, 61, 130])
def test_the_longest_element_of_lrx_takes_its_conjectured_length(n):
    start = np.array([1, 0, *range(n - 1, 1, -1)], np.uint16)
    problem = Problem(named(f"lrx_{n}"), start, np.sort(start))
    assert len(by_rule(problem)) == n * (n - 1) // 2


@pytest.mark.parametrize("seed", range(20))
def test_each_lift_takes_the_swaps_that_it_counts(seed):
    random = np.random.default_rng(seed)
    lifts = Lifts(random.permutation(n := int(random.choice([3, 4, 9, 16, 300]))))
    for lift in random.integers(n, size=5).tolist():
        ends = lifts.ends(lift)
        assert ends.sum() == n * (n - 1) // 2 and np.ptp(ends - np.arange(n)) <= n
        for edges in bubble_sort(ends, 10**6), shaker_sort(ends, -1, 10**6):
            assert len(edges) == lifts.swaps[lift]


@pytest.mark.parametrize("n", [5, 6, 15, 16, 70])
@pytest.mark.parametrize("labels", [None, 3])
def test_the_belts_guide_counts_the_moves_that_it_spells(n, labels):
    for seed in range(4):
        problem = uniform(f"rapaport_m2_{n}", seed, labels)
        for config in islice(belt.belt_configs(search_of(problem, seed)), 2):
            run = Beam(config.guide, config.start, 20, 0, budget())
            run.advance(2**62, 2**62, 2**62, budget())
            path = config.spell(run)
            assert problem.solved_by(path) and config.bound <= len(path)
            assert len(path) <= run.cost + run.remaining + 1


@pytest.mark.parametrize(
    ("name", "most"),
    [
        ("lx_40", 0.62 * 40**2),
        ("rapaport_m2_40", 0.56 * 40**2),
        ("rapaport_m2_41", 0.56 * 41**2),
        ("transposons_20", 11),
        ("coxeter_30", 300),
        ("stars_30", 36),
        ("all_transpositions_20", 19),
    ],
)
def test_a_file_of_the_same_moves_does_as_well(name, most):
    puzzle = shuffled(named(name))
    assert member_name(puzzle) == name
    start = np.random.default_rng(0).permutation(puzzle.cells).astype(np.uint16)
    problem = Problem(puzzle, start, np.sort(start))
    path = solve(problem, work=0.2).path
    assert problem.solved_by(path) and len(path) <= most


@pytest.mark.parametrize("name", ["lx_60", "transposons_40", "block_interchange_14", "stars_200"])
def test_a_random_state_is_proved(name):
    assert solve(uniform(name, 1), work=1).outcome == "optimal"


@pytest.mark.parametrize("family", FAMILIES)
def test_wildcards_void_the_bounds(family):
    for seed in range(10):
        problem = scrambled(named(f"{family}_6"), seed, 101, wildcards=3)
        least = solve(problem, "bfs")
        assert solve(problem).lower_bound <= len(least.path)
