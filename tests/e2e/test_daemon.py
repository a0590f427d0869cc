"""The daemon's life: starting once, being replaced, stopping work, and where it listens."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor

import grpc
import psutil
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import proto_reflection_descriptor_database as reflection

from cayley import Client, Job, Outcome, Result, transport
from cayley.v1 import events_pb2, requests_pb2, service_pb2_grpc
from daemons import HOPELESS, eventually


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def endless(client):
    events = client.solve_stream(*HOPELESS, method="bfs", time=600)
    assert isinstance(next(events), Job)
    return events


def test_ten_racing_commands_start_one_daemon(empty_home):
    racers = [empty_home.start("status", "--json") for _ in range(10)]
    assert len({json.loads(racer.communicate()[0])["pid"] for racer in racers}) == 1
    assert [log.name for log in empty_home.folder.glob("daemon.log*")] == ["daemon.log"]
    assert (empty_home.folder / "daemon.sock").stat().st_mode & 0o077 == 0


def test_a_stale_daemon_is_replaced_once_its_work_is_done(empty_home):
    def pid():
        with Client(home=empty_home.folder) as newcomer:
            return newcomer.status().pid

    old, events = pid(), endless(empty_home.client)
    (empty_home.folder / "daemon.sock.lock").write_text("0.0.1")
    assert pid() == old
    events.close()
    eventually(lambda: empty_home.client.status().jobs == 0)
    assert pid() != old
    eventually(lambda: gone(old))


def test_a_client_and_its_job_outlive_a_killed_daemon(empty_home):
    old, events = empty_home.client.status().pid, endless(empty_home.client)
    psutil.Process(old).kill()
    eventually(lambda: gone(old))
    assert empty_home.client.status().pid != old
    assert [job.state for job in empty_home.client.jobs()] == ["running"]
    events.close()


def test_a_call_that_just_misses_its_daemon_goes_to_the_next(empty_home, monkeypatch):
    old, send = empty_home.client.status().pid, transport.send

    def too_late(*arguments):
        monkeypatch.undo()
        empty_home.client.stop()
        return send(*arguments)

    monkeypatch.setattr(transport, "send", too_late)
    assert empty_home.client.status().pid != old


def test_an_idle_daemon_exits_even_from_a_long_home(empty_home):
    folder = empty_home.folder / ("long % name " * 12)
    run = empty_home.run("status", "--json", CAYLEY_IDLE="1", CAYLEY_HOME=str(folder))
    eventually(lambda: gone(json.loads(run.stdout)["pid"]))


def test_a_daemon_whose_socket_is_deleted_exits(empty_home):
    pid = empty_home.client.status().pid
    (empty_home.folder / "daemon.sock").unlink()
    eventually(lambda: gone(pid))


def test_stopping_ends_jobs_with_a_result(empty_home):
    events = endless(empty_home.client)
    with ThreadPoolExecutor() as pool:
        rest = pool.submit(list, events)
        assert empty_home.client.stop()
    assert rest.result()[-1].outcome is Outcome.GAVE_UP
    assert not empty_home.client.stop()


def test_a_home_that_cannot_be_used_is_server_trouble(cayley, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("CAYLEY_HOME", str(tmp_path / "file"))
    run = cayley("status")
    assert run.returncode == 4
    assert "CAYLEY_HOME" in run.stderr


def test_serving_on_loopback_within_a_memory_budget(empty_home, serve):
    served = serve("--memory=32M", "--threads=1")
    with Client(served.address) as client:
        assert (client.status().threads, client.status().memory_limit) == (1, 32 << 20)
        result = client.solve(*HOPELESS, method="bfs", time=60)
        assert result.outcome is Outcome.GAVE_UP
        assert "memory" in result.reason
        assert client.solve("lrx_4", "1 0 2 3").moves == ["X"]
    assert empty_home.run("serve", "--listen", served.address).returncode == 4
    assert served.end(signal.SIGTERM) == 0


def test_a_live_socket_is_not_taken_over(home):
    run = home.run("serve")
    assert run.returncode == 4
    assert "in use" in run.stderr


def test_hanging_up_stops_the_work_and_holds_up_nobody(client):
    events = endless(client)
    assert client.solve("lrx_4", "1 0 2 3").moves == ["X"]
    assert client.status().jobs == 1
    events.close()
    eventually(lambda: client.status().jobs == 0)


def test_an_interrupted_solve_stops_the_work(home):
    state = " ".join(map(str, HOPELESS[1]))
    process = home.start("solve", HOPELESS[0], state, "--method=bfs", "--time=600", "--json")
    process.stdout.readline()
    process.send_signal(signal.SIGTERM)
    output, errors = process.communicate()
    assert (process.returncode, errors) == (130, "")
    assert json.loads(output.splitlines()[-1])["outcome"] == "gave_up"
    eventually(lambda: home.client.status().jobs == 0)


def test_a_deadline_stops_the_work(client):
    start = {"labels": map(str, HOPELESS[1])}
    request = requests_pb2.SolveRequest(
        problem={"puzzle": {"name": HOPELESS[0]}, "start": start},
        settings={"method": "ici", "seconds": 600},
    )
    with grpc.insecure_channel(client.address) as channel:
        try:
            *_, last = service_pb2_grpc.CayleyStub(channel).Solve(request, timeout=1)
            assert last.events[-1].result.outcome == events_pb2.OUTCOME_GAVE_UP
        except grpc.RpcError as late:  # on a loaded machine the outcome can miss the deadline
            assert late.code() is grpc.StatusCode.DEADLINE_EXCEEDED
    eventually(lambda: client.status().jobs == 0)


def test_threads_share_a_client(client):
    states = client.scramble("pancake_7", count=40, seed=1)
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda state: client.solve("pancake_7", state), states))
    assert all(isinstance(result, Result) for result in together)
    alone = [client.solve("pancake_7", state).length for state in states]
    assert [result.length for result in together] == alone


def test_health_and_reflection(client):
    with grpc.insecure_channel(client.address) as channel:
        for service in "", "cayley.v1.Cayley":
            request = health_pb2.HealthCheckRequest(service=service)
            reply = health_pb2_grpc.HealthStub(channel).Check(request)
            assert reply.status == reply.SERVING
        files = reflection.ProtoReflectionDescriptorDatabase(channel)
        assert "cayley.v1.Cayley" in files.get_services()
        service = files.FindFileContainingSymbol("cayley.v1.Cayley").service[0]
        assert "Solve" in [method.name for method in service.method]
