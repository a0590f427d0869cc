"""Distances between lists of states, through the engine."""

from itertools import count

import numpy as np
import pytest

from cayleyd.engine import Comparison, Engine, Kind
from cayleyd.errors import BadInput
from cayleyd.families.recognise import named
from cayleyd.puzzles.definition import define
from helpers import plain_distances, shared_engine

LABELS = [str(label) for label in range(100)]


def compare(puzzle, a, b, metric, seconds=30, device="cpu", **mode):
    """The entries, one a row, as (row, column, value, kind)."""
    a, b = (np.array(states, np.uint16, ndmin=2) for states in (a, b))
    labels = LABELS[: max(a.max(initial=0), b.max(initial=0)) + 1]
    engine = shared_engine()
    asked = Comparison(puzzle, a, b, labels, metric, **mode)
    blocks = list(engine.distances(asked, device, engine.budget(seconds)))
    assert all(len(block.values) <= 65_536 for block in blocks)
    return np.hstack([[one.rows, one.columns, one.values, one.kinds] for one in blocks]).T


def shuffles(cells, count, seed):
    return np.random.default_rng(seed).random((count, cells)).argsort()


@pytest.mark.parametrize("device", ["cpu", "vulkan"])
def test_the_three_modes_agree_across_blocks(monkeypatch, device):
    monkeypatch.setattr("cayleyd.engine.distances.BAND", 70_000)
    a, b = shuffles(9, 300, 1), shuffles(9, 300, 2)
    task = named("pancake_9"), a, b, "manhattan"
    matrix = np.abs(a[:, None] - b).sum(axis=2)
    expected = [[i, j, value, Kind.EXACT] for (i, j), value in np.ndenumerate(matrix)]
    assert compare(*task, device=device).tolist() == expected
    assert compare(*task, device=device, paired=True).tolist() == expected[::301]
    closest = [
        expected[300 * i + j] for i in range(300) for j in matrix[i].argsort(kind="stable")[:4]
    ]
    assert compare(*task, device=device, nearest=4).tolist() == closest


def test_breakpoints_wrap_around_on_rings_only():
    task = [0, 1, 2, 3, 4, 5], [2, 3, 4, 5, 0, 1], "breakpoints"
    assert compare(named("topspin_6/4"), *task)[0, 2] == 0
    assert compare(named("pancake_6"), *task)[0, 2] == 1


@pytest.mark.parametrize(
    "puzzle",
    [named("topspin_7/4"), define("lx", {"L": [1, 2, 3, 4, 5, 6, 0], "X": [1, 0, *range(2, 7)]})],
)
@pytest.mark.parametrize("colours", [7, 3])
def test_exact_distances_are_those_of_a_plain_search(puzzle, colours):
    a, b = shuffles(7, 3, 3) % colours, shuffles(7, 6, 4) % colours
    b[0] = a[0]
    expected = []
    for i, start in enumerate(a):
        reached = plain_distances(puzzle, start)
        for j, goal in enumerate(map(tuple, b.tolist())):
            found = [reached[goal], Kind.EXACT] if goal in reached else [0, Kind.UNREACHABLE]
            expected.append([i, j, *found])
    assert compare(puzzle, a, b, "exact").tolist() == expected
    assert compare(puzzle, a, b[:3], "exact", paired=True).tolist() == expected[::7]
    expected.sort(key=lambda entry: (entry[0], entry[3], entry[2]))
    closest = [entry for place, entry in enumerate(expected) if place % 6 < 2]
    assert compare(puzzle, a, b, "exact", nearest=2).tolist() == closest


def test_exact_ends_with_lower_bounds_when_time_runs_out():
    entries = compare(named("topspin_60/4"), shuffles(60, 30, 1), shuffles(60, 30, 2), "exact", 0.2)
    assert len(entries) == 900
    assert (entries[:, 3] == Kind.AT_LEAST).all()
    assert (entries[:, 2] >= 1).all()


def test_more_pairs_than_there_is_time_for_still_get_some_proofs(monkeypatch):
    """The budget ends where the fiftieth proof begins."""
    prove, calls = Engine._prove, count(1)

    def counted(self, problem, budget):
        if next(calls) == 50:
            whole.cancel()
        return prove(self, problem, budget)

    monkeypatch.setattr(Engine, "_prove", counted)
    engine, (a, b) = shared_engine(), (shuffles(6, 1000, it).astype(np.uint16) for it in (1, 2))
    whole, asked = engine.budget(60), Comparison(named("lrx_6"), a, b, LABELS[:6], "exact")
    blocks = list(engine.distances(asked, "cpu", whole))
    assert any(((it.kinds == Kind.EXACT) & (it.values > 5)).any() for it in blocks)


@pytest.mark.parametrize(
    ("b", "metric", "mode", "cause"),
    [
        ([0, 1, 2], "hamming", {}, "has 4 cells, but the states of the second list have 3"),
        (np.empty((0, 4)), "hamming", {}, "second list holds no states"),
        ([0, 1, 2, 3], "euclid", {}, "unknown metric 'euclid'"),
        ([[0, 1, 2, 3]] * 2, "hamming", {"paired": True}, "1 and 2 states"),
        ([0, 1, 2, 3], "hamming", {"paired": True, "nearest": 1}, "not both"),
        ([[0, 1, 2, 3], [0, 1, 3, 3]], "exact", {}, "label '2' .* state 2 of the second"),
        ([0, 1, 2, 3], "exact", {"device": "vulkan"}, "does not run on the device vulkan"),
    ],
)
def test_bad_input_names_its_cause(b, metric, mode, cause):
    with pytest.raises(BadInput, match=cause):
        compare(named("lrx_4"), [0, 1, 2, 3], b, metric, **mode)
