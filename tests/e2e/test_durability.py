"""Jobs outlive their clients and their daemon, and never get worse."""

import asyncio
import json
import signal
from dataclasses import replace

import grpc
import numpy as np
import psutil
import pytest

from cayley import (
    AsyncClient,
    BadInput,
    Client,
    Disconnected,
    Job,
    Progress,
    Result,
    RowResult,
    ServerError,
    Solution,
    calls,
    transport,
)
from cayley.decoding import EventReader
from cayley.v1 import jobs_pb2, service_pb2_grpc
from cayleyd import engine, events
from cayleyd.families.recognise import named
from cayleyd.jobs.feed import LONG_PATH, Feed
from cayleyd.jobs.incumbents import Incumbents
from cayleyd.wire import replies
from daemons import HOPELESS, endless, eventually, rings, write_rows


def test_a_batch_and_its_client_go_on_through_kills_and_a_drain(serve, tmp_path):
    where, rows = f"--listen=unix:{tmp_path}/s", rings(6)
    served, endings = serve(where), [signal.SIGKILL, signal.SIGTERM, signal.SIGKILL]
    lengths, sequences = {}, []
    with Client(served.address) as client:
        for event in client.batch_stream(rows, time=4):
            sequences += [event.sequence] * (not isinstance(event, Progress))
            if isinstance(event, RowResult) and event.result.moves:
                assert event.result.length <= lengths.get(event.index, 10**9)
                lengths[event.index] = event.result.length
                if endings:
                    ending = endings.pop()
                    assert served.end(ending) == (0 if ending == signal.SIGTERM else -ending)
                    served = serve(where, "--drain-seconds=0")
        (job,) = client.jobs()
        results = client.result(job.id)
        solved = [replace(row, moves=it.moves) for row, it in zip(rows, results, strict=True)]
        assert client.verify(solved) == [None] * 6
    assert sequences == sorted(set(sequences))
    assert [it.length for it in results] == [lengths[index] for index in range(6)]
    assert (job.state, job.solved, job.length) == ("done", 6, sum(lengths.values()))
    assert job.spent > 3.5


def test_a_solve_goes_on_from_its_best_path_after_a_stop(empty_home):
    client, id = empty_home.client, endless(empty_home.client)
    before = eventually(lambda: (job := client.job(id)).length and job.spent > 0.5 and job)
    client.stop()
    assert client.job(id).spent >= before.spent
    assert client.cancel(id).state == "cancelled"
    lengths = [event.length for event in client.watch(id) if isinstance(event, Solution)]
    assert lengths == sorted(set(lengths), reverse=True)
    assert client.result(id).length == lengths[-1] <= before.length


def test_a_job_that_keeps_crashing_the_daemon_fails_and_keeps_its_paths(empty_home):
    client, id = empty_home.client, endless(empty_home.client)
    length = eventually(lambda: client.job(id).length)
    for _ in range(3):
        daemon = psutil.Process(client.status().pid)
        daemon.rlimit(psutil.RLIMIT_CORE, (0, 0))
        daemon.send_signal(signal.SIGSEGV)
        eventually(lambda daemon=daemon: not daemon.is_running())
    with pytest.raises(ServerError, match="crashed 3 times"):
        client.result(id)
    assert 0 < client.job(id).length <= length


def test_a_stream_resumes_from_any_sequence_number(client):
    start = client.scramble("topspin_10/4", seed=1)[0]
    stream = client.solve_stream("topspin_10/4", start, method="ici")
    sent = [event for event in stream if event.sequence]
    seen = list(client.watch(sent[0].id))  # its seconds leave out what the first client spent
    assert [(type(it), it.sequence) for it in seen] == [(type(it), it.sequence) for it in sent]
    assert len(seen) > 4
    assert seen[-1].moves == sent[-1].moves
    for cut, event in enumerate(seen, 1):
        assert list(client.watch(seen[0].id, after=event.sequence)) == seen[cut:]


def test_a_request_that_is_sent_again_makes_no_second_job(client):
    def submit(seconds):
        (request,) = calls.solve(*HOPELESS, method="ici", time=seconds).requests
        request.ticket.id, request.ticket.tie = "nightly-7", jobs_pb2.TIE_DETACHED
        return [reply.events[0].job.id for reply in stub.Solve(request)]

    with grpc.insecure_channel(client.address) as channel:
        stub, before = service_pb2_grpc.CayleyStub(channel), len(client.jobs(ended=10_000))
        assert submit(600) == submit(600) == ["nightly-7"]
        client.cancel("nightly-7")
        assert submit(600) == ["nightly-7"]
        with pytest.raises(grpc.RpcError, match="another request"):
            submit(5)
    assert len(client.jobs(ended=10_000)) == before + 1
    assert client.job("nightly-7").state == "cancelled"


def test_a_lost_answer_is_asked_for_again(client, monkeypatch):
    send, before = transport.send, len(client.jobs(ended=10_000))

    def lossy(*arguments):
        monkeypatch.undo()
        list(send(*arguments))
        raise Disconnected("the connection broke")

    monkeypatch.setattr(transport, "send", lossy)
    with Client(client.address) as remote:
        assert remote.solve("lrx_4", "1 0 2 3").moves == ["X"]
    assert len(client.jobs(ended=10_000)) == before + 1


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_ctrl_c_cancels_a_remote_job_and_a_dead_client_does_not(home, ending):
    (row,), client = rings(1), home.client
    state = " ".join(map(str, row.state))
    process = home.start(
        "solve", row.puzzle, state, "--time=600", "--json", CAYLEY_SERVER=client.address
    )
    lines = map(json.loads, process.stdout)
    id = next(lines)["id"]
    told = next(line["length"] for line in lines if line["event"] == "solution")
    process.send_signal(ending)
    process.communicate()
    if ending == signal.SIGKILL:
        spent = client.job(id).spent
        eventually(lambda: client.job(id).spent > spent + 0.5)
    assert client.job(id).state == ("cancelled" if ending == signal.SIGINT else "running")
    assert 0 < client.cancel(id).length <= told


def test_a_detached_batch_is_fetched_by_another_command(cayley, tmp_path):
    problems, output = write_rows(tmp_path / "rows.csv", rings(4, 7)), tmp_path / "out.csv"
    id = cayley("batch", problems, "--puzzle=lrx", "-o", output, "--detach").stdout.strip()
    assert not output.exists()
    assert "4 of 4 solved" in cayley("watch", id, "-o", output).stdout
    assert "4 of 4 solved, 0 wrong" in cayley("verify", problems, output, "--puzzle=lrx").stdout
    printed = map(json.loads, cayley("watch", id, "--json").stdout.splitlines())
    assert {line["id"] for line in printed if line.get("moves")} == {"10", "11", "12", "13"}
    assert cayley("cancel", id).stdout.startswith("done: 4 of 4 solved")
    assert id in cayley("jobs").stdout.splitlines()[-1]
    assert cayley("watch", "nothing").returncode == 2


@pytest.mark.parametrize(
    "command",
    [("solve", "lrx_4", "1 0 2 3"), ("shorten", "lrx_4", "1 0 2 3", "X.X.X"), ("growth", "lrx_5")],
)
def test_watching_prints_what_the_command_would_have(cayley, command):
    watched = cayley("watch", cayley(*command, "--detach").stdout.strip())
    assert watched.stdout.splitlines()[:-1] == cayley(*command).stdout.splitlines()[:-1] != []


def test_a_wrong_request_makes_no_job_even_when_detached(client):
    before = client.jobs()
    with pytest.raises(BadInput, match="unknown method"):
        client.solve_detached(*HOPELESS, method="nope")
    with pytest.raises(BadInput, match="does not solve"):
        client.shorten_detached("lrx_4", "1 0 2 3", "L")
    assert client.jobs() == before


def test_jobs_from_asyncio(client):
    async def use():
        async with AsyncClient(client.address) as waiting:
            id = await waiting.solve_detached("lrx_4", "1 0 2 3")
            first, *_, last = [event async for event in waiting.watch(id)]
            assert (first, last) == (Job(id), await waiting.result(id))
            assert isinstance(last, Result)

    asyncio.run(use())


def test_ended_jobs_expire_and_unfinished_ones_do_not(serve):
    with Client(serve("--keep-days=0.000005").address) as client:
        id = endless(client)
        client.solve("lrx_4", "1 0 2 3")
        eventually(lambda: [job.id for job in client.jobs()] == [id])


def test_the_feed_drops_only_progress_and_replaced_long_paths():
    feed, kept = Feed(), [events.Bound(n) for n in range(99)]
    paths = [events.Solution(np.zeros(LONG_PATH + n), "") for n in (3, 2, 1, 0, -1)]
    for report in (*paths, *kept, events.Progress("old"), events.Progress("new")):
        feed.put(report, 0)
    bundle = feed.take(0)
    assert [id(report) for report, _ in bundle.reports] == list(map(id, paths[2:] + kept))
    assert bundle.progress.phase == "new"


def test_the_standing_is_the_best_of_all_reports_in_any_order():
    draw = np.random.default_rng(1)
    for _ in range(200):
        incumbents, last = Incumbents(), None
        told = [(draw.choice([None, 5, 6, 9]), draw.integers(6)) for _ in range(4)]
        for length, bound in told:
            outcome = "gave_up" if length is None else "optimal" if length == bound else "solved"
            path = None if length is None else np.zeros(length)
            result = events.Result(events.Outcome(outcome), path, bound, "", "", 0)
            last = incumbents.news(engine.RowResult(0, result)) or last
        best = min((length for length, _ in told if length), default=None)
        assert (None if last.result.path is None else len(last.result.path)) == best
        assert last.result.lower_bound == max(bound for _, bound in told)
        assert (last.result.outcome == "optimal") == (best == last.result.lower_bound)


@pytest.mark.parametrize("length", [0, 1, 999, 500_000])
def test_a_stored_path_is_the_same_for_a_client_and_after_a_restart(length):
    puzzle = named("pancake_12")
    path = np.random.default_rng(length).integers(puzzle.moves, size=length, dtype=np.int32)
    record, read = replies.encoded(events.Solution(path, "x"), 7, 0.5, [puzzle]), EventReader()
    (event,) = [event for message in replies.messages([record]) for event in read(message)]
    assert (event.moves, event.sequence) == (puzzle.spell(path), 7)
    assert np.array_equal(replies.recalled(record, [puzzle]).path, path)
