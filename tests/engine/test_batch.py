import math

import numpy as np

from cayleyd.engine import Engine, Request, Row, RowResult
from cayleyd.families.recognise import named
from cayleyd.puzzles.problem import Problem
from helpers import scrambled, shared_engine, solve


def reports(rows, work, method="auto"):
    engine = shared_engine()
    heard = engine.batch(rows, Request(method, work=work), engine.budget(math.inf))
    return [report for report in heard if isinstance(report, RowResult)]


def test_every_row_is_solved_before_any_is_polished():
    names = ["topspin_24/4", "cube_3", "pancake_40", "lrx_30"] * 5
    rows = [Row(scrambled(named(name), seed, 3000)) for seed, name in enumerate(names)]
    heard = [report for report in reports(rows, 1) if report.result.path is not None]
    assert {report.index for report in heard[: len(rows)]} == set(range(len(rows)))
    first, last = ({it.index: len(it.result.path) for it in way} for way in (heard[::-1], heard))
    assert sum(last.values()) < sum(first.values())


def test_each_row_has_its_own_outcome():
    ring, goal = named("topspin_7/4"), np.arange(7, dtype=np.uint16)
    rows = [Row(Problem(ring, goal[[1, 0, 2, 3, 4, 5, 6]], goal)), Row(scrambled(ring, 0))]
    outcomes = {report.index: report.result.outcome for report in reports(rows, 30)}
    assert outcomes == {0: "unreachable", 1: "optimal"}


def test_a_known_path_is_never_made_longer_and_a_wrong_one_is_ignored():
    problem = scrambled(named("cube_3"), 1)
    good = solve(problem, "beam", width=20_000, tokens=4).path
    heard = reports([Row(problem, good), Row(problem, good[1:])], 0.2)
    last = {it.index: it.result.path for it in heard}
    assert len(last[0]) <= len(good)
    assert problem.solved_by(last[1])


def test_proofs_that_cannot_end_leave_the_memory_to_tables():
    engine, cube = Engine(memory=1 << 30, threads=2), named("cube_6")
    rows = [Row(scrambled(cube, seed, 300, cube.goal)) for seed in range(16)]
    beside_tables = 0
    for _ in engine.batch(rows, Request("optimal", work=6), engine.budget(math.inf)):
        status = engine.status()
        tables = sum(table.nbytes for table in status.tables)
        beside_tables = max(beside_tables, status.memory_used - tables)
    assert beside_tables < status.memory_limit / 8
