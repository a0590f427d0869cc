"""Bad input gets one line that names the cause, exit status 2 and a fitting gRPC status."""

import grpc
import pytest

from cayley.v1 import puzzle_pb2, requests_pb2, service_pb2_grpc

INVALID, PAST_LIMIT = grpc.StatusCode.INVALID_ARGUMENT, grpc.StatusCode.OUT_OF_RANGE
SOLVE = ["solve", "lrx_4", "1 0 2 3"]


def assert_refused(run, cause):
    assert (run.returncode, run.stdout) == (2, "")
    assert len(run.stderr.splitlines()) == 1
    assert cause in run.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["solve", "lrx_4", "1 0 2", "--json"], "3 labels"),
        (["solve", "lrx_4", ""], "0 labels"),
        (["solve", "rubik_3", "1 0 2"], "rubik_3"),
        (["solve", "topspin_4/9", "1 0 2 3"], "topspin_4/9"),
        (["solve", "missing.json", "1 0"], "missing.json"),
        (["solve", "lrx_4", "@missing"], "missing"),
        (["solve", "lrx_4", "\udcff 0 2 3"], "utf-8"),
        (["solve", "globe_1/2", "A A B B C C D D"], "--goal"),
        (["solve", "lrx_4"], "STATE"),
        ([*SOLVE, "--goal", "0 1 2 7"], "'3'"),
        ([*SOLVE, "--wildcards", "-1"], "wildcards"),
        ([*SOLVE, "--method", "magic", "--json"], "magic"),
        ([*SOLVE, "--device", "abacus"], "abacus"),
        ([*SOLVE, "--time", "0"], "time"),
        ([*SOLVE, "--time", "nan"], "time"),
        ([*SOLVE, "--time", "soon"], "soon"),
        ([*SOLVE, "--time"], "--time"),
        ([*SOLVE, "--seed", str(2**64)], "seed"),
        ([*SOLVE, "--fast"], "--fast"),
        ([*SOLVE, "-O", "top"], "KEY=VALUE"),
        ([*SOLVE, "--method", "bfs", "-Otop=3"], "top"),
        ([*SOLVE, "--method", "ici", "-O", "top=many"], "top"),
        (["shorten", "lrx_4", "1 0 2 3", "X.Q"], "'Q'"),
        (["shorten", "lrx_4", "1 0 2 3", "L"], "does not solve"),
        (["info", "lrx_65536"], "65,535"),
        (["info", "cube_100000"], "65,535"),
        (["info", "pancake_20000"], "134,217,728"),
        (["scramble", "lrx_4", "--length", "10000001"], "10,000,000"),
        (["scramble", "lrx_4", "--count", "1000001"], "1,000,000"),
        (["growth", "lrx_4", "--goal", "0 1"], "2 labels"),
        ([*SOLVE, "--time", "1", "--time=2"], "--time is given twice"),
        ([*SOLVE, "-O", "top=1", "-Otop=2"], "top is given twice"),
        (["solve", "lrx_4", "--scramble", "L", "--scramble", "X"], "--scramble is given twice"),
        (["scramble", "lrx_3", "--goal", "0 1 2", "--goal", "2 1 0"], "--goal is given twice"),
        (["convert", "lrx_3", "-o", "a.json", "--output", "b.json"], "--output is given twice"),
        (["--server", "unix:a", "status", "--server", "unix:b"], "--server is given twice"),
        (["--server", "unix:a", "--server", "unix:b", "status"], "--server is given twice"),
        (["dance"], "dance"),
    ],
)
def test_bad_arguments(cayley, arguments, cause):
    assert_refused(cayley(*arguments), cause)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"generators": {"a": [0, 0, 1]}}', "no permutation"),
        ('{"generators": {"a": [1, 2, 3]}}', "no permutation"),
        ('{"generators": {"a": [0, 1, 99999999999]}}', "no permutation"),
        ('{"generators": {"a": [0, 1.5, 2]}}', "no permutation"),
        ('{"generators": {"a": [1, 0], "b": [0, 2, 1]}}', "'b'"),
        ('{"generators": {"a": [1, 0], "a": [0, 1]}}', "twice"),
        ('{"generators": {"a.b": [1, 0]}}', "'a.b'"),
        ('{"generators": {"a": []}}', "empty"),
        ('{"generators": {}}', "at least one"),
        ('{"generators": {"a": [1, 0]}, "central_state": [0]}', "1 labels"),
        ('{"moves": {}}', "'generators'"),
        ("{", "JSON"),
        pytest.param("[" * 100_000, "JSON", id="deep"),
    ],
)
def test_bad_definitions(cayley, tmp_path, content, cause):
    (file := tmp_path / "puzzle.json").write_text(content)
    assert_refused(cayley("info", file), cause)


@pytest.mark.parametrize(
    ("states", "options", "cause"),
    [
        ("0 1 2 3\n0 1 2\n", ["hamming"], "state 2 of the second list"),
        ("\n", ["hamming"], "no state"),
        ("0 1 2 3\n", ["euclid"], "euclid"),
        ("0 1 2 3\n3 2 1 0\n", ["hamming", "--paired"], "one length"),
        ("0 1 2 3\n", ["hamming", "--nearest", "0"], "--nearest"),
    ],
)
def test_bad_distances(cayley, tmp_path, states, options, cause):
    (a := tmp_path / "a").write_text("0 1 2 3\n")
    (b := tmp_path / "b").write_text(states)
    assert_refused(cayley("distance", "lrx_4", a, b, "--metric", *options), cause)


def solving(name, **start):
    problem = {"puzzle": {"name": name}, "start": start}
    return "Solve", requests_pb2.SolveRequest(problem=problem)


@pytest.mark.parametrize(
    ("call", "code"),
    [
        (("Solve", requests_pb2.SolveRequest()), INVALID),
        (solving("lrx_4", labels="012"), INVALID),
        (solving("lrx_4", labels="01", packed=b"\0\0\1"), INVALID),
        (solving("lrx_4", labels="01", packed=b"\0\0\1\0\2\0\3\0"), INVALID),
        (solving("\U0001f9e9" * 10_000), INVALID),
        (solving("lrx_70000"), PAST_LIMIT),
        (solving("lrx_4", labels=["0"] * 70_000), PAST_LIMIT),
        (("Batch", [requests_pb2.BatchRequest(rows={"rows": [{"puzzle": 3}]})]), INVALID),
        (("Batch", [requests_pb2.BatchRequest(rows={"rows": [{}] * 1001})] * 1000), PAST_LIMIT),
        (("Measure", []), INVALID),
    ],
)
def test_statuses_on_the_wire(client, call, code):
    name, request = call
    with grpc.insecure_channel(client.address) as channel, pytest.raises(grpc.RpcError) as failure:
        send = getattr(service_pb2_grpc.CayleyStub(channel), name)
        list(send(iter(request) if isinstance(request, list) else request))
    reason = "REASON_PAST_LIMIT" if code is PAST_LIMIT else "REASON_BAD_INPUT"
    assert failure.value.code() is code
    assert dict(failure.value.trailing_metadata())["cayley-reason"] == reason


def test_a_packed_state_is_the_same_as_a_plain_one(client):
    start = puzzle_pb2.State(labels="abcd", packed=b"\1\0\0\0\2\0\3\0")
    request = requests_pb2.SolveRequest(problem={"puzzle": {"name": "lrx_4"}, "start": start})
    with grpc.insecure_channel(client.address) as channel:
        *_, last = service_pb2_grpc.CayleyStub(channel).Solve(request)
    assert last.events[-1].result.path.moves == ["X"]
