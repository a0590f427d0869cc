import numpy as np
import pytest

from cayleyd.engine import Engine, Request
from cayleyd.errors import BadInput
from cayleyd.events import Outcome, Progress
from cayleyd.families.recognise import named
from helpers import posed, scrambled, solve


@pytest.mark.parametrize(
    ("method", "name", "options"),
    [("staged", "globe_3/4", {"states": 20_000}), ("commutator", "globe_1/12", {"swaps": 200_000})],
)
def test_a_seed_repeats_on_any_number_of_threads(method, name, options):
    problem = scrambled(named(name), 0)
    one, three = (
        solve(problem, method, engine=Engine(threads=threads), seed=5, rounds=2, **options)
        for threads in (1, 3)
    )
    assert problem.solved_by(one.path)
    assert np.array_equal(one.path, three.path)


@pytest.mark.parametrize(
    ("method", "phase"),
    [
        ("staged", "stages, round 1"),
        ("commutator", "database"),
        ("commutator", "pieces: prefix"),
        ("commutator", "pieces: commutators"),
    ],
)
def test_every_phase_can_be_cancelled(method, phase):
    engine, problem = Engine(threads=1), scrambled(named("globe_1/8"), 0)
    budget = engine.budget(100)
    for event in engine.solve(problem, Request(method), budget):
        if isinstance(event, Progress) and event.phase == phase:
            budget.cancel()
    assert (event.outcome, event.reason) == (Outcome.GAVE_UP, "cancelled")


@pytest.mark.parametrize(
    ("method", "name", "options"),
    [
        ("ici", "topspin_60/4", {"samples": 40}),
        ("hub", "cube_3", {"samples": 40}),
        ("staged", "cube_4", {}),
        ("staged", "wreath_60", {"states": 100}),
        ("commutator", "globe_1/6", {"rounds": 10**9, "swaps": 1000}),
        ("orbits", "globe_3/5", {}),
    ],
)
def test_work_ends_a_method_that_would_go_on(method, name, options):
    assert 0.15 < solve(posed(name), method, work=0.2, **options).work < 0.4


@pytest.mark.parametrize(
    ("method", "name"), [("staged", "pancake_2100"), ("commutator", "lrx_5000")]
)
def test_a_puzzle_past_the_limit_is_refused(method, name):
    with pytest.raises(BadInput, match="the limit is"):
        solve(scrambled(named(name), 0, 3), method)
