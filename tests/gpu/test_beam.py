"""The resident beam, step by step, against the CPU's scores and a plain selection."""

import threading
import time

import numpy as np
import pytest

from cayleyd.compute.beams import Widths
from cayleyd.compute.cpu import Cpu
from cayleyd.errors import BadInput, OutOfMemory, PastLimit
from cayleyd.families.recognise import named
from cayleyd.puzzles.definition import define
from configs import config_for, finish, started
from helpers import scrambled, small_problem, solve

LIMITS = {
    "plain": {},
    "staged": {"staged": True, "staging_bytes": 4000},
    "cramped": {"binding_bytes": 1 << 19, "groups": 3, "work": 1 << 16, "trips": 100},
}


def shuffles(cells, moves, labels):
    random = np.random.default_rng(cells + moves)
    puzzle = define("shuffles", {f"m{i}": random.permutation(cells).tolist() for i in range(moves)})
    return scrambled(puzzle, 1, 50, goal=np.arange(cells) % labels)


def layer(beam):
    batch, words = beam._batch, beam._layout.ball.moves.words
    keys = np.empty((int(beam._run["count"]), words), np.uint64)
    offset = 8 * words * beam._member * batch._capacity.layer
    beam._device.download(batch._work[1 + beam.cost % 2], keys, offset)
    return keys


def scores(beam, parents):
    batch, tables = beam._batch, beam._tables.value
    found = np.empty((parents, 4 * tables.quads), np.uint16)
    beam._device.download(
        batch._work[4], found, 8 * tables.quads * beam._member * batch._capacity.layer
    )
    return found[:, : tables.moves]


def check_steps(compute, problem, tokens, width, steps, budget):
    config, held = config_for(problem, tokens, budget)
    beam, seen = started(compute, config, width, budget), set()
    while not beam.over and beam.cost < steps:
        parents = layer(beam)
        beam.advance(1, 1000, 1000, budget)
        ours, expected = scores(beam, len(parents)), held.scorer.children(parents, False, budget)
        allowed = ours != 0xFFFF
        assert np.array_equal(ours[allowed], expected[allowed])
        assert (~allowed).sum(axis=1).max() <= 1
        children = held.scorer.moves.children(parents)[allowed.ravel()]
        score_of = dict(zip(map(bytes, children), expected[allowed].tolist(), strict=True))
        taken, kept = int(beam._run["taken"]), [bytes(key) for key in layer(beam)]
        assert min(width, len(children)) <= taken <= 3 * width
        cutoff = np.sort(expected[allowed])[taken - 1]
        assert len(set(kept)) == len(kept)
        assert not seen & set(kept)
        assert all(score_of[key] <= cutoff for key in kept)
        if len(kept) < beam._run["room"]:
            assert {key for key, score in score_of.items() if score < cutoff} <= seen | set(kept)
        seen |= set(kept)
    assert beam.cost > 0


@pytest.mark.parametrize("width", [1, 21, 22, 42, 43, 64, 65, 256, 257, 2731])
def test_widths_around_workgroups_and_members(vulkan, budget, width):
    check_steps(vulkan(), scrambled(named("topspin_20/4"), 1), 3, width, 16, budget)


@pytest.mark.parametrize("limits", LIMITS)
@pytest.mark.parametrize(
    ("cells", "moves", "labels"),
    [
        *((16, moves, 16) for moves in (2, 4, 5, 8, 9, 32, 33)),
        *((cells, 3, cells) for cells in (17, 32, 33, 129, 256)),
        (64, 3, 2),
        (65, 6, 2),
        (43, 3, 7),
        (255, 2, 3),
    ],
)
def test_shapes_around_each_packing(vulkan, budget, limits, cells, moves, labels):
    problem = shuffles(cells, moves, labels)
    check_steps(vulkan(**LIMITS[limits]), problem, 1 + (cells < 40), 300, 3, budget)


@pytest.mark.parametrize("limits", LIMITS)
@pytest.mark.parametrize("name", ["cube_3", "globe_1/4", "wreath_12/12"])
def test_views_through_symmetries(vulkan, budget, limits, name):
    puzzle = named(name)
    problem = scrambled(puzzle, 1, goal=puzzle.goal)
    check_steps(vulkan(**LIMITS[limits]), problem, 2, 70, 3, budget)


def test_one_table_may_span_bindings(vulkan, budget):
    compute, problem = vulkan(binding_bytes=500_000), scrambled(named("topspin_20/4"), 2)
    check_steps(compute, problem, 4, 100, 8, budget)
    (tables,) = (r for r in compute.device.residents.held() if "pattern" in r.description.template)
    assert len({one.entries for one in tables.value.passes}) > 2


@pytest.mark.parametrize("limits", LIMITS)
def test_a_path_is_traced_through_every_buffer_of_the_trail(vulkan, budget, monkeypatch, limits):
    monkeypatch.setattr("cayleyd.compute.vulkan.beam_batch.TRAIL_STEPS", 4)
    problem = scrambled(named("topspin_12/4"), 3)
    config, _ = config_for(problem, 4, budget)
    beam = started(vulkan(**{**LIMITS[limits], "trips": 1000}), config, 100, budget)
    assert problem.solved_by(finish(beam, config, budget))
    assert beam.cost > 8


def test_a_part_of_the_ball_serves_within_the_same_length_limit(vulkan, budget):
    config, _ = config_for(scrambled(named("topspin_12/4"), 5, 41), 4, budget)
    shortest = len(finish(started(Cpu(), config, 3000, budget), config, budget))
    beam = started(vulkan(ball_states=100), config, 3000, budget)
    beam.advance(10**9, shortest - config.reach, 1000, budget)
    assert beam.remaining < config.reach
    assert len(config.spell(beam)) == shortest


def test_a_beam_that_drops_nothing_matches_the_cpu(vulkan, budget):
    config, _ = config_for(scrambled(named("topspin_20/4"), 4), 3, budget)
    ours, theirs = (started(c, config, 20_000, budget) for c in (vulkan(), Cpu()))
    for _ in range(12):
        for beam in ours, theirs:
            beam.advance(1, 1000, 1000, budget)
        assert (ours.expanded, ours.best_score) == (theirs.expanded, theirs.best_score)


def test_old_states_are_forgotten_before_the_table_fills(vulkan, budget):
    config, _ = config_for(scrambled(named("topspin_30/4"), 1), 1, budget)
    beam = started(vulkan(), config, 1000, budget)
    beam.advance(10**9, 100, 1000, budget)
    assert beam.cost == 100
    assert beam.expanded > beam._batch._capacity.seen


@pytest.mark.parametrize("seed", range(25))
def test_small_problems_end_as_on_the_cpu(engine, seed):
    problem = small_problem(seed)
    if problem.wildcards > 1:
        with pytest.raises(BadInput, match="wildcards"):
            solve(
                scrambled(named("topspin_9/4"), seed, wildcards=4),
                "beam",
                engine=engine,
                device="vulkan",
            )
        return
    ours, theirs = (
        solve(problem, "beam", engine=engine, device=device, width=5040, tokens=1).path
        for device in ("vulkan", "cpu")
    )
    assert (ours is None and theirs is None) or len(ours) == len(theirs)


@pytest.mark.parametrize("staged", [False, True])
def test_the_traffic_of_a_step_does_not_grow_with_the_width(vulkan, budget, staged):
    compute = vulkan(staged=staged)
    config, _ = config_for(scrambled(named("topspin_20/4"), 1), 3, budget)
    traffic = []
    for width in 10, 300, 10_000:
        beam = started(compute, config, width, budget)
        beam.advance(10**9, 15, 1000, budget)
        before, beam.over = compute.device.traffic, False
        beam.advance(1, 1000, 1000, budget)
        traffic.append(compute.device.traffic - before)
        assert len(layer(beam)) > width / 2
    assert traffic[0] == traffic[1] == traffic[2] <= 200


def test_narrow_beams_share_dispatches_and_find_the_paths_they_would_alone(vulkan, budget):
    compute, puzzle = vulkan(), named("topspin_12/4")
    configs = [config_for(scrambled(puzzle, seed), 4, budget)[0] for seed in range(5)]

    def beams():
        return [started(compute, c, 60 + 30 * i, budget) for i, c in enumerate(configs)]

    first = compute.device.dispatches
    alone = [finish(beam, c, budget).tolist() for beam, c in zip(beams(), configs, strict=True)]
    second, together, runs = compute.device.dispatches, {}, beams()

    def work(i):
        together[i] = finish(runs[i], configs[i], budget).tolist()

    threads, batch = [threading.Thread(target=work, args=[i]) for i in range(5)], runs[0]._batch
    with batch._lock:
        for thread in threads:
            thread.start()
        while len(batch._waiting) < 5:
            time.sleep(0.001)
    for thread in threads:
        thread.join()
    assert [together[i] for i in range(5)] == alone
    assert compute.device.dispatches - second < (second - first) / 2


def test_a_width_that_cannot_be_had_narrows_unless_it_was_named(vulkan, budget, monkeypatch):
    compute, problem = vulkan(), scrambled(named("topspin_12/4"), 3)
    config, _ = config_for(problem, 4, budget)
    monkeypatch.setattr(compute.device.memory, "limit", 4 << 20)
    beam = compute.beam(config.layout, config.start, Widths(10**6, 10**6), 0, budget)
    assert 100 < beam.width < 10**4
    assert problem.solved_by(finish(beam, config, budget))
    with pytest.raises(OutOfMemory, match="4 MiB"):
        compute.beam(config.layout, config.start, Widths(10**6, 10**6, True), 0, budget)
    with pytest.raises(PastLimit, match="width of 1,000,000,000"):
        compute.beam(config.layout, config.start, Widths(10**9, 10**9, True), 0, budget)


def test_a_family_guide_is_refused_with_the_way_round(engine):
    problem = scrambled(named("pancake_9"), 1)
    with pytest.raises(BadInput, match="tokens=4"):
        solve(problem, "beam", engine=engine, device="vulkan")
    assert solve(problem, "beam", engine=engine, device="vulkan", tokens=4, width=50).path.size
