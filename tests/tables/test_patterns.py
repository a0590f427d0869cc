"""Pattern tables: their symmetries, their entries, and their cache on disk."""

import numpy as np
import pytest

from cayleyd.compute import Cpu
from cayleyd.errors import Exhausted
from cayleyd.families.recognise import named
from cayleyd.memory import Memory
from cayleyd.native.budget import Budget
from cayleyd.puzzles.symmetry import symmetries
from cayleyd.tables import disk, patterns
from cayleyd.tables.cache import Tables
from cayleyd.tables.patterns.choice import choose
from cayleyd.tables.patterns.tokens import Tokens
from disguises import built_in
from helpers import scrambled, small_problem


def built(problem, size, directory=None):
    memory = Memory(1 << 30)
    tables, budget = Tables(memory, disk.Disk(directory)), Budget(60, 2, memory)
    catalogue = patterns.catalogue(problem, tables, budget)
    return catalogue.get(catalogue.designs[:size][-1], tables, budget), budget


def plain_token_distance(puzzle, goal, cells, labels):
    """The moves that it takes to bring the tokens in `cells` to cells that hold their labels."""
    onward, depth = puzzle.backward.tolist(), 0
    layer = seen = {tuple(cells)}
    while layer:
        if any([goal[cell] for cell in placement] == labels for placement in layer):
            return depth
        layer = {tuple(step[cell] for cell in it) for it in layer for step in onward} - seen
        seen, depth = seen | layer, depth + 1
    return 255


def check_scores(problem, size):
    held, budget = built(problem, size)
    tokens, goal = held.design.tokens, problem.goal.tolist()
    cell_of = problem.start.argsort(kind="stable")
    sets = [
        cell_of[tokens.image(pattern.homes, symmetry)]
        for pattern in held.design.patterns
        for symmetry in pattern.images
    ]
    distances = [
        [
            plain_token_distance(
                problem.puzzle, goal, step[it].tolist(), problem.start[it].tolist()
            )
            for it in sets
        ]
        for step in problem.puzzle.backward[tokens.moves]
    ]
    expected = held.values[distances].astype(int)
    key = held.scorer.moves.pack(problem.start[None])
    assert held.scorer.children(key, False, budget)[0].tolist() == expected.sum(axis=1).tolist()
    assert held.scorer.children(key, True, budget)[0].tolist() == expected.max(axis=1).tolist()


@pytest.mark.usefixtures("instructions")
@pytest.mark.parametrize(
    ("name", "goal", "size"),
    [
        ("topspin_9/4", None, 3),
        ("wreath_6/6", [0, 1, 0, 1, 1, 1, 2, 2, 2, 2], 3),
        ("cube_2", None, 2),
        ("cube_3", np.arange(54) // 9, 1),
        ("globe_1/4", np.arange(16) // 2, 2),
        ("reversals_10", None, 2),  # more moves than one page holds
        ("reversals_13", None, 2),  # and more than two
    ],
)
def test_scores_are_those_of_plain_search(name, goal, size):
    check_scores(patterns.refined(scrambled(named(name), 0, 300, goal)), size)


def test_scores_on_random_generators():
    checked = 0
    for seed in range(150):
        problem = patterns.refined(small_problem(seed))
        if problem and patterns.tokens.Tokens(problem.puzzle, problem.goal).tracked.size:
            check_scores(problem, 3)
            checked += 1
    assert checked > 30


@pytest.mark.parametrize(
    ("name", "count"), [("topspin_12/4", 2), ("cube_3", 48), ("pancake_6", 1), ("reversals_7", 2)]
)
def test_symmetries_are_found(name, count):
    puzzle = named(name)
    assert len(symmetries(puzzle.generators, np.arange(puzzle.cells, dtype=np.uint16))) == count


def test_symmetries_are_found_where_single_moves_look_alike():
    puzzle = built_in("cube_4:htm")
    assert len(symmetries(puzzle.generators, np.arange(puzzle.cells, dtype=np.uint16))) == 48


def test_symmetric_sets_share_a_table():
    held, _ = built(patterns.refined(scrambled(named("cube_3"), 0)), 3)
    assert sum(len(it.images) for it in held.design.patterns) > 5 * len(held.design.patterns)


@pytest.mark.parametrize("name", ["topspin_12/4", "cube_4", "globe_3/4"])
def test_choosing_sets_heeds_a_cancellation(name):
    problem = patterns.refined(scrambled(named(name), seed=1))
    (budget := Budget(60, 1, Memory(1 << 30))).cancel()
    with pytest.raises(Exhausted):
        choose(Tokens(problem.puzzle, problem.goal), 3, budget)


def flip_a_byte(data):
    return data[:-9] + bytes([data[-9] ^ 1]) + data[-8:]


def newer_version(data):
    return data[:8] + (disk.VERSION + 1).to_bytes(4, "little") + data[12:]


@pytest.mark.parametrize(
    "harm", [flip_a_byte, newer_version, lambda data: data[:999], lambda _: b""]
)
def test_a_damaged_table_is_built_again(harm, tmp_path, monkeypatch):
    problem = patterns.refined(scrambled(named("topspin_12/4"), 0))
    measured, measure = [], Cpu.measure
    monkeypatch.setattr(Cpu, "measure", lambda *it: measured.append(1) or measure(*it))
    built(problem, 5, tmp_path)
    sound = {path: path.read_bytes() for path in tmp_path.iterdir()}
    built(problem, 5, tmp_path)
    assert len(measured) == len(sound) > 0  # the second time, all came from disk

    victim = next(iter(sound))
    victim.write_bytes(harm(sound[victim]))
    built(problem, 5, tmp_path)
    assert len(measured) == len(sound) + 1
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == sound


def test_a_cache_that_cannot_be_written_stops_nothing(tmp_path):
    (tmp_path / "file").touch()
    problem = patterns.refined(scrambled(named("topspin_12/4"), 0))
    assert built(problem, 5, tmp_path / "file" / "cache")[0].design.size == 5
