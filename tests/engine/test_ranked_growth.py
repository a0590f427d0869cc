"""Growth in two bits a state, in memory and from disk, against the hash store's."""

import errno
import os

import numpy as np
import pytest

from cayleyd.compute import Cpu
from cayleyd.engine.growth import growth
from cayleyd.errors import OutOfMemory
from cayleyd.families.recognise import named
from cayleyd.tables.cosets import layers
from disguises import beside, built_in, of_rows
from helpers import budget, small_problem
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
