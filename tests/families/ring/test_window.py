from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from cayleyd.families.recognise import named
from cayleyd.families.ring import debts
from cayleyd.families.ring import guide as window
from cayleyd.families.ring.lifts import least_swaps
from cayleyd.native.beam import Beam
from cayleyd.native.window import REACH, Window
from cayleyd.puzzles.definition import define
from cayleyd.puzzles.reachability import obstacle
from guiding import disguised, finished, path_of, sample
from helpers import plain_distances, scrambled, search_of, solve

RINGS = [f"topspin_{n}/{k}" for n in (24, 25, 26) for k in (2, 3, 4, 5, 6, 7, 9)]


def mixed(name, seed=0, **settings):
    return scrambled(named(name), seed, length=20_000, **settings)


@pytest.mark.parametrize("name", ["lrx_7", "topspin_8/4", "topspin_8/3", "topspin_7/3"])
def test_small_rings_come_close_to_breadth_first_search(name):
    found, least = [], []
    for problem, distance in sample(name, 30):
        search = search_of(problem)
        configs = islice(window.ring_configs(search), 4)
        paths = [path_of(search, config, 200) for config in configs]
        assert all(problem.solved_by(path) for path in paths)
        found.append(min(map(len, paths)))
        least.append(distance)
    assert sum(least) <= sum(found) < 1.4 * sum(least)


@pytest.mark.parametrize("name", ["lrx_4", "lrx_5", "lrx_6", "lrx_7"])
def test_the_bound_on_swaps_never_passes_the_distance(name):
    met = 0
    for problem, distance in sample(name, 800):
        bound = next(window.ring_configs(search_of(problem))).bound
        assert bound <= distance
        met += 0 < bound == distance
    assert met


@pytest.mark.parametrize("n", [6, 7])
def test_least_swaps_against_breadth_first_search(n):
    cells = np.arange(n, dtype=np.uint16)
    swaps = {str(i): np.roll(np.r_[1, 0, 2:n] + i, i) % n for i in range(n)}
    distances = plain_distances(define("swaps", swaps), cells)
    for state in distances:
        least = min(distances[state[turn:] + state[:turn]] for turn in range(n))
        assert least_swaps(np.array(state, np.uint16), cells) == least


@pytest.mark.parametrize("name", [*RINGS, "lrx_64", "lrx_65", "topspin_130/4", "topspin_24/22"])
def test_both_directions_give_valid_paths(name):
    problem = mixed(name, goal=np.random.default_rng(0).permutation(named(name).cells))
    search = search_of(problem)
    configs = list(islice(window.configs(search), 2))
    assert len(configs) == 2
    assert all(problem.solved_by(path_of(search, config, 40)) for config in configs)


@pytest.mark.parametrize("name", RINGS)
def test_debts_exist_just_where_the_state_is_reachable(name):
    problem, random = mixed(name), np.random.default_rng(1)
    n, k = problem.puzzle.sizes
    for _ in range(12):
        start, cells = problem.start.copy(), random.permutation(n)[:2]
        start[cells] = start[cells[::-1]]
        problem = replace(problem, start=start)
        chosen = debts.choose_debts(start, problem.goal, k, random)
        assert (chosen is None) == bool(obstacle(problem, search_of(problem).budget))
        if chosen is None:
            problem = mixed(name)
        else:
            assert chosen.owed.sum() == 0
            assert ((np.arange(n) + chosen.owed - chosen.home) % n == start).all()


@pytest.mark.parametrize("n", [5, 16, 33])
def test_squared_debts_against_balancing_each_offset(n):
    random = np.random.default_rng(n)
    ahead = (random.permutation(n) - np.arange(n)) % n
    slow = [(debts._balanced((ahead + offset) % n, random) ** 2).sum() for offset in range(n)]
    assert debts._squared_debts(ahead).tolist() == slow


def plain_score(tables, owed):
    """What the tables add to the score."""
    n, cells = len(owed), np.arange(len(owed))
    drift, apart, beside, toll = (lambda x, table=table: table[x + REACH * n] for table in tables)
    by_token = owed[np.argsort((cells + owed) % n)]
    return int(
        drift(owed).sum()
        + np.abs(toll(cells + owed) - toll(cells)).sum()
        + apart(1 + by_token - np.roll(by_token, -1)).sum()
        + beside(1 + np.roll(owed, -1) - owed).sum()
    )


def plain_extent(owed, home):
    busy = np.union1d(np.flatnonzero(owed), [home])
    return len(owed) + 1 - np.diff(np.r_[busy, busy[0] + len(owed)]).max()


@pytest.mark.parametrize("name", ["lrx_70", "topspin_64/4", "topspin_25/5", "topspin_129/6"])
@pytest.mark.parametrize("length", [60, 20_000])
def test_incremental_scores_against_scoring_afresh(name, length):
    problem, random = scrambled(named(name), 1, length), np.random.default_rng(2)
    n, k, span = problem.puzzle.cells, (*problem.puzzle.sizes, 2)[1], 5
    chosen = debts.choose_debts(problem.start, problem.goal, k, random)
    x = np.arange(-REACH * n, REACH * n + 1)
    noise = random.integers(9, size=(3, len(x)))
    tables = (9 * np.abs(x) + noise[0], *noise[1:], np.cumsum(random.integers(3, size=n)[x % n]))
    guide, budget = Window(n, k, chosen.home, span, *tables, 0, 7, 0), search_of(problem).budget
    beam = Beam(guide, guide.row(chosen.owed), 20, 0, budget)
    beam.advance(2**60, 150, 150, budget)
    owed, head = chosen.owed.copy(), 0
    for action in beam.actions():
        extent = plain_extent(owed, chosen.home)  # a child is charged its parent's arc
        head += action // 2 - span
        if action % 2:
            cells = (head + np.arange(k)) % n
            owed[cells] = (owed[cells] - np.arange(k - 1, -k, -2))[::-1]
    change = plain_score(tables, owed) - plain_score(tables, chosen.owed)
    assert beam.best_score == (3 << 30) + change + 7 * extent


@pytest.mark.parametrize("name", ["lrx_30", "topspin_30/4", "topspin_31/4", "topspin_30/5"])
@pytest.mark.parametrize("colours", [2, 20])
def test_repeated_labels(name, colours):
    for seed in range(4):
        goal = np.random.default_rng(seed).integers(colours, size=named(name).cells)
        problem = mixed(name, seed, goal=goal)
        search = search_of(problem, seed)
        assert problem.solved_by(path_of(search, next(window.configs(search)), 30))


def test_a_run_that_stops_short_is_finished_by_rule():
    problem = mixed("topspin_40/4")
    search = search_of(problem)
    for config in islice(window.configs(search), 2):
        beam = finished(search, config, 30, cost_limit=100)
        assert beam.remaining < 0
        assert problem.solved_by(config.spell(beam))


@pytest.mark.parametrize("name", ["lrx_40", "topspin_40/4"])
def test_threads_do_not_change_the_path(name):
    searches = [search_of(mixed(name), threads=threads) for threads in (1, 2)]
    one, two = (path_of(search, next(window.configs(search)), 600) for search in searches)
    assert one.tolist() == two.tolist()


def test_nothing_is_yielded_off_large_rings():
    for name in "topspin_14/4", "topspin_30/29", "lrx_6000":
        assert list(window.configs(search_of(scrambled(named(name), 1)))) == []


def test_the_method_beats_the_rule_on_a_file_of_the_same_moves():
    problem = scrambled(disguised("topspin_50/4"), 1, length=50_000)
    result = solve(problem, "beam", width=300)
    assert len(result.path) < 0.8 * len(solve(problem, "constructive").path)
