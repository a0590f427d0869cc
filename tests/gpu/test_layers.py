"""Stores, layers and the sizes of cycles on every device, against plain Python and the CPU."""

from collections import Counter

import numpy as np
import pytest

from cayleyd.compute.cpu import Cpu
from cayleyd.compute.interface import METRICS, Metric, Placements, Space
from cayleyd.families.recognise import named
from helpers import events, plain_distances, scrambled, small_problem


@pytest.mark.parametrize(
    ("cells", "count"),
    [(9, 1), (9, 63), (9, 64), (9, 65), (16, 4096), (17, 4097), (65, 700), (300, 129)],
)
def test_a_state_set_remembers_first_arrivals(compute, budget, cells, count):
    random, space = np.random.default_rng(count), Space(named(f"lrx_{cells}"), cells)
    pool = space.moves.pack(random.random((2 * count, cells)).argsort().astype(np.uint16))
    seen, origins, last = compute.state_set(space, budget), {}, None
    for addition in range(3):
        keys = pool[random.integers(len(pool), size=count)]
        batch = compute.upload(space, keys, budget)
        held = np.array([bytes(key) in origins for key in keys])
        assert np.array_equal(seen.among(batch, budget), keys[held])
        if last is not None:
            earlier = set(map(bytes, last.keys))
            both = np.array([bytes(key) in earlier for key in keys])
            assert np.array_equal(compute.common(last, batch, budget), keys[both])
        seen.add(last := batch, budget)
        for row, key in enumerate(keys):
            origins.setdefault(bytes(key), (addition, row))
        assert len(seen) == len(origins)
    for key in pool[:8]:
        assert seen.origin(key[None], budget) == origins.get(bytes(key))
    rows = random.integers(count, size=5)
    assert np.array_equal(batch.take(rows, budget), keys[rows])
    twins = np.flatnonzero((keys == keys[-1]).all(axis=1))
    assert np.array_equal(batch.rows_of(keys[-1:], budget), twins)


@pytest.mark.parametrize("seed", range(6))
def test_growth_counts_what_plain_search_finds(compute, budget, seed):
    problem = small_problem(seed)
    depths = Counter(plain_distances(problem.puzzle, problem.goal).values())
    sizes = compute.growth(Space(problem.puzzle, problem.labels), problem.goal[None], budget)
    assert [1, *sizes] == [depths[depth] for depth in range(len(depths))]


def test_growth_across_many_segments(vulkan, budget):
    task = Space(named("topspin_8/4"), 8), np.arange(8, dtype=np.uint16)[None], budget
    assert list(vulkan(binding_bytes=1 << 15).growth(*task)) == list(Cpu().growth(*task))


@pytest.mark.parametrize(("highs", "lows"), [(1, 1), (3, 85), (16, 16), (1, 257), (61, 67)])
def test_table_distances_match_the_cpu(compute, budget, highs, lows):
    random = np.random.default_rng(lows)
    high = (lows * random.random((2, highs)).argsort().T).astype(np.uint32, order="C")
    low = random.random((2, lows)).argsort().T.astype(np.uint32, order="C")
    graph = Placements(np.array([0, highs * lows - 1]), high, low)
    ours, theirs = np.empty((2, highs * lows), np.uint8)
    compute.measure(ours, graph, budget)
    Cpu().measure(theirs, graph, budget)
    assert np.array_equal(ours, theirs)


def test_table_distances_stop_at_a_byte(vulkan, budget):
    onward = np.roll(np.arange(300, dtype=np.uint32), -1)[:, None]
    found = np.empty(300, np.uint8)
    vulkan().measure(found, Placements(np.array([0]), np.zeros((1, 1), np.uint32), onward), budget)
    assert found.tolist() == [min(distance, 255) for distance in range(300)]


@pytest.mark.parametrize(
    ("name", "labels", "span", "limit"),
    [
        ("topspin_12/4", 12, 7, 300),
        ("topspin_20/4", 3, 1, 2),
        ("lrx_17", 2, 4, 65),
        ("cube_2", 24, 9, 63),
    ],
)
def test_cycle_sizes_match_the_cpu(compute, budget, name, labels, span, limit):
    space = Space(named(name), labels)
    origin = (np.arange(space.puzzle.cells) % labels).astype(np.uint16)
    words = np.random.default_rng(0).integers(space.puzzle.moves, size=(33, span), dtype=np.int32)
    ours, theirs = (c.sizer(space, origin, limit, budget).sizes(words) for c in (compute, Cpu()))
    assert np.array_equal(ours, theirs)


def test_long_cycles_are_followed_further(vulkan, budget):
    task = Space(named("topspin_40/4"), 40), np.arange(40, dtype=np.uint16), 40_000, budget
    words = np.random.default_rng(1).integers(3, size=(20, 60), dtype=np.int32)
    ours, theirs = (c.sizer(*task).moves(words) for c in (vulkan(), Cpu()))
    assert np.array_equal(ours, theirs)
    assert ours.min() < 4096 < ours.max()


@pytest.mark.parametrize(
    "options", [{"opd": True}, {"steering": "ends"}, {"ranking": "most_repeated"}]
)
def test_ici_streams_the_same_rounds_on_both_devices(engine, options):
    problem = scrambled(named("topspin_12/4"), 2)
    options |= {"samples": 40, "rounds": 4, "shorten": False, "engine": engine}
    ours, theirs = (events(problem, "ici", device=d, **options)[:-1] for d in ("vulkan", "cpu"))
    assert list(map(repr, ours)) == list(map(repr, theirs))


def test_the_states_of_ici_stay_on_the_device(engine):
    problem, device = scrambled(named("topspin_30/4"), 2), engine._devices.vulkan(0).device
    options = {"samples": 40, "rounds": 3, "ranking": "longest", "cycle_limit": 5000}
    *_, last, _ = events(problem, "ici", engine=engine, device="vulkan", **options)
    assert device.traffic < last.start.states + last.goal.states  # under a byte for each


@pytest.mark.parametrize("size", [1, 255, 256, 257, 513, 4100])
@pytest.mark.parametrize("count", [1, 3, 32, 33])
def test_the_closest_around_each_chunk(vulkan, budget, size, count):
    space, metric = Space(named("lrx_9"), 9), Metric(METRICS[size % 3])
    states = np.random.default_rng(size).random((size + 5, 9)).argsort().astype(np.uint16)
    ours, theirs = (
        c.nearest(
            metric, states[:5], c.upload(space, space.moves.pack(states[5:]), budget), count, budget
        )
        for c in (vulkan(binding_bytes=1 << 15), Cpu())
    )
    assert np.array_equal(ours, theirs)


@pytest.mark.parametrize("name", METRICS)
@pytest.mark.parametrize(
    ("cells", "queries", "size", "count"),
    [(2, 32, 9, 1), (3, 33, 128, 2), (20, 257, 2100, 1), (21, 256, 129, 32), (96, 40, 700, 5)],
)
def test_the_closest_of_many_short_queries(vulkan, budget, name, cells, queries, size, count):
    space = Space(named(f"pancake_{cells}"), cells)
    states = np.random.default_rng(size).random((queries + size, cells)).argsort().astype(np.uint16)
    keys, compute = space.moves.pack(states[queries:]), vulkan()
    for ring in False, True:
        task = Metric(name, ring, permutations=True), states[:queries]
        ours, theirs = (
            c.nearest(*task, c.upload(space, keys, budget), count, budget) for c in (compute, Cpu())
        )
        assert np.array_equal(ours, theirs)
    assert "closest_short" in compute.device.shaders_run
