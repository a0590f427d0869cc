"""`--work`, through the command and the library."""

import json
import math
import signal

import pytest

from cayley import BadInput, Client, Solution
from daemons import eventually, rings, write_rows

(RING,) = rings(1)


def lines(run):
    return list(map(json.loads, run.stdout.splitlines()))


def test_a_path_repeats_on_another_daemon(cayley, serve):
    state = " ".join(map(str, RING.state))
    result = lines(cayley("solve", RING.puzzle, state, "--work=0.1", "--seed=3", "--json"))[-1]
    with Client(serve("--threads=3").address) as other:
        again = other.solve(RING.puzzle, RING.state, work=0.1, seed=3)
    assert (again.moves, again.work) == (result["moves"], result["work"])
    assert result["work"] == pytest.approx(0.1, rel=0.5)


def test_a_batch_tells_the_work_of_its_rows_and_their_total(cayley, tmp_path):
    problems = write_rows(tmp_path / "rows.csv", rings(3))
    totals = []
    for output in tmp_path / "a.csv", tmp_path / "b.csv":
        run = cayley("batch", problems, "--puzzle=lrx", "-o", output, "--work=0.2", "--json")
        *rows, total = (it for it in lines(run) if it["event"] == "result")
        assert total["work"] == math.fsum({it["id"]: it["work"] for it in rows}.values())
        totals.append((total["work"], output.read_text()))
    assert totals[0] == totals[1]
    assert totals[0][0] == pytest.approx(0.2, rel=0.5)


@pytest.mark.parametrize("work", [0, -1, math.nan, math.inf])
def test_work_is_positive_and_finite(client, work):
    with pytest.raises(BadInput, match="the work must be"):
        client.solve("lrx_4", "1 0 2 3", work=work)


@pytest.mark.parametrize("command", ["growth", "warm", "info", "scramble"])
def test_commands_that_count_no_work_refuse_it(cayley, command):
    assert cayley(command, "lrx_4", "--work=1").returncode == 2


def test_time_still_ends_a_search_with_work(client):
    assert client.solve(RING.puzzle, RING.state, work=1e6, time=0.2).work < 1e3


def test_a_job_with_no_deadline_is_listed_so(cayley, client):
    id = client.solve_detached(RING.puzzle, RING.state, work=1e6)
    try:
        assert client.job(id).seconds == math.inf
        (line,) = (it for it in cayley("jobs").stdout.splitlines() if id in it)
        assert "inf" not in line
        (listed,) = (it for it in lines(cayley("jobs", "--json"))[0]["jobs"] if it["id"] == id)
        assert listed["seconds"] is None
    finally:
        client.cancel(id)


def test_a_job_that_is_resumed_ends_as_it_would_have(serve):
    served = serve()
    with Client(served.address) as client:
        id = client.solve_detached(RING.puzzle, RING.state, work=0.6)
        next(it for it in client.watch(id) if isinstance(it, Solution))
        served.end(signal.SIGKILL)
    with Client(serve().address) as client:
        eventually(lambda: client.job(id).state == "done")
        resumed, whole = client.result(id), client.solve(RING.puzzle, RING.state, work=0.6)
    assert (resumed.moves, resumed.work) == (whole.moves, whole.work)
