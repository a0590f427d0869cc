"""Every row gets a cheap path before any is searched."""

from itertools import islice

import numpy as np
import pytest

from cayleyd.engine import Request, Row, RowResult, batch
from cayleyd.families.recognise import named
from cayleyd.puzzles.problem import Problem
from cayleyd.search.stabiliser import bulk
from helpers import TABLES, budget, plain_distance, posed, scrambled, shared_engine, small_problem


def first_results(rows):
    engine = shared_engine()
    reports = engine.batch(rows, Request(), engine.budget(600))
    return list(islice((it for it in reports if isinstance(it, RowResult)), len(rows)))


def test_rows_get_paths_by_rule_and_known_ones_are_told_before_any_search():
    names = "pancake_40", "lrx_20", "burnt_pancake_9", "reversals_12", "topspin_20/4"
    rows = [Row(posed(name, seed)) for seed in range(3) for name in names]
    swapped = Problem(named("lrx_3"), *np.array([[1, 0, 2], [0, 1, 2]], np.uint16))
    results = first_results([Row(swapped, np.array([2, 2, 2], np.int32)), *rows])
    assert sorted(it.index for it in results) == list(range(16))
    assert [it.result.method for it in results] == ["constructive"] * 15 + ["given"]
    assert {it.result.work for it in results} == {0}


@pytest.mark.parametrize("name", ["lrx_9", "topspin_12/4", "file of cube_2"])
def test_rows_with_little_time_get_paths_in_bulk(monkeypatch, name):
    for constant, value in ("PRESSED", 1e9), ("BULK_SECONDS", 0), ("BULK_SHARE", 0):
        monkeypatch.setattr(batch, constant, value)
    puzzle = posed(name).puzzle
    rows = [Row(scrambled(puzzle, seed, 60)) for seed in range(300)]
    results = first_results(rows)
    assert [it.index for it in results] == list(range(300))
    assert {it.result.method for it in results[batch.TIMED_ROWS :]} == {"chain"}


@pytest.mark.parametrize("seed", range(40))
def test_a_path_in_bulk_is_valid_and_is_found_wherever_labels_are_distinct(seed):
    first = small_problem(seed)
    random = np.random.default_rng(seed)
    problems = [Problem(first.puzzle, random.permutation(first.goal), first.goal) for _ in range(4)]
    for problem, path in zip(problems, bulk.paths(problems, TABLES, budget()), strict=True):
        if path is not None:
            assert problem.solved_by(path)
        elif problem.distinct:
            assert plain_distance(problem) is None


def test_pieces_are_told_apart_by_their_colours_in_bulk():
    problems = [posed("cube_2", seed) for seed in range(5)]
    paths = bulk.paths(problems, TABLES, budget())
    assert all(it.solved_by(path) for it, path in zip(problems, paths, strict=True))
