"""The resident beam, step by step, against the CPU's scores and a plain selection."""

import numpy as np
import pytest

from cayleyd.compute.beams import Stride, Widths
from cayleyd.compute.cpu import Cpu
from cayleyd.errors import BadInput, OutOfMemory, PastLimit
from cayleyd.families.recognise import named
from cayleyd.puzzles.definition import define
from configs import config_for, finish, fitted_config, fitted_guide, started
from helpers import scrambled, small_problem, solve

NONE = 0xFFFFFFFF
LIMITS = {
    "plain": {},
    "staged": {"staged": True, "staging_bytes": 4000},
    "cramped": {"binding_bytes": 1 << 19, "groups": 3, "work": 1 << 18, "trips": 100},
}
KOCIEMBA = "[UD].?|[FBRL]2"


def shuffles(cells, moves, labels):
    random = np.random.default_rng(cells + moves)
    puzzle = define("shuffles", {f"m{i}": random.permutation(cells).tolist() for i in range(moves)})
    return scrambled(puzzle, 1, 50, goal=np.arange(cells) % labels)


def uints(beam, pages, count, a_page, budget):
    """The first of an array."""
    found = [np.empty(0, np.uint32)]
    for address, first in zip(pages, range(0, count, a_page), strict=False):
        for buffer in beam._storage.arena.buffers:
            if 0 <= (offset := address - buffer.allocation.address) < buffer.size:
                size = min(a_page, count - first)
                found.append(beam._device.read(buffer, size, budget, offset // 4))
    return np.concatenate(found)


def last_step(beam, parents, budget):
    """The scores of the parents' children, and the parents, moves and rows of the new layer."""
    from cayleyd.compute.vulkan.pages import item_bits, page_bits

    storage, tables, count = beam._storage, beam._guide.value.tables, int(beam._run["count"])
    page, size, moves = 1 << page_bits(beam._device), tables.tokens.row_bytes, tables.moves
    quads = uints(beam, storage.arrays[2], -(-parents // 4) * 4 * moves, page // 4, budget)
    scores = quads.reshape(-1, moves, 4).transpose(0, 2, 1).reshape(-1, moves)[:parents]
    scores = np.where(scores == NONE, NONE, scores % 2**29)  # the rest tells the child's phase
    trail = storage._trail[(beam.cost - 1) * storage.trail_pages :]
    names = uints(beam, trail, count, page // 4, budget)
    a_page = (page >> item_bits(size)) * size // 4
    rows = uints(beam, storage.arrays[beam.cost % 2], count * size // 4, a_page, budget)
    origins = names // (4 * moves) * 4 + names % 4, names // 4 % moves
    return scores, *origins, rows.view(np.uint8).reshape(count, size)


def follow(compute, config, scores_of, width, steps, budget):
    """Checks each step against the CPU's guide, and yields its new rows."""
    layout, beam, rows = config.layout, started(compute, config, width, budget), config.start[None]
    tokens, seen, phased = beam._guide.value.tables.tokens, set(), len(layout.scoring.phases) > 1

    def child(parent, move):
        return layout.guide.play(rows[parent], np.array([move], np.int32))

    def state(row):
        return layout.scoring.goal[layout.places(row)[0].argsort()].tobytes()

    while not beam.over and beam.cost < steps:
        seen = seen if beam._run["age"] else set()
        beam.advance(1, 1000, 1000, budget)
        scores, parents, moves, made = last_step(beam, len(rows), budget)
        allowed, expected = scores != NONE, scores_of(rows)
        assert np.array_equal(scores[allowed], expected[allowed])
        assert ((expected != NONE) & ~allowed).sum(axis=1).max() <= 1
        kept = list(map(child, parents, moves))
        states, cutoff = set(map(state, kept)), int(beam._run["cutoff"]) >> 13
        assert len(states) == len(kept)
        assert not seen & states
        assert (scores[parents, moves] <= cutoff).all()
        assert (scores <= cutoff).sum() >= 0.8 * min(width, allowed.sum())
        assert (scores < cutoff).sum() <= 3.6 * width
        seen |= states
        if len(kept) < beam._run["room"] and not phased:
            lost = {state(child(*it)) for it in np.argwhere(scores < cutoff)} - seen
            assert len(lost) <= len(kept) // 2000  # to equal fingerprints
        for ours, row in zip(made, kept, strict=True):
            places, phase = layout.places(row)
            if layout.scoring.ordered:
                assert (
                    state(row)
                    == np.sort(layout.scoring.goal)[ours[: tokens.cells].argsort()].tobytes()
                )
            else:
                assert np.array_equal(ours[: len(tokens.homes)], places[tokens.homes])
            assert ours[-2] % 8 == min(phase, len(layout.scoring.phases) - 1)
        yield beam, (rows := np.array(kept))


def check_steps(compute, problem, tokens, width, steps, budget):
    config, held = config_for(problem, tokens, budget)

    def scores_of(rows):
        keys = held.scorer.moves.pack(np.array(list(map(config.guide.state, rows))))
        return held.scorer.children(keys, False, budget)

    *_, (beam, _) = follow(compute, config, scores_of, width, steps, budget)
    return beam


def follow_fitted(compute, config, width, steps, budget):
    return follow(
        compute, config, lambda rows: config.guide.scores(rows, budget), width, steps, budget
    )


@pytest.mark.parametrize("width", [1, 3, 4, 5, 255, 257, 341, 342, 2731, 6000])
def test_widths_around_workgroups_and_samples(vulkan, budget, width):
    check_steps(vulkan(), scrambled(named("topspin_20/4"), 1), 3, width, 16, budget)


@pytest.mark.parametrize("limits", LIMITS)
@pytest.mark.parametrize(
    ("cells", "moves", "labels"),
    [
        *((16, moves, 16) for moves in (2, 5, 9, 32, 33, 70)),
        *((cells, 3, cells) for cells in (18, 19, 129, 256)),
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


@pytest.mark.parametrize("limits", LIMITS)
@pytest.mark.parametrize(("name", "coloured"), [("cube_3:htm", False), ("cube_4", True)])
def test_fitted_tables(vulkan, budget, limits, name, coloured):
    config, _ = fitted_config(fitted_guide(name, coloured=coloured), 1, 60, budget)
    assert len(list(follow_fitted(vulkan(**LIMITS[limits]), config, 300, 4, budget))) == 4


@pytest.mark.parametrize("limits", LIMITS)
def test_phases_end_where_the_cpu_sees_them_end(vulkan, budget, limits):
    guide = fitted_guide("cube_3:htm", KOCIEMBA, work=0.5)
    config, problem = fitted_config(guide, 1, 60, budget)
    *earlier, (beam, _) = follow_fitted(vulkan(**LIMITS[limits]), config, 400, 60, budget)
    assert any(set(rows[:, -2]) == {0, 1} for _, rows in earlier)
    assert problem.solved_by(config.spell(beam))
    cosets = guide.networks[0].layout.phase.cosets
    for _, rows in earlier:
        first = np.ascontiguousarray(rows[rows[:, -2] == 0])
        first[:, -2:] = problem.puzzle.cells
        assert len(set(cosets.hashes(first))) == len(first)


def test_a_beam_that_spans_dozens_of_bindings_is_the_same_beam(vulkan, budget):
    config, _ = config_for(scrambled(named("topspin_20/4"), 2), 2, budget)
    outcomes = []
    for binding in 1 << 27, 1 << 20:
        beam = started(compute := vulkan(binding_bytes=binding), config, 250_000, budget)
        beam.advance(1_000_000, 1000, 1000, budget)
        parents = int(beam._run["count"])
        beam.advance(1, 1000, 1000, budget)
        outcomes.append(last_step(beam, parents, budget))
        buffers, beam = len(beam._storage.arena.buffers), None
        while compute.device.residents.evict():
            pass
    assert buffers > 24
    assert all(map(np.array_equal, *outcomes))


def test_one_table_may_span_bindings(vulkan, budget):
    compute, problem = vulkan(binding_bytes=1 << 20), scrambled(named("topspin_20/4"), 2)
    beam = check_steps(compute, problem, 5, 100, 8, budget)
    assert len({it.buffers[-1] for it in beam._guide.value.tables.passes}) > 24


@pytest.mark.parametrize("limits", LIMITS)
def test_a_long_path_is_traced_in_stretches(vulkan, budget, limits):
    problem = scrambled(named("topspin_12/4"), 3)
    config, _ = config_for(problem, 4, budget)
    beam = started(vulkan(**{**LIMITS[limits], "trips": 4}), config, 100, budget)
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
    assert beam.expanded > beam._run["slots"]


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
        assert beam._run["count"] > width / 2
    assert traffic[0] == traffic[1] == traffic[2] <= 600


def test_narrow_beams_share_dispatches_and_find_the_paths_they_would_alone(vulkan, budget):
    compute, puzzle = vulkan(), named("topspin_12/4")
    configs = [config_for(scrambled(puzzle, seed), 4, budget)[0] for seed in range(5)]

    def beams():
        return [started(compute, c, 60 + 30 * i, budget) for i, c in enumerate(configs)]

    first = compute.device.dispatches
    alone = [finish(beam, c, budget).tolist() for beam, c in zip(beams(), configs, strict=True)]
    second, runs = compute.device.dispatches, list(zip(beams(), configs, strict=True))
    compute.advance([Stride(beam, 10**9, 1000, c.patience) for beam, c in runs], budget)
    assert [c.spell(beam).tolist() for beam, c in runs] == alone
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
