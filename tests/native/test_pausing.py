"""A search that pauses repeats nothing, and finds the same path on any number of threads."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from cayleyd.memory import Memory
from cayleyd.native.breakpoints import Signs
from cayleyd.native.gaps import Descent
from cayleyd.native.ida_star import IdaStar
from cayleyd.puzzles.automata import shortlex
from cayleyd.schedule.task import PAUSE
from cayleyd.search.exact.bidirectional import bidirectional, breadth_first
from cayleyd.search.exact.goal_ball import GoalBall
from cayleyd.search.exact.proof import prove
from cayleyd.tables import patterns
from cayleyd.tables.cache import Tables
from cayleyd.tables.disk import Disk
from helpers import budget, posed, search_of


def run(task, problem, a_slice, threads, tables):
    """The path, the work and the pauses."""
    search, pauses = replace(search_of(problem, threads=threads), tables=tables), 0
    search.work.outlook = 1000
    search.work.open(a_slice, 0, None)
    for event in task(search):
        if event is PAUSE:
            pauses += 1
            search.work.open(a_slice, 0, None)
        else:
            search.incumbent.absorb(event, problem)
    assert search.incumbent.settled
    return search.incumbent.path.tolist(), search.work.spent, pauses


@pytest.mark.parametrize(
    ("task", "name"),
    [(prove, "wreath_14/14"), (bidirectional, "wreath_16/16"), (breadth_first, "lrx_9")],
)
def test_a_proof_that_pauses_takes_the_work_of_one_run(task, name):
    problem = posed(name)
    cold = [Tables(Memory(1 << 30), Disk(None)) for _ in range(2)]
    path, work, _ = run(task, problem, 1000, 1, cold[0])
    runs = [run(task, problem, work / 100, *how) for how in [(7, cold[1]), (2, cold[0])]]
    assert runs[0] == runs[1]
    assert len(runs[0][0]) == len(path) and runs[0][1] <= 1.1 * work and runs[0][2] >= 15


def test_ida_star_visits_the_same_states_however_it_is_run():
    problem = patterns.refined(posed("topspin_14/4"))
    search = replace(search_of(problem), tables=Tables(Memory(1 << 30), Disk(None)))
    catalogue = patterns.catalogue(problem, search.tables, search.budget)
    held = catalogue.get(catalogue.designs[2], search.tables, search.budget)
    ball = GoalBall(problem, search).filled(0.05)
    automaton, start = (
        shortlex(held.design.tokens.generators, 0),
        held.scorer.moves.pack(problem.start[None])[0],
    )

    def iterations(threads, allowance):
        tree, counts, calls = IdaStar(held.scorer.moves, automaton, None), [], 0
        tree.score_by(held.scorer, False, held.values.tolist(), 100)
        for length in itertools.count(ball.depth + 1):
            tree.begin(start, 0, length, ball.depth, False, budget())
            while tree.paused:
                found, calls = tree.advance(ball, budget(threads), allowance), calls + 1
            counts.append(tree.work)
            if len(found):
                break
        return (counts, found[0].tolist()), calls - len(counts)

    (counts, path), _ = whole = iterations(1, 2**62)
    assert problem.solved_by(np.array(path, np.int32)) and max(counts) > 20_000_000
    assert iterations(7, 2**62) == whole
    paused, pauses = iterations(3, 2_000_000)
    assert paused == whole[0] and pauses > 5


@pytest.mark.parametrize("burnt", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_a_descent_goes_on_where_it_stopped(seed, burnt):
    stack = np.r_[np.random.default_rng(seed).permutation(9) + 1, 10].astype(np.int16)
    whole, paused, allowance = Descent(stack, burnt), Descent(stack, burnt), budget()
    for length in itertools.count(whole.gaps):
        verdict, visited = whole.within(length, 2**40, allowance), 7
        while (found := paused.within(length, 7, allowance)) is None:
            visited += 7
        assert (found, visited - paused.allowance) == (verdict, 2**40 - whole.allowance)
        if found:
            break
    assert paused.flips().tolist() == whole.flips().tolist()


@pytest.mark.parametrize("seed", range(5))
def test_a_search_of_signs_goes_on_where_it_stopped(seed):
    row = np.r_[0, np.random.default_rng(seed).permutation(40) + 1, 41].astype(np.int16)
    whole, paused, allowance = Signs(row), Signs(row), budget()
    for cycles in range(whole.ceiling(), 0, -1):
        signed, visited = whole.reaching(cycles, 2**40, allowance), 3
        while (found := paused.reaching(cycles, 3, allowance)) is None and paused.paused:
            visited += 3
        assert np.array_equal(found, signed)
        assert visited - paused.allowance == 2**40 - whole.allowance
        if signed is not None:
            break


@pytest.mark.parametrize("portable", ["", "1"])
def test_the_kernel_for_closing_flips_agrees_with_a_plain_search(portable, monkeypatch):
    def closes(stack):
        gaps = [k for k in range(1, len(stack)) if abs(stack[k] - stack[k - 1]) != 1]
        flips = [k for k in gaps if abs(stack[k] - stack[0]) == 1]
        return not gaps or any(closes(stack[k - 1 :: -1] + stack[k:]) for k in flips)

    if portable:
        monkeypatch.setenv("CAYLEY_PORTABLE", portable)
    verdicts = []
    for seed in range(40):
        random, n = np.random.default_rng(seed), [30, 64, 65, 126][seed % 4]
        runs = np.split(np.arange(1, n + 1), np.sort(random.permutation(n - 1)[:28]) + 1)
        stack = np.r_[
            *(runs[it][:: random.choice([1, -1])] for it in random.permutation(29)), n + 1
        ]
        descent = Descent(stack.astype(np.int16), False)
        verdicts.append(descent.within(descent.gaps, 2**40, budget()))
        assert verdicts[-1] == closes(stack.tolist())
    assert any(verdicts) and not all(verdicts)
