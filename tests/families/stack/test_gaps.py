from dataclasses import replace
from itertools import islice, product

import numpy as np
import pytest

from cayleyd.errors import OutOfTime
from cayleyd.events import Bound, Outcome, Solution
from cayleyd.families.recognise import named
from cayleyd.families.stack import guide as gaps
from cayleyd.families.stack.proof import prove
from cayleyd.native.breakpoints import Signs, anneal_signs
from cayleyd.schedule.task import PAUSE
from guiding import disguised, every_state, path_of, sample
from helpers import plain_distance, scrambled, search_of, solve

SMALL = ["pancake_2", "pancake_7", "burnt_pancake_1", "burnt_pancake_5", "reversals_3"]
LARGE = ["pancake_300", "burnt_pancake_130", "reversals_70"]


@pytest.fixture(autouse=True)
def no_general_proof(monkeypatch):
    """It would cover for the proof by gaps."""
    monkeypatch.setattr("cayleyd.search.exact.proof.prove", lambda _: ())


def proof(problem):
    """Its bounds and paths, until they meet."""
    bounds, paths = [], []
    for event in prove(search_of(problem)):
        if isinstance(event, Bound) and event.length not in bounds:
            bounds.append(event.length)
        elif isinstance(event, Solution):
            paths.append(event.path)
            if len(event.path) <= bounds[-1]:
                break
    return bounds, paths


@pytest.mark.parametrize("name", [*SMALL, "reversals_7"])
def test_beams_solve_and_never_bound_too_high(name):
    for problem, distance in sample(name, 150):
        search = search_of(problem)
        for config in islice(gaps.configs(search), 2):
            assert config.bound <= distance
            assert problem.solved_by(path_of(search, config, 8))


@pytest.mark.parametrize("name", SMALL)
def test_proofs_agree_with_breadth_first_search(name):
    for problem, distance in sample(name, 400):
        bounds, (path,) = proof(problem)
        assert bounds == list(range(bounds[0], distance + 1))
        assert len(path) == distance
        assert problem.solved_by(path)


def test_only_rare_hurdles_keep_a_reversal_proof_open():
    proved = 0
    for problem, distance in every_state("reversals_7"):
        bounds, paths = proof(problem)
        assert all(problem.solved_by(path) for path in paths)
        path = min(paths, key=len)
        assert bounds[-1] <= distance <= len(path) <= distance + 1
        proved += bounds[-1] == len(path)
    assert proved > 0.98 * len(every_state("reversals_7"))


def plain_cycles(signed):
    ends = [
        0,
        *(end for t in signed for end in ((2 * t - 1, 2 * t) if t > 0 else (-2 * t, -2 * t - 1))),
    ]
    ends.append(len(ends))
    black = {ends[side]: ends[side ^ 1] for side in range(len(ends))}
    cycles = 0
    while black:
        cycles += 1
        end = next(iter(black))
        while end in black:
            other = black.pop(end)
            del black[other]
            end = other ^ 1
    return cycles


@pytest.mark.parametrize("seed", range(30))
def test_signs_against_trying_them_all(seed):
    random = np.random.default_rng(seed)
    tokens = random.permutation(random.integers(2, 11)) + 1
    most = max(plain_cycles(tokens * signs) for signs in product((1, -1), repeat=len(tokens)))
    row, budget = np.r_[0, tokens, len(tokens) + 1].astype(np.int16), search_of(None).budget
    signs = Signs(row)
    assert signs.ceiling() >= most
    assert signs.reaching(most + 1, 2**60, budget) is None
    assert plain_cycles(signs.reaching(most, 2**60, budget)[1:-1]) == most
    annealed, cycles = anneal_signs(row, 500, seed, budget)
    assert plain_cycles(annealed[1:-1]) == cycles == most


@pytest.mark.parametrize("name", LARGE)
@pytest.mark.parametrize("colours", [0, 2, 9])
def test_any_goal_is_reached_but_only_distinct_labels_give_bounds(name, colours):
    puzzle, random = named(name), np.random.default_rng(colours)
    goal = (
        random.integers(colours, size=puzzle.cells) if colours else random.permutation(puzzle.cells)
    )
    problem = scrambled(puzzle, 1, goal=goal)
    search = search_of(problem)
    for config in islice(gaps.configs(search), 2):
        path = path_of(search, config, 16)
        assert problem.solved_by(path)
        assert config.bound <= len(path) < 1.3 * puzzle.sizes[0]
        assert (config.bound == 0) == bool(colours)


@pytest.mark.parametrize("name", ["pancake_6", "burnt_pancake_4", "reversals_6"])
def test_a_file_of_the_same_moves_is_proved_too(name):
    result = solve(problem := scrambled(disguised(name), 3), "optimal")
    assert result.lower_bound == len(result.path) == plain_distance(problem)


def test_gaps_bound_nothing_beside_a_further_move():
    puzzle = disguised("pancake_6", shortcut=[3, 0, 4, 1, 5, 2])
    for problem in (scrambled(puzzle, seed) for seed in range(10)):
        assert solve(problem, "optimal").lower_bound == plain_distance(problem)


def test_no_bound_where_a_path_could_beat_the_gaps():
    pancakes = named("pancake_6")
    for problem in (
        scrambled(pancakes, 1, wildcards=2),
        scrambled(pancakes, 1, goal=[0, 0, 1, 2, 3, 4]),
    ):
        assert proof(problem) == ([], [])
        assert next(gaps.configs(search_of(problem))).bound == 0


def test_nothing_is_yielded_where_gaps_do_not_apply():
    burnt = scrambled(named("burnt_pancake_3"), 0, length=0)
    mismatched = replace(burnt, start=np.array([1, 0, 2, 3, 4, 5], np.uint16))
    assert list(gaps.configs(search_of(mismatched))) == []
    assert proof(mismatched) == ([], [])


def test_a_run_keeps_only_what_could_beat_the_known_path():
    for problem, distance in sample("pancake_7", 40):
        for known in distance, distance + 2:
            search = search_of(problem)
            search.incumbent.path = np.zeros(known, np.int32)
            path = path_of(search, next(gaps.configs(search)), 1000)
            assert (path is None) == (known == distance > 0)


@pytest.mark.parametrize("name", ["pancake_200", "reversals_200"])
def test_a_proof_that_is_cut_off_claims_nothing(name):
    search = search_of(scrambled(named(name), 1, length=3000))
    search.work.last = True
    steps = prove(search)
    assert isinstance(next(steps), Bound)
    search.budget.cancel()
    with pytest.raises(OutOfTime):
        next(steps)


@pytest.mark.parametrize(("length", "in_reach"), [(20, True), (3000, False)])
def test_reach_goes_by_the_gaps_and_not_by_the_size(length, in_reach):
    search = search_of(scrambled(named("pancake_200"), 1, length))
    search.work.open(0, 1, None)
    assert any(isinstance(it, Solution) for it in iter(prove(search).__next__, PAUSE)) == in_reach


@pytest.mark.parametrize("name", ["pancake_60", "burnt_pancake_40", "reversals_40"])
def test_threads_do_not_change_the_path(name):
    searches = [search_of(scrambled(named(name), 1), threads=threads) for threads in (1, 2)]
    one, two = (path_of(search, next(gaps.configs(search)), 1500) for search in searches)
    assert one.tolist() == two.tolist()


@pytest.mark.parametrize("name", ["pancake_35", "reversals_30"])
def test_the_default_method_proves_random_rows(name):
    assert solve(scrambled(named(name), 2)).outcome is Outcome.OPTIMAL
