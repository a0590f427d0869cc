"""A long proof takes large tables, says what is left of it, and goes on after a restart."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from cayleyd.engine import Engine
from cayleyd.events import Bound, Progress
from cayleyd.families.recognise import named
from cayleyd.memory import Memory
from cayleyd.puzzles.automata import shortlex
from cayleyd.search.exact import checkpoints, iterations, proof, pruning
from cayleyd.search.exact.provers import Meeting
from cayleyd.tables.cache import Tables
from cayleyd.tables.disk import Disk
from helpers import effect, events, scrambled, search_of, small_problem, solve


@pytest.mark.parametrize(
    ("name", "table"), [("topspin_17/4", "coset table"), ("wreath_17/17", "goal filter")]
)
def test_large_tables_give_one_path_warm_or_cold_on_any_threads(name, table, monkeypatch, tmp_path):
    monkeypatch.setattr("cayleyd.tables.cosets.catalogue.DESIGN_WORK", 0.01)
    monkeypatch.setattr("cayleyd.search.exact.filter_choice.LEAST_WORK", 0.02)
    puzzle = named(name)
    problem = scrambled(puzzle, 3, 3001, puzzle.goal)
    engines = [Engine(tmp_path, 1 << 30, threads) for threads in (1, 3)]
    runs = [events(problem, "optimal", work=60, engine=it) for it in (*engines, engines[1])]
    assert Progress(table) in runs[0] and runs[0][-1].outcome == "optimal"
    assert len({(tuple(it[-1].path), it[-1].work) for it in runs}) == 1


def test_a_proof_goes_on_from_its_checkpoint(tmp_path, monkeypatch):
    problem = scrambled(named("topspin_14/4"), 2, 3001)
    distance = len(solve(problem, "bidirectional").path)
    monkeypatch.setattr(iterations, "PREFIX_WORK", 1e-4)
    monkeypatch.setattr(iterations, "CHECKPOINT_WORK", 0)
    monkeypatch.setattr(pruning, "TABLE_PART", 0)
    monkeypatch.setattr(Meeting, "work_to", lambda *_: 50.0)

    def restarted():
        tables = Tables(Memory(1 << 30), Disk(tmp_path))
        search = replace(search_of(problem), tables=tables, repeatable=False)
        search.work.outlook = 1000
        search.work.open(1000, 0, None)
        for event in proof.prove(search):
            search.incumbent.absorb(event, problem)
            yield event
            if search.incumbent.settled:
                return

    def parts(heard):
        return (
            it for it in heard if isinstance(it, Progress) and it.phase.endswith(f" {distance - 1}")
        )

    halfway = next(it for it in parts(restarted()) if it.done > it.total / 2 > 1)
    heard = list(restarted())
    resumed = next(parts(heard))
    assert halfway.seconds_left > 0 and resumed.done / resumed.total > 0.3
    assert Bound(distance) in heard and len(heard[-1].path) == distance


def test_a_repeatable_search_keeps_no_checkpoint(tmp_path):
    problem = small_problem(0)
    search = replace(search_of(problem), tables=Tables(Memory(1 << 30), Disk(tmp_path)))
    checkpoints.save(replace(search, repeatable=True), problem, checkpoints.Checkpoint(3, [1]))
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("seed", range(20))
def test_the_automaton_keeps_the_earliest_shortest_word_of_each_element(seed):
    puzzle = small_problem(seed).puzzle
    automaton, seen = shortlex(puzzle.generators, 50 * seed), set()
    for length in range(5):
        for word in itertools.product(range(puzzle.moves), repeat=length):
            context, element = 0, effect(puzzle, np.array(word, np.int32))
            for move in word:
                context = automaton[context, move] if context >= 0 else -1
            earliest = (key := np.array(element).tobytes()) not in seen
            assert context >= 0 if earliest else (context < 0 or length > 2)
            seen.add(key)
