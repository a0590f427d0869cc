"""The methods ici and hub, through the engine."""

import numpy as np
import pytest

from cayleyd.engine import Engine
from cayleyd.errors import BadInput
from cayleyd.events import Intersection, Outcome, Round, Solution
from cayleyd.families.recognise import named
from cayleyd.native.cycles import Cycles
from cayleyd.published.ici.ranking import RANKINGS, best_cycles
from cayleyd.puzzles.definition import define
from cayleyd.puzzles.problem import Problem
from helpers import budget, events, plain_distance, scrambled, small_problem, solve

both = pytest.mark.parametrize("method", ["ici", "hub"])
TOPSPIN = named("topspin_12/4")


def of_kind(kind, stream):
    return [event for event in stream if isinstance(event, kind)]


@both
@pytest.mark.parametrize("seed", range(60))
def test_any_small_problem_is_solved_if_it_can_be(method, seed):
    problem = small_problem(seed)
    result = solve(problem, method, rounds=500, word_length=1 + seed % 9, hop_depth=2)
    assert (result.path is None) == (plain_distance(problem) is None)


@both
@pytest.mark.parametrize(
    "name", ["pancake_9", "burnt_pancake_5", "wreath_6/6", "globe_1/2", "cube_2"]
)
def test_other_families(method, name):
    puzzle = named(name)
    problem = scrambled(puzzle, 1, goal=puzzle.goal)
    assert problem.solved_by(solve(problem, method, shorten=False).path)


@both
@pytest.mark.parametrize("name", ["cube_3", "lrx_17", "lrx_65", "lrx_257"])
def test_a_short_walk_in_a_vast_graph_is_undone(method, name):
    puzzle = named(name)
    problem = scrambled(puzzle, 1, length=3, goal=puzzle.goal)
    assert len(solve(problem, method, rounds=3, cycle_limit=500, hop_depth=2).path) <= 3


@both
def test_no_inverse_is_invented(method):
    puzzle = define("lx", {"L": [*range(1, 10), 0], "X": [1, 0, *range(2, 10)]})
    problem = scrambled(puzzle, 2)
    assert problem.solved_by(solve(problem, method, top=2, shorten=False).path)


@both
def test_wildcards_count_where_the_goal_is_out_of_reach(method):
    odd = np.array([5, 3, 8, 0, 2, 7, 1, 6, 4], np.uint16)
    for start in odd, odd[[1, 0, *range(2, 9)]]:
        problem = Problem(named("topspin_9/4"), start, np.arange(9, dtype=np.uint16), 2)
        assert problem.solved_by(solve(problem, method).path)


@pytest.mark.parametrize("opd", [False, True])
@pytest.mark.parametrize("steering", ["ends", "bridges"])
@pytest.mark.parametrize("distance", ["manhattan", "breakpoints"])
def test_every_round_is_reported_and_the_shortest_intersection_wins(distance, steering, opd):
    options = {"distance": distance, "steering": steering, "opd": opd, "ptr": 3, "shorten": False}
    stream = events(scrambled(TOPSPIN, 3), "ici", samples=40, top=4, **options)
    rounds, meetings = of_kind(Round, stream), of_kind(Intersection, stream)
    assert [round.number for round in rounds] == list(range(1, meetings[0].round + 1))
    assert len(rounds) > 1
    assert 1 <= len(meetings) <= 3
    best = min(meetings, key=lambda meeting: meeting.length)
    assert best.length == len(stream[-1].path)
    (left, right, flips), (back_left, back_right, back_flips) = best.start_counts, best.goal_counts
    uses = [TOPSPIN.spell(stream[-1].path).count(name) for name in "LRX"]
    assert uses == [left + back_right, right + back_left, flips + back_flips]


def test_steering_for_the_ends_draws_on_earlier_rounds():
    options = {"steering": "ends", "distance": "manhattan", "samples": 8, "rounds": 60}
    problem = scrambled(named("topspin_24/4"), 1)
    distances = [
        round.start.distance for round in of_kind(Round, events(problem, "ici", **options))
    ]
    assert max(distances[30:]) <= min(distances[:3])


def test_opd_keeps_fewer_states():
    problem = scrambled(named("topspin_20/4"), 1)
    some, every = (events(problem, "ici", rounds=1, opd=opd)[-2] for opd in (True, False))
    assert 0 < some.start.states < every.start.states / 2


@pytest.mark.parametrize("first", RANKINGS)
@pytest.mark.parametrize("second", ["", *RANKINGS])
def test_rankings_combine_in_order(first, second):
    words = np.random.default_rng(0).integers(3, size=(300, 8), dtype=np.int32)
    cycles = Cycles(TOPSPIN.move_set, np.arange(12, dtype=np.uint16), 10_000, budget())
    names = [first, second] if second else [first]

    def merits(some):
        for moves, unique in zip(*cycles.sizes(some), strict=True):
            more = {"longest": moves, "most_unique": unique, "most_repeated": moves / unique}
            less = dict(
                zip(("shortest", "least_unique", "least_repeated"), more.values(), strict=True)
            )
            yield [more[name] if name in more else -less[name] for name in names]

    best, moves = best_cycles(cycles, words, ", ".join(names).upper(), 25)
    assert sorted(merits(best)) == sorted(merits(words))[-25:]
    assert np.array_equal(moves, cycles.moves(best))


@both
def test_a_seed_gives_one_path_on_any_device_and_any_threads(method):
    problem, options = scrambled(TOPSPIN, 5), {"shorten": False, "seed": 7}
    options |= {"levels": 30} if method == "hub" else {}
    paths = []
    for threads, device in (1, "cpu"), (4, "cpu"), (2, "vulkan"):
        engine = Engine(memory=1 << 30, threads=threads)
        result = solve(problem, method, engine=engine, device=device, **options)
        engine.close()
        assert result.device == device
        paths.append(result.path.tolist())
    assert paths[0] == paths[1] == paths[2]


def test_shortening_follows_the_first_path():
    first, *_, last = of_kind(Solution, events(scrambled(TOPSPIN, 4), "ici"))
    assert len(last.path) < len(first.path)


@both
def test_limits_end_in_an_outcome(method):
    problem = scrambled(named("topspin_60/4"), 1, length=20_000)
    cramped = Engine(memory=8 << 20)
    for reason, settings in [
        ("2 rounds", {"rounds": 2}),
        ("memory", {"engine": cramped}),
        ("time", {"seconds": 0.1}),
        ("work", {"work": 0.05}),
    ]:
        result = solve(problem, method, **settings)
        assert result.outcome is Outcome.GAVE_UP
        assert reason in result.reason
    assert cramped.status().memory_used < 1 << 20


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"ranking": "longest,best"}, "no ranking 'best'"),
        ({"top": 500}, "only 400 samples"),
        ({"word_length": 0}, "word_length"),
        ({"distance": "euclid"}, "euclid"),
        ({"levels": 3}, "no option 'levels'"),
    ],
)
def test_bad_options_name_their_cause(options, cause):
    with pytest.raises(BadInput, match=cause):
        solve(scrambled(TOPSPIN, 1), "ici", **options)
