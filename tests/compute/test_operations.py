"""Every device against plain Python, and so against every other."""

from collections import Counter

import numpy as np
import pytest

from cayleyd.compute.cpu import Cpu
from cayleyd.compute.interface import METRICS, Metric, Space, is_ring
from cayleyd.families.recognise import named
from cayleyd.native.cycles import Cycles
from cayleyd.puzzles.definition import define

# Cells and labels on both sides of each width of a cell, a register and a key word.
SHAPES = [(1, 1), (2, 2), (5, 2), (8, 8), (14, 14), (16, 16), (17, 17), (21, 6), (32, 32)]
SHAPES += [(33, 33), (64, 2), (65, 65), (170, 3), (256, 256), (257, 257), (290, 260)]
shapes = pytest.mark.parametrize(("cells", "labels"), SHAPES)


def random_space(random, cells, labels, backward=False):
    generators = {name: random.permutation(cells).tolist() for name in "abc"}
    return Space(define("random", generators), labels, backward)


def random_states(random, cells, labels, count):
    state = (np.arange(cells) % labels).astype(np.uint16)
    return np.array([random.permutation(state) for _ in range(count)])


def permutations_of(space):
    return space.puzzle.backward if space.backward else space.puzzle.generators


def plain_walk(space, state, word, count):
    for step in range(count):
        yield state
        state = state[permutations_of(space)[word[step % len(word)]]]


def plain_metric(metric, a, b):
    a, b = a.tolist(), b.tolist()
    if metric.name == "manhattan":
        return sum(abs(x - y) for x, y in zip(a, b, strict=True))
    if metric.name == "hamming":
        return sum(x != y for x, y in zip(a, b, strict=True))

    def pairs(state):
        wrapped = state + state[:1] if metric.ring and len(state) > 2 else state
        return Counter(frozenset(wrapped[i : i + 2]) for i in range(len(wrapped) - 1))

    return (pairs(a) - pairs(b)).total()


@shapes
def test_children(compute, budget, cells, labels):
    random = np.random.default_rng(cells)
    space = random_space(random, cells, labels, backward=cells % 2 == 0)
    states = random_states(random, cells, labels, 130)
    children = compute.children(compute.upload(space, space.moves.pack(states), budget), budget)
    expected = np.ascontiguousarray(states[:, permutations_of(space)].reshape(-1, cells))
    assert np.array_equal(children.keys, space.moves.pack(expected))


@shapes
@pytest.mark.parametrize("span", [1, 7])
def test_cycles(compute, budget, cells, labels, span):
    random = np.random.default_rng(cells)
    space = random_space(random, cells, labels, backward=span == 1)
    (origin,) = random_states(random, cells, labels, 1)
    words = random.integers(3, size=(9, span), dtype=np.int32)
    counts = np.array([1, 6, 7, 8, 14, 15, 27, 2, min(700, 7000 // cells)])
    expected = [
        s for w, c in zip(words, counts, strict=True) for s in plain_walk(space, origin, w, c)
    ]
    batch = compute.cycles(space, origin, words, counts, budget)
    assert np.array_equal(batch.keys, space.moves.pack(np.array(expected)))


@shapes
@pytest.mark.parametrize("name", METRICS)
def test_distances(compute, budget, cells, labels, name):
    random = np.random.default_rng(cells)
    space = random_space(random, cells, labels)
    count = 67 if cells < 100 else 4
    queries, states = (random_states(random, cells, labels, size) for size in (3, count))
    states[1], states[2], states[3] = queries[0], np.roll(queries[0], 1), queries[0]
    batch = compute.upload(space, space.moves.pack(states), budget)
    for ring in False, True:
        metric = Metric(name, ring, permutations=cells == labels)
        expected = np.array([[plain_metric(metric, a, b) for b in states] for a in queries])
        assert np.array_equal(compute.matrix(metric, queries, batch, budget), expected)
        rows = np.arange(count) % 3
        paired = compute.paired(metric, queries[rows], batch, budget)
        assert np.array_equal(paired, expected[rows, np.arange(count)])


@pytest.mark.parametrize("size", [1, 2, 63, 64, 65, 1000, 9000])
@pytest.mark.parametrize("count", [1, 3, 64, 20_000])
def test_nearest_breaks_ties_by_column(compute, budget, size, count):
    random = np.random.default_rng(size)
    space = random_space(random, 9, 4)
    queries, states = (random.integers(4, size=(n, 9), dtype=np.uint16) for n in (3, size))
    batch = compute.upload(space, space.moves.pack(states), budget)
    near = compute.nearest(Metric("hamming"), queries, batch, count, budget)
    matrix = (queries[:, None] != states).sum(axis=2)
    assert np.array_equal(near.columns, matrix.argsort(kind="stable")[:, :count])
    assert np.array_equal(near.distances, np.sort(matrix)[:, :count])


@pytest.mark.parametrize("seed", range(60))
def test_cycle_sizes(budget, seed):
    random = np.random.default_rng(seed)
    puzzle = named(random.choice(["topspin_9/4", "lrx_5", "pancake_7", "wreath_6/6", "lrx_300"]))
    space = Space(puzzle, puzzle.cells if seed % 3 else 3)
    (origin,) = random_states(random, puzzle.cells, space.labels, 1)
    words = random.integers(puzzle.moves, size=(8, random.integers(1, 13)), dtype=np.int32)
    limit = int(random.choice([2, 30, 400]))
    expected = []
    for word in words:
        walk = [state.tobytes() for state in plain_walk(space, origin, word, limit)]
        moves = walk.index(walk[0], 1) if walk[0] in walk[1:] else limit
        expected.append((moves, len(set(walk[:moves]))))
    cycles = Cycles(space.moves, origin, limit, budget)
    assert list(zip(*cycles.sizes(words), strict=True)) == expected
    assert cycles.moves(words).tolist() == [moves for moves, _ in expected]


def test_a_ring_is_known_by_its_moves():
    assert all(is_ring(named(name)) for name in ("topspin_9/4", "lrx_4"))
    assert is_ring(define("left", {"L": [1, 2, 3, 0]}))
    assert is_ring(define("right", {"R": [3, 0, 1, 2]}))
    assert not any(is_ring(named(name)) for name in ("pancake_5", "reversals_4", "cube_2"))


@pytest.mark.parametrize("name", METRICS)
def test_threads_change_no_distance(budget, name):
    random, cpu = np.random.default_rng(0), Cpu()
    space, metric = random_space(random, 20, 20), Metric(name, permutations=True)
    states = random_states(random, 20, 20, 1100)
    batch, alone = cpu.upload(space, space.moves.pack(states), budget), budget.share(60, threads=1)
    matrix = cpu.matrix(metric, states, batch, alone)
    assert np.array_equal(cpu.matrix(metric, states, batch, budget), matrix)
    near = cpu.nearest(metric, states, batch, 3, budget)
    assert np.array_equal(near.columns, matrix.argsort(kind="stable")[:, :3])
