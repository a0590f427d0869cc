"""`orbits` and `insertion` as a request sees them."""

from dataclasses import replace

import numpy as np
import pytest

from cayleyd.engine import Engine, Request
from cayleyd.events import Outcome, Progress, Solution
from cayleyd.families.cube import plan
from cayleyd.families.cube.layout import layout
from cayleyd.families.recognise import named
from cayleyd.native.budget import Budget
from cayleyd.search.insertion import inserter
from helpers import events, scrambled, shared_engine, solve

METHODS = "orbits", "insertion"


def cube(size, goal="plain", wildcards=0, seed=0):
    puzzle = named(f"cube_{size}")
    cells = np.arange(puzzle.cells)
    faces = cells // size**2
    labels = {
        "plain": faces,
        "striped": (faces + cells % size**2 % 2) % 6,
        "distinct": cells,
        "two colours": np.random.default_rng(seed).integers(2, size=puzzle.cells),
    }
    return scrambled(puzzle, seed, 100 * size + 1, labels[goal], wildcards)


def length(problem, method, effort=0.01, **options):
    result = solve(problem, method, effort=effort, **options)
    assert result.path is not None, result.reason
    assert problem.solved_by(result.path)
    return len(result.path)


def swapped(problem, a, b):
    start = problem.start.copy()
    start[a], start[b] = problem.start[b], problem.start[a]
    return replace(problem, start=start)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("size", range(1, 8))
@pytest.mark.parametrize("goal", ["plain", "striped", "distinct", "two colours"])
def test_every_small_size_and_goal_is_solved(method, size, goal):
    assert length(cube(size, goal), method) <= 10 * size**2


@pytest.mark.parametrize("method", METHODS)
def test_a_large_cube_needs_no_table_of_its_own(method):
    def word_tables():
        tables = shared_engine().status().tables
        return sorted(it.nbytes for it in tables if "3-cycles of 24" in it.description)

    length(cube(7), method)
    before = word_tables()
    assert length(cube(13, "striped"), method) < 2000
    assert word_tables() == before != []


@pytest.mark.parametrize("seed", range(6))
def test_centres_that_all_differ_bind_the_parity_of_blank_edges(seed):
    size, puzzle = 6, named("cube_6")
    labels = np.zeros(puzzle.cells, int)
    for orbit in layout(size).orbits[2:]:
        labels[orbit.cells] = 1 + orbit.cells
    assert length(scrambled(puzzle, seed, 500 + seed, labels), "insertion") > 0


@pytest.mark.parametrize("method", METHODS)
def test_wildcards_save_moves(method):
    lengths = [length(cube(7, wildcards=count), method) for count in (0, 60, 180)]
    assert lengths[0] > lengths[1] + 30 > lengths[2] + 60


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("size", [3, 5])
def test_a_flipped_edge_is_unreachable_unless_wildcards_pay(method, size):
    middle = size // 2
    flipped = swapped(cube(size), size * (size - 1) + middle, size * size + middle)
    result = solve(flipped, method)
    assert result.outcome == Outcome.UNREACHABLE
    assert result.reason
    assert length(replace(flipped, wildcards=2), method) > 0


@pytest.mark.parametrize("method", METHODS)
def test_wildcards_pay_for_an_odd_orbit_and_for_broken_pieces(method):
    problem, orbits = cube(6, "distinct", wildcards=2), layout(6).orbits
    assert length(swapped(problem, *orbits[-1].cells[:2, 0]), method) > 0
    strays = swapped(problem, orbits[-1].cells[0, 0], orbits[-2].cells[0, 0])
    assert length(strays, method) > 0


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", ["globe_3/4", "globe_2/6"])
def test_globes_are_solved(method, name):
    assert length(scrambled(named(name), 0), method) > 0


def test_each_part_of_orbits_saves_moves():
    problem = cube(14, wildcards=40)
    plain = {"prefix": False, "knapsack": "greedy", "tour": False}
    bare = length(problem, "orbits", 0.05, **plain)
    for part in {"prefix": True}, {"knapsack": "exact"}, {"tour": True}:
        assert length(problem, "orbits", 0.05, **plain | part) < bare


@pytest.mark.parametrize("size", [4, 5])
@pytest.mark.parametrize("goal", ["plain", "striped", "distinct"])
def test_runs_may_start_from_rotated_cores(monkeypatch, size, goal):
    monkeypatch.setattr(plan, "RUN_EFFORT", 1e-5)
    assert length(cube(size, goal), "insertion", 0.05) <= 10 * size**2


def test_a_long_path_is_solved_in_parts(monkeypatch):
    monkeypatch.setattr(inserter, "QUICK_WORK", 1e-4)
    assert length(cube(9, wildcards=9), "insertion", 0.001) > 0


def test_insertion_beats_appending():
    assert length(cube(8), "insertion", 0.1) < 0.9 * length(cube(8), "orbits", 0.1)


@pytest.mark.parametrize("method", METHODS)
def test_a_seed_repeats_on_any_number_of_threads(method):
    engine, request = shared_engine(), Request(method, seed=5, options={"effort": "0.2"})
    length(cube(4), method)
    budgets = [Budget(60, threads, engine.budget(1).memory) for threads in (1, 3)]
    paths = [list(engine.solve(cube(4), request, budget))[-1].path for budget in budgets]
    assert np.array_equal(*paths)


@pytest.mark.parametrize("size", [4, 5])
def test_a_seed_repeats_on_cold_and_warm_engines_with_any_threads(size):
    warm = shared_engine()
    solve(cube(size - 2), "beam", 0.5)
    paths = [
        solve(cube(size), "insertion", engine=engine, effort=0.02).path.tolist()
        for engine in (Engine(threads=1), Engine(threads=8), warm)
    ]
    assert paths[0] == paths[1] == paths[2]


@pytest.mark.parametrize("method", METHODS)
def test_phases_and_ever_shorter_paths_stream_until_the_work_is_spent(method):
    stream = events(cube(6), method, work=0.6)
    lengths = [len(event.path) for event in stream if isinstance(event, Solution)]
    assert lengths == sorted(set(lengths), reverse=True)
    assert len(lengths) > 1
    assert len({event.phase for event in stream if isinstance(event, Progress)}) >= 3
    assert stream[-1].outcome == Outcome.SOLVED


def test_insertion_shortens_a_path_that_appends():
    problem, engine = cube(8), shared_engine()
    path = solve(problem, "orbits", effort=0.2).path
    request = Request("insertion", options={"effort": "0.2"})
    *_, result = engine.shorten(problem, path, request, engine.budget(60))
    assert len(result.path) < len(path)
