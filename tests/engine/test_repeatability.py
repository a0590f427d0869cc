"""One seed and work give one path for one work, whatever the threads and the warm tables."""

import math

import numpy as np
import pytest

from cayleyd.engine import Engine, Request, Row, RowResult
from cayleyd.engine.methods import METHODS
from cayleyd.puzzles.problem import Problem
from helpers import posed, solve

WORK = 0.15
PUZZLES = (
    *("topspin_14/4", "topspin_30/4", "lrx_24", "pancake_70", "burnt_pancake_30", "reversals_70"),
    *("cube_3", "cube_5", "globe_1/4", "globe_3/6", "wreath_21", "wreath_40", "rings_9/2/30/4"),
    "file of globe_2/8",
)
FOR_METHOD = {
    "constructive": "wreath_20",
    "chain": "globe_2/5",
    "orbits": "globe_5/4",
    "insertion": "globe_2/8",
    "wreath": "wreath_20",
    "staged": "globe_1/4",
    "commutator": "globe_1/4",
}


@pytest.fixture(scope="module")
def warm():
    return Engine(memory=1 << 30, threads=7)


@pytest.fixture
def repeats(warm, tmp_path):
    """Runs cold, from the disk cache, and warm after a timed run, each on other threads."""

    def check(run):
        cold, cached = (Engine(tmp_path, 1 << 30, threads) for threads in (1, 2))
        run(warm, None)
        expected, *others = (run(engine, WORK) for engine in (cold, cached, warm))
        assert others == [expected, expected]

    yield check
    warm._tables.close()


def budget_for(engine, work):
    return engine.budget(math.inf if work else WORK)


def gist(result):
    return result.outcome, result.work, result.lower_bound, np.asarray(result.path).tolist()


def solving(problem, method="auto", **more):
    def run(engine, work):
        request = Request(method, seed=3, work=work)
        *_, result = engine.solve(problem, request, budget_for(engine, work), **more)
        assert result.path is not None or not work
        return gist(result)

    return run


@pytest.mark.parametrize("name", PUZZLES)
def test_every_family_repeats(repeats, name):
    repeats(solving(posed(name)))


@pytest.mark.parametrize("method", sorted(METHODS.keys() - {"auto", "shorten", "bound"}))
def test_every_method_repeats(repeats, method):
    repeats(solving(posed(FOR_METHOD.get(method, "topspin_9/4")), method))


@pytest.mark.parametrize("name", ["topspin_18/4", "globe_3/6"])
def test_shortening_repeats(repeats, name):
    problem = posed(name)
    repeats(solving(problem, "shorten", known=solve(problem, "chain").path))


def test_several_goals_repeat(repeats):
    problem = posed("topspin_16/4")
    others = [Problem(problem.puzzle, problem.start, np.roll(problem.goal, n)) for n in (1, 5)]
    repeats(solving(problem, others=others))


def test_a_batch_repeats(repeats):
    names = ["topspin_16/4", "globe_2/5", "pancake_30", "wreath_12", "cube_2", "lrx_30"]
    rows = [Row(posed(name, seed)) for name in names for seed in range(3)]

    def run(engine, work):
        reports = engine.batch(rows, Request(work=work and 4 * work), budget_for(engine, work))
        return {it.index: gist(it.result) for it in reports if isinstance(it, RowResult)}

    repeats(run)


def test_another_seed_gives_another_path():
    one, other = (solve(posed("lrx_30"), work=0.05, seed=seed).path for seed in (1, 2))
    assert one.tolist() != other.tolist()
