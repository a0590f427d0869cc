"""Growth in two bits a state, in memory and from disk, against the hash store's."""

import errno
import os

import numpy as np
import pytest

from cayleyd.compute import Cpu
from cayleyd.engine.growth import growth
from cayleyd.engine.layers import Shell, listed_layers
from cayleyd.errors import OutOfMemory
from cayleyd.families.recognise import named
from cayleyd.tables.cosets import layers
from disguises import beside, built_in, of_rows
from helpers import budget, plain_distances, small_problem
from puzzle_makers import sparse, torus

MODULE = "cayleyd.engine.growth"
CASES = {
    "symmetric": (named("topspin_9/4"), None),
    "directed": (of_rows(named("lrx_8").generators[[0, 2]]), None),
    "twisting": (sparse(5, 1, twists=3), None),
    "signed": (named("burnt_pancake_6"), None),
    "many symmetries": (torus(3, 3), None),
    "coloured": (named("lrx_12"), np.arange(12) // 3),
    "two orbits": (beside(named("lrx_5").generators, named("lrx_6").generators), None),
    "many moves": (
        of_rows([np.r_[:it, it + 1, it, it + 2 : 17] for it in range(16)]),
        np.arange(17).clip(12),
    ),
    "a small subgroup": (of_rows([it[it] for it in built_in("cube_3:qtm").generators]), None),
}


@pytest.fixture
def ranked(monkeypatch, tmp_path):
    """Counts with and without a table, and says whether one was used."""

    def count(puzzle, goals):
        goals = np.array(np.arange(puzzle.cells) if goals is None else goals, np.uint16)
        grown, grow = [], layers.Search._grow
        monkeypatch.setattr(layers.Search, "_grow", lambda it: grown.append(grow(it)))
        monkeypatch.setattr(f"{MODULE}.ENTRIES_A_STORED_STATE", 1e18)
        ends = []
        for stored in 1e18, 1:
            monkeypatch.setattr(f"{MODULE}.LEAST_STORED", stored)
            ends.append([*growth(puzzle, goals, Cpu(), tmp_path, budget(3))][-1])
        monkeypatch.setattr(layers.Search, "_grow", grow)
        return *ends, bool(grown)

    return count


@pytest.fixture
def on_disk(monkeypatch):
    def refuse(*_):
        raise OutOfMemory

    def small(shape, _, *rest):
        return layers.OnDisk(shape, 8 * shape[0] * shape[1] // 2, *rest)

    monkeypatch.setattr(f"{MODULE}.InMemory", refuse)
    monkeypatch.setattr(f"{MODULE}.OnDisk", small)


@pytest.mark.parametrize("place", ["memory", "disk"])
@pytest.mark.parametrize("case", CASES)
def test_a_table_gives_the_layers_of_a_store(case, place, ranked, request, tmp_path):
    if place == "disk":
        request.getfixturevalue("on_disk")
    stored, counted, used = ranked(*CASES[case])
    assert used and counted == stored and stored.complete and not any(tmp_path.iterdir())


def test_random_generators_and_several_goals(ranked):
    tables = 0
    for seed in range(120):
        problem = small_problem(seed)
        other = problem.puzzle.play(problem.goal, np.zeros(1, np.int32))
        stored, counted, used = ranked(
            problem.puzzle, [problem.goal, other, problem.start][: 1 + seed % 3]
        )
        assert counted == stored
        tables += used
    assert tables > 20


def test_a_full_disk_ends_the_count_with_its_reason(ranked, on_disk, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "posix_fallocate", full)
    stored, counted, _ = ranked(named("lrx_8"), None)
    assert not counted.complete and "No space" in counted.reason
    assert counted.layers == stored.layers[: len(counted.layers)]


def test_a_table_past_the_memory_budget_goes_on_disk(tmp_path):
    puzzle, goal = named("topspin_11/4"), np.arange(11, dtype=np.uint16)
    *_, counted = growth(puzzle, goal, Cpu(), tmp_path, budget(2, 3 << 20))
    assert counted.complete and sum(counted.layers) == 19_958_400


def layers_of(puzzle, goals, wanted, folder, toward=False):
    found = listed_layers(puzzle, goals, wanted, toward, folder, budget())
    shells = [it for it in found if isinstance(it, Shell)]
    pairs = [(tuple(state), it.distance) for it in shells for state in it.states.tolist()]
    assert len(dict(pairs)) == len(pairs)
    return dict(pairs)


@pytest.mark.parametrize("on_disk", [False, True])
@pytest.mark.parametrize("case", CASES)
def test_a_table_lists_the_states_that_a_hash_store_does(case, on_disk, monkeypatch, tmp_path):
    puzzle, goal = CASES[case]
    goals = np.array([np.arange(puzzle.cells) if goal is None else goal], np.uint16)
    monkeypatch.setattr(f"{MODULE}.LEAST_STORED", 10**18)
    depth = len(list(growth(puzzle, goals, Cpu(), tmp_path, budget()))[-1].layers) - 1
    stored = [layers_of(puzzle, goals, it, tmp_path) for it in (4, depth, depth + 1)]
    assert stored[0] and stored[1] and not stored[2]

    def no_room(*_):
        raise OutOfMemory

    listing, calls = layers.Search.last_layer, []
    monkeypatch.setattr(layers.Search, "last_layer", lambda it: calls.append(1) or listing(it))
    monkeypatch.setattr(f"{MODULE}.LEAST_STORED", 1)
    monkeypatch.setattr(f"{MODULE}.ENTRIES_A_STORED_STATE", 10**18)
    if on_disk:
        monkeypatch.setattr(f"{MODULE}.InMemory", no_room)
    assert [layers_of(puzzle, goals, it, tmp_path) for it in (4, "antipodes")] == stored[:2]
    assert len(calls) == 2


@pytest.mark.parametrize("seed", range(60))
def test_layers_are_those_of_plain_search(seed, monkeypatch, tmp_path):
    monkeypatch.setattr(f"{MODULE}.LEAST_STORED", 1 + seed % 5)
    problem = small_problem(seed)
    puzzle, goals = problem.puzzle, np.stack([problem.goal, problem.start][: 1 + seed % 2])
    for toward, graph in (False, puzzle), (True, of_rows(puzzle.backward)):
        plain = [plain_distances(graph, goal) for goal in goals]
        least = {it: min(one.get(it, 10**9) for one in plain) for some in plain for it in some}
        assert layers_of(puzzle, goals, "all", tmp_path, toward) == least
        last = {it: far for it, far in least.items() if far == max(least.values())}
        assert layers_of(puzzle, goals, "antipodes", tmp_path, toward) == last
