"""Word tables and stabiliser chains on disk."""

import numpy as np
import pytest

from cayleyd.engine import Engine
from cayleyd.native.budget import Budget
from cayleyd.published.commutator.seeds import SeedSearch
from cayleyd.puzzles.definition import define
from cayleyd.search.stabiliser import table
from cayleyd.tables import disk, three_cycles
from helpers import budget, posed, scrambled, solve

RING = list(range(20))
DIRECTED = scrambled(define("lx", {"L": [*RING[1:], 0], "X": [1, 0, *RING[2:]]}), 0)


@pytest.fixture(autouse=True)
def all_is_saved(monkeypatch):
    monkeypatch.setattr(disk, "LEAST_SECONDS", 0)


def cold(problem, method, folder):
    return solve(problem, method, work=0.02, engine=Engine(folder, 1 << 30)).path.tolist()


def forbid(monkeypatch):
    for owner, maker in (table, "build"), (three_cycles, "_rings"), (SeedSearch, "run"):
        monkeypatch.setattr(owner, maker, lambda *_: pytest.fail("a table was built again"))


@pytest.mark.parametrize(
    ("problem", "method"),
    [
        *((posed(name), "chain") for name in ("cube_3", "globe_2/4", "wreath_12", "lrx_2")),
        (DIRECTED, "chain"),
        *((posed(name), "insertion") for name in ("cube_4", "globe_3/5", "file of globe_2/4")),
    ],
)
def test_a_table_from_disk_gives_the_path_of_a_fresh_one(problem, method, tmp_path, monkeypatch):
    fresh = cold(problem, method, tmp_path)
    forbid(monkeypatch)
    assert cold(problem, method, tmp_path) == fresh


@pytest.mark.parametrize("method", ["chain", "insertion"])
@pytest.mark.parametrize(
    "harm",
    [
        lambda data: data[:-200] + bytes([data[-200] ^ 1]) + data[-199:],
        lambda data: data[:8] + b"\xff" + data[9:],
        lambda data: data[:-1],
        lambda data: data + b"more",
        lambda _: b"",
    ],
)
def test_a_damaged_table_is_built_again(method, harm, tmp_path, monkeypatch):
    problem = posed("globe_1/4")
    fresh = cold(problem, method, tmp_path)
    for path in tmp_path.iterdir():
        path.write_bytes(harm(path.read_bytes()))
    assert cold(problem, method, tmp_path) == fresh
    forbid(monkeypatch)
    assert cold(problem, method, tmp_path) == fresh


def test_another_release_has_arrays_of_its_own(tmp_path, monkeypatch):
    def cached(value):
        return disk.Disk(tmp_path).arrays("one", lambda: [np.array(value)], budget())

    assert cached(1) == cached(2) == [1]
    monkeypatch.setattr(disk, "__version__", "later")
    assert cached(2) == [2]


class Pressed(Budget):
    """It never ends, but always seems about to."""

    remaining = 0.0


def test_a_rushed_chain_is_neither_saved_nor_used_for_counted_work(tmp_path, monkeypatch):
    problem, engine, fill = posed("cube_3"), Engine(tmp_path, 1 << 30), table._fill
    expected = cold(problem, "chain", None)
    pressed = Pressed(60, 1, budget().memory)
    monkeypatch.setattr(table, "_fill", lambda *given: fill(*given[:-1], pressed))
    solve(problem, "chain", seconds=60, engine=engine)
    assert [held.rushed for held in engine._tables.held()] == [True]
    assert list(tmp_path.iterdir()) == []
    assert solve(problem, "chain", work=0.02, engine=engine).path.tolist() == expected
