"""The scheduler, on toy tasks that only count work."""

import math
from collections import defaultdict
from itertools import count, pairwise

import numpy as np
import pytest

from cayleyd.compute import Cpu
from cayleyd.errors import Exhausted
from cayleyd.events import Bound, Solution
from cayleyd.families.recognise import named
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.incumbent import Incumbent, WrongPath
from cayleyd.schedule.scheduler import GROWTH, Scheduler
from cayleyd.schedule.solving import Context, Solving
from cayleyd.schedule.task import PAUSE, Role, Task
from helpers import TABLES, budget

PUZZLE = named("lrx_6")
SWAP = PUZZLE.word("X")
LONG = 2001


def row(kind=0):
    """Any odd number of swaps solves it. Rows of one kind have one goal."""
    goal = np.roll(np.arange(6, dtype=np.uint16), kind)
    return Solving(Problem(PUZZLE, PUZZLE.play(goal, SWAP), goal), Incumbent())


def kind_of(search):
    return int(search.problem.goal.argmin())


def path(length):
    return Solution(np.repeat(SWAP, int(length) | 1), "toy")


def first(search):
    search.work.spend(0.001)
    yield path(LONG)


def idle(search):
    while True:
        search.work.spend(search.work.slice.left)
        yield PAUSE


def gaining(search):
    """Saves a tenth of the path whenever its work grows fourfold."""
    for _ in idle(search):
        yield path(LONG * 0.9 ** math.log(1 + 1000 * search.work.spent, 4))
        yield PAUSE


def proof(cost, step):
    def steps(search):
        while (rest := cost - search.work.spent) > 0:
            if search.work.affords(step, rest):
                search.work.spend(step)
            else:
                yield PAUSE
        yield Bound(search.incumbent.length)

    return Task("proof", steps, Role.PROVE, 0.04)


FIRST, IDLE, GAINING = Task("first", first, Role.FIRST), Task("idle", idle), Task("gain", gaining)


def scheduled(rows, tasks, work, own=None):
    context = Context(lambda *_: tasks, TABLES, Cpu(), 0, repeatable=True)
    return Scheduler(context, own or budget(1), work).run(rows)


def run(rows, tasks, work, threads=1):
    list(scheduled(rows, tasks, work, budget(threads)))
    return rows


def logged(task, log):
    """Notes the work of each of the task's slices."""

    def steps(search):
        spent = 0
        for event in task.steps(search):
            if event is PAUSE:
                log.append(search.work.spent - spent)
                spent = search.work.spent
            yield event

    return Task(task.name, steps, task.role, task.odds)


@pytest.mark.parametrize("work", [0.5, 3, 1000])
def test_epochs_grow_evenly_and_the_last_ends_with_the_work(work):
    (done,) = run([row()], [FIRST, logged(GAINING, slices := [])], work)
    assert done.work == pytest.approx(work)
    assert slices[0] < 0.1
    assert all(2 <= later / earlier <= GROWTH + 0.01 for earlier, later in pairwise(slices))


def test_a_run_that_is_stopped_early_has_lost_little_to_its_larger_budget():
    (short,), long, own = run([row()], [FIRST, GAINING], 10), row(), budget(1)
    length = 0
    for _ in scheduled([long], [FIRST, GAINING], 10_000, own):
        if long.work > 10:
            own.cancel()
        else:
            length = long.incumbent.length
    assert short.incumbent.length >= 0.9 * length > 0


@pytest.mark.parametrize("threads", [1, 3])
def test_every_row_has_a_path_before_any_gets_a_shorter_one(threads):
    rows = [row(number % 3) for number in range(20)]
    news = scheduled(rows, [FIRST, GAINING], 5, budget(threads))
    found = [problem for problem, event in news if isinstance(event, Solution)]
    assert set(found[:20]) == set(rows)
    assert len(found) > 40


def test_a_row_that_finds_no_path_does_not_starve_the_others():
    def stuck_or_first(search):
        return idle(search) if kind_of(search) else first(search)

    rows = [row(1), *(row() for _ in range(19))]
    stuck, *others = run(rows, [Task("first", stuck_or_first, Role.FIRST), GAINING_IF_SOLVED], 20)
    assert stuck.incumbent.limit == "the work budget ran out"
    assert all(it.incumbent.length < LONG for it in others)


GAINING_IF_SOLVED = Task("gain", lambda it: gaining(it) if it.incumbent.length else iter(()))


def test_work_goes_to_the_rows_that_gain():
    task = Task("either", lambda search: idle(search) if kind_of(search) else gaining(search))
    gains, stalls = run([row(0), row(1)], [FIRST, task], 100)
    assert gains.work > 3 * stalls.work > 0


def test_work_goes_to_the_task_that_gains():
    spent = defaultdict(list)
    run([row()], [FIRST, *(logged(task, spent[task]) for task in (GAINING, IDLE))], 100)
    assert sum(spent[GAINING]) > 5 * sum(spent[IDLE]) > 0


def test_a_proof_in_reach_is_finished_though_its_step_is_past_its_part():
    (done,) = run([row()], [FIRST, GAINING, proof(cost=30, step=15)], 100)
    assert done.incumbent.settled
    assert done.work < 70


def test_a_proof_out_of_reach_takes_only_its_part():
    run([row()], [FIRST, GAINING, logged(proof(cost=1000, step=0.01), slices := [])], 100)
    assert 1 < sum(slices) < 5


def test_a_paused_task_goes_on_where_it_was():
    turns = []

    def counting(search):
        for turn, _ in zip(count(), idle(search)):
            turns.append(turn)
            yield PAUSE

    run([row()], [FIRST, Task("counting", counting)], 1000)
    assert turns == list(range(len(turns)))
    assert len(turns) > 5


def test_paused_tasks_are_freed_at_the_end():
    own = budget(1)

    def holding(search):
        with search.budget.memory.lease(1 << 20):
            yield from idle(search)

    rows = [row(), row()]
    assert max(own.memory.used for _ in scheduled(rows, [FIRST, Task("", holding)], 1, own)) > 0
    assert own.memory.used == 0


def test_tasks_with_no_use_for_work_end_the_run():
    (done,) = run([row()], [FIRST, Task("waits", lambda _: iter(lambda: PAUSE, None))], 1000)
    assert (done.work, done.incumbent.length) == (0.001, LONG)


def raising(error):
    def steps(_):
        raise error
        yield

    return steps


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    ("steps", "fault"),
    [(raising(KeyError()), KeyError), (lambda _: [Solution(SWAP[:0], "liar")], WrongPath)],
)
def test_one_rows_fault_costs_no_row_its_path(threads, steps, fault):
    task = Task("either", lambda search: steps(search) if kind_of(search) else gaining(search))
    faulty, *others = run([row(1), row(), row()], [FIRST, task], 10, threads)
    assert isinstance(faulty.fault, fault)
    assert faulty.incumbent.length == LONG
    assert all(it.fault is None and it.incumbent.length < LONG for it in others)


def test_a_task_at_its_limit_leaves_its_work_to_the_others():
    (done,) = run([row()], [FIRST, GAINING, Task("full", raising(Exhausted("no room")))], 10)
    assert (done.incumbent.limit, done.work) == ("no room", pytest.approx(10))


@pytest.mark.parametrize("count", [1, 2, 3, 7, 8, 9, 15, 16, 17, 64, 65, 200])
def test_no_number_of_rows_leaves_cores_or_work_unused(count):
    cores = 8
    widths = []

    def noting(search):
        for event in gaining(search):
            widths.append(search.budget.width)
            yield event

    rows = run([row() for _ in range(count)], [FIRST, Task("gain", noting)], count, cores)
    assert [it.work for it in rows] == pytest.approx([1] * count, rel=0.05)
    assert min(widths) * count >= cores


def test_threads_change_no_slice():
    def outcome(threads):
        rows = [row(number % 4) for number in range(23)]
        task = Task("either", lambda it: idle(it) if kind_of(it) == 1 else gaining(it))
        run(rows, [FIRST, task, IDLE, proof(cost=2, step=0.5)], 50, threads)
        return [(it.work, it.incumbent.length, it.incumbent.lower_bound) for it in rows]

    assert outcome(1) == outcome(2) == outcome(7)
