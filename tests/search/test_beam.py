import numpy as np
import pytest

from cayleyd.engine import Engine
from cayleyd.errors import BadInput
from cayleyd.events import Solution
from cayleyd.families.recognise import named
from cayleyd.puzzles.definition import define
from helpers import events, plain_distance, scrambled, small_problem, solve


def test_a_beam_wider_than_the_puzzle_finds_a_shortest_path():
    for seed in range(120):
        problem = small_problem(seed)
        if problem.wildcards < 2 and (distance := plain_distance(problem)):
            assert len(solve(problem, "beam", width=6000, tokens=1).path) == distance


@pytest.mark.parametrize(
    ("name", "goal", "tokens", "longest"),
    [
        ("topspin_16/4", None, 4, 70),
        ("cube_3", np.arange(54) // 9, 4, 32),
        ("globe_1/4", np.arange(16) // 2, 4, 25),
    ],
)
def test_one_short_path_on_any_number_of_threads(name, goal, tokens, longest):
    problem = scrambled(named(name), 3, 3000, goal)
    engines = [Engine(memory=1 << 30, threads=threads) for threads in (1, 2, 5)]
    paths = {
        tuple(solve(problem, "beam", engine=engine, width=5000, tokens=tokens).path)
        for engine in engines
    }
    assert len(paths) == 1 and len(paths.pop()) <= longest


def test_it_needs_no_inverses():
    ring = list(range(12))
    puzzle = define("lx", {"L": [*ring[1:], 0], "X": [1, 0, *ring[2:]]})
    assert solve(scrambled(puzzle, 1), "beam", width=3000, tokens=4).outcome == "solved"


def test_it_ends_where_the_wildcards_allow():
    exact, wild = (scrambled(named("topspin_14/4"), 2, 3000, wildcards=n) for n in (0, 8))
    lengths = [len(solve(it, "beam", width=2000, tokens=4).path) for it in (exact, wild)]
    assert lengths[1] < lengths[0]


def test_paths_get_shorter_as_it_widens():
    heard = events(scrambled(named("topspin_20/4"), 4, 9000), "beam", work=0.4)
    lengths = [len(event.path) for event in heard if isinstance(event, Solution)]
    assert lengths == sorted(set(lengths), reverse=True)
    assert len(lengths) > 1


def test_tables_that_cannot_be_had_are_refused():
    with pytest.raises(BadInput, match="tables of 11 tokens"):
        solve(scrambled(named("cube_3"), 0), "beam", tokens=11)


def test_a_cold_solve_answers_and_warm_tables_are_counted():
    engine = Engine(memory=256 << 20, threads=1)
    problem = scrambled(named("topspin_18/4"), 0, 9000)
    assert solve(problem, "beam", work=0.1, engine=engine).path is not None
    list(engine.warm(problem.puzzle, problem.goal, engine.budget(60)))
    status = engine.status()
    engine.close()
    assert any("sets of" in table.description for table in status.tables)
    assert any("goal ball" in table.description for table in status.tables)
    assert sum(table.nbytes for table in status.tables) <= status.memory_used <= 256 << 20
