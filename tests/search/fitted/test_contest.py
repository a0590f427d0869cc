"""The contest among guides, as requests, warming and an idle daemon drive it."""

import math
import threading
from contextlib import suppress
from itertools import pairwise

import pytest

from cayleyd.engine import Engine
from cayleyd.errors import OutOfTime
from cayleyd.events import Outcome, Progress
from cayleyd.memory import Memory
from cayleyd.search.fitted import contest as contests
from cayleyd.search.fitted import levels
from cayleyd.search.fitted.winners import Winners
from cayleyd.tables.cache import Tables
from cayleyd.tables.disk import Disk
from cayleyd.tables.patterns import refined
from disguises import built_in
from helpers import budget, events, scrambled, solve

CUBE = refined(scrambled(built_in("cube_3:htm"), 0))


def winners_of(problem, directory=None):
    return Winners(problem, Tables(Memory(1 << 30), Disk(directory)), budget())


def fitting(found):
    return [it for it in found if isinstance(it, Progress) and it.phase == "fitting a guide"]


def fitted_tables(engine):
    return [it for it in engine.status().tables if it.description.startswith("fitted")]


@pytest.fixture
def quick_levels(monkeypatch):
    quick = tuple(levels.Level(0.1, min(2, it.candidates), 2) for it in levels.LEVELS[:5])
    monkeypatch.setattr(contests, "LEVELS", quick)
    monkeypatch.setattr(contests.Contest, "over", False)  # so little fitting may well lose


@pytest.mark.usefixtures("quick_levels")
def test_each_level_tries_its_own_kind_of_candidate_against_the_best_so_far():
    contest = (winners := winners_of(CUBE)).contest
    winners.get(levels.VARIANTS_LEVEL, budget())
    tried = [[it.candidate for it in ranking] for ranking in contest.rankings]
    assert {len(it.phases) for it in tried[0]} == {0, 1}
    assert any(len(it.phases) == 2 for it in tried[levels.CHAINS_LEVEL])
    assert any(it.by_beams for it in tried[levels.BEAMS_LEVEL])
    assert any(it.variant for it in tried[levels.VARIANTS_LEVEL])
    for earlier, later in pairwise(tried):
        assert earlier[0] in later or not earlier[0].phases
    for ranking in contest.rankings:
        assert ranking[0].length == min(it.length for it in ranking)


@pytest.mark.usefixtures("quick_levels")
def test_a_contest_that_is_cut_short_again_and_again_ends_the_same():
    whole, halting, seconds = winners_of(CUBE), winners_of(CUBE), 0.0
    whole.get(1, budget(threads=1))
    while len(halting.contest.rankings) < 2:
        with suppress(OutOfTime):
            halting.get(1, budget(threads=3).share(seconds := seconds + 0.01))
    assert seconds > 0.01
    assert halting.contest.rankings == whole.contest.rankings


def test_a_stored_level_is_not_fitted_again_and_a_damaged_one_is(tmp_path, monkeypatch):
    (first := winners_of(CUBE, tmp_path)).get(0, budget())
    with monkeypatch.context() as patch:
        patch.setattr(contests, "Training", None)
        patch.setattr(contests, "Trial", None)
        (second := winners_of(CUBE, tmp_path)).get(0, budget())
    for file in tmp_path.iterdir():
        file.write_bytes(file.read_bytes()[:-1] + b"?")
    (third := winners_of(CUBE, tmp_path)).get(0, budget())
    assert first.contest.rankings == second.contest.rankings == third.contest.rankings


def test_counted_work_gives_one_path_cold_and_warm(tmp_path):
    problem, engine = scrambled(built_in("cube_3:htm"), 3), Engine(tmp_path, 2 << 30, threads=3)
    cold = events(problem, "beam", work=7, engine=engine)
    assert fitting(cold)
    assert fitted_tables(engine)
    for other in engine, Engine(tmp_path, 2 << 30, threads=1):
        result = solve(problem, "beam", work=7, engine=other)
        assert (result.path.tolist(), result.work) == (cold[-1].path.tolist(), cold[-1].work)
    assert (result.outcome, result.lower_bound) == (Outcome.SOLVED, 1)
    assert len(result.path) <= 20


def test_warming_fits_a_guide():
    puzzle, engine = built_in("cube_3:htm"), Engine(memory=2 << 30, threads=2)
    assert fitting(engine.warm(puzzle, CUBE.goal, engine.budget(math.inf)))
    assert fitted_tables(engine)


def test_an_idle_daemon_goes_on_fitting():
    winners = winners_of(CUBE)
    winners.finish_later(0, threads=2)
    for thread in threading.enumerate():
        if thread.name == "tables":
            thread.join()
    assert winners.warmest is not None


@pytest.mark.parametrize("name", ["topspin_12/4", "lrx_24", "cube_2"])
def test_nothing_is_fitted_for_a_small_puzzle_or_one_with_its_own_guide(name):
    engine = Engine(memory=1 << 30)
    assert not fitting(events(scrambled(built_in(name), 0), "beam", work=7, engine=engine))
