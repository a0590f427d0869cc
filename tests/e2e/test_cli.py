"""The commands as users type them, against a real daemon."""

import json
import math
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest

from cayley import cli

FAR = "3 1 4 0 5 2 7 6"


def lines(run):
    return [json.loads(line) for line in run.stdout.splitlines()]


def result(run):
    assert lines(run)[-1]["event"] == "result"
    return lines(run)[-1]


def play_topspin(state, moves, k=4):
    for move in moves:
        turns = {"L": state[1:] + state[:1], "R": state[-1:] + state[:-1]}
        state = turns.get(move) or state[:k][::-1] + state[k:]
    return state


def test_solve_prints_the_path_and_then_the_outcome(cayley):
    run = cayley("solve", "topspin_8/4", FAR)
    path, summary = run.stdout.splitlines()
    assert run.returncode == 0
    assert play_topspin(FAR.split(), path.split(".")) == list("01234567")
    assert summary.startswith("optimal: 19 moves")


def test_json_has_the_promised_events_and_fields(cayley):
    run = cayley("solve", "topspin_8/4", FAR, "--method", "ici", "--seed", 3, "--json")
    kinds = [line["event"] for line in lines(run)]
    assert kinds[0] == "job"
    assert set(kinds) - {"progress"} == {"job", "round", "intersection", "solution", "result"}
    last = result(run)
    assert {"outcome", "lower_bound", "method", "device", "seconds"} < set(last)
    assert last["length"] == len(last["moves"])
    assert play_topspin(FAR.split(), last["moves"]) == list("01234567")
    side = lines(run)[kinds.index("round")]["start"]
    assert side["celestial"]["omega"] == pytest.approx(math.hypot(*side["counts"]))


@pytest.mark.parametrize(
    "state", ["1 0 2 3", "1,0,2,3", "1; 0; 2; 3", "[2, 1, 3, 4]", "N10 N2 N11 N12", "-1 -2 0 5"]
)
def test_states_as_people_type_them(cayley, state):
    assert result(cayley("solve", "LRX_4", state, "--json"))["moves"] == ["X"]


def test_goals_wildcards_and_files(cayley, tmp_path):
    (start := tmp_path / "start").write_text("\ufeffa\r\nb\r\nc\r\nd\r\n")
    run = cayley("solve", "lrx_4", f"@{start}", "--goal", "b c d a", "--json")
    assert result(run)["moves"] == ["L"]
    assert result(cayley("solve", "lrx_4", "1 0 2 3", "--wildcards=2", "--json"))["moves"] == []


def test_a_definition_file_gets_no_inverses(cayley, tmp_path):
    definition = {"generators": {"L": [1, 2, 3, 4, 0], "X": [1, 0, 2, 3, 4]}}
    (file := tmp_path / "lx.json").write_text(json.dumps(definition))
    last = result(cayley("solve", file, "1 2 3 4 0", "--json"))
    assert (last["outcome"], last["moves"]) == ("optimal", ["L"] * 4)


def test_unreachable_and_gave_up_have_their_own_statuses(cayley):
    run = cayley("solve", "topspin_7/4", "1 0 2 3 4 5 6", "--json")
    assert (run.returncode, result(run)["outcome"]) == (3, "unreachable")
    assert result(run)["reason"]
    state = cayley("scramble", "topspin_40/4", "--seed", 1).stdout
    run = cayley("solve", "topspin_40/4", state, "--method", "bfs", "--time", 0.05)
    assert run.returncode == 1
    assert run.stdout.startswith("gave_up")


def test_moves_may_begin_with_a_dash(cayley):
    state = "A A A A B B B B C C C C D D D D E E E E F F F F"
    run = cayley("shorten", "cube_2", state, "-f0.-d1.d1.f0", "--json", "--time", 2)
    assert result(run)["moves"] == []


def test_method_options_are_listed_and_honoured(cayley):
    assert "rounds=" in cayley("methods").stdout
    state = cayley("scramble", "topspin_30/4", "--seed", 1).stdout
    run = cayley("solve", "topspin_30/4", state, "--method", "ici", "-O", "rounds=3", "--json")
    assert [line["number"] for line in lines(run) if line["event"] == "round"] == [1, 2, 3]


def test_scrambles_follow_the_seed(cayley):
    def scramble(*more):
        return cayley("scramble", "topspin_20/4", "--count", 3, *more).stdout.splitlines()

    assert scramble("--seed", 0) == scramble("--seed", 0) != scramble("--seed", 1)
    assert scramble() != scramble()
    assert scramble("--length", 0) == [" ".join(map(str, range(20)))] * 3


def test_distances(cayley, tmp_path):
    (a := tmp_path / "a").write_text("0 1 2 3 4 5 6\n\n1,2,3,4,5,6,0\n")
    (b := tmp_path / "b").write_text(
        '"1","0","2","3","4","5","6"\n0.0;1.0;2.0;3.0;4.0;5.0;6.0e+00\n'
    )

    def distance(*more):
        return cayley("distance", "topspin_7/4", a, b, "--metric", *more).stdout.split()

    assert distance("hamming") == ["2,0", "6,7"]
    assert distance("manhattan", "--paired") == ["2", "12"]
    assert distance("hamming", "--nearest", 1) == ["0,1,0", "1,0,6"]
    assert distance("exact") == ["unreachable,0", "unreachable,1"]


def test_growth(cayley):
    layers = [1, 2, 3, 4, 4, 3, 2, 1]
    assert result(cayley("growth", "lrx_6", "--goal", "0 0 0 1 1 1", "--json"))["layers"] == layers
    assert cayley("growth", "pancake_3").stdout == "distance,states\n0,1\n1,2\n2,2\n3,1\n"
    run = cayley("growth", "lrx_30", "--time", 0.05, "--json")
    assert (run.returncode, result(run)["complete"]) == (1, False)


def test_info_gives_orders_of_any_size(cayley):
    assert str(math.factorial(21)) in cayley("info", "lrx_21").stdout
    assert result(cayley("info", "lrx_2000", "--json"))["order"] == math.factorial(2000)


def test_status_lists_what_was_warmed(cayley):
    assert cayley("warm", "pancake_7").returncode == 0
    tables = result(cayley("status", "--json"))["tables"]
    assert any("pancake_7" in table["description"] for table in tables)


def test_names_cannot_drive_the_terminal(cayley, tmp_path):
    definition = {"name": "\x1b[2J", "generators": {"a": [1, 0]}, "central_state": ["\x1b[1m", 1]}
    (file := tmp_path / "sly.json").write_text(json.dumps(definition))
    for arguments in ("info", file), ("scramble", file), ("solve", file, "1 2 3"):
        run = cayley(*arguments)
        assert "\\x1b[" in run.stdout + run.stderr
        assert "\x1b" not in run.stdout + run.stderr


def test_the_server_may_be_named_before_or_after_the_command(cayley, client, tmp_path, monkeypatch):
    monkeypatch.setenv("CAYLEY_SERVER", f"unix:{tmp_path}/nobody")
    assert cayley("status").returncode == 4
    assert cayley("--server", client.address, "status").returncode == 0
    assert cayley("status", "--server", client.address).returncode == 0


def test_a_quick_command_loads_nothing_heavy(home):
    run = home.run("solve", "lrx_4", "1 0 2 3", PYTHONPROFILEIMPORTTIME="1")
    loaded = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "grpc" in loaded
    assert not loaded & {"numpy", "rich", "cayleyd"}


def test_watch_shows_a_job_as_its_command_would_have(cayley, client):
    job = cayley("solve", "cube_3", "--scramble", "R U2", "--detach").stdout.strip()
    assert cayley("watch", job).stdout.startswith("U2 R'\noptimal: 3 moves of one layer")
    job = cayley("solve", "a=(1,2,3):qtm", "2 3 1", "--detach").stdout.strip()
    assert result(cayley("watch", job, "--json"))["metric"] == "qtm"
    for note in b"", b"\xff", b"[1]", b'{"version": 2}':
        job = client.solve_detached("cube_3", client.play("cube_3", "R"), note=note)
        assert cayley("watch", job).stdout.startswith("-r0\n")


def test_the_time_that_a_command_has_spent_is_charged_and_shown(cayley, client, capsys):
    def late(*more):
        cli.run(["solve", "lrx_4", "1 0 2 3", "--json", *more], began=time.monotonic() - 100)
        job, *events = map(json.loads, capsys.readouterr().out.splitlines())
        return client.job(job["id"]).seconds, events

    budget, events = late("--time", "1000")
    assert budget <= 900
    assert events[-1]["seconds"] >= 100
    assert late("--time", "5")[0] <= 0.1
    assert late("--time", "1000", "--detach")[0] > 900


def test_a_library_call_charges_the_time_that_its_input_takes(client, monkeypatch):
    clock = [time.monotonic()]

    def slow_labels():
        clock[0] += 100
        yield from "1023"

    monkeypatch.setattr("cayley.deadline.time", SimpleNamespace(monotonic=lambda: clock[0]))
    job, *_, last = client.solve_stream("lrx_4", slow_labels(), time=1000)
    assert client.job(job.id).seconds < 901
    assert last.seconds > 99


@pytest.mark.parametrize("module", ["click", "grpc", "cayley.cli.searches"])
def test_ctrl_c_during_the_imports_ends_quietly(module):
    program = f"""
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(
    lambda event, what: event == "open" and {module.replace(".", "/")!r} in str(what[0]).replace(
        "__pycache__/", ""
    ) and signal.raise_signal(signal.SIGINT)
)
from cayley.cli import main
main()
"""
    command = [sys.executable, "-c", program, "solve", "--help"]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert (ended.returncode, ended.stdout, ended.stderr) == (130, "", "")


@pytest.mark.parametrize("keywords", [{}, {"paired": True}, {"nearest": 3}])
@pytest.mark.parametrize("metric", ["hamming", "manhattan"])
def test_the_text_of_distances_agrees_with_their_lists(client, metric, keywords):
    a, b = (client.scramble("lrx_30", count=300, seed=seed) for seed in (1, 2))
    rows = client.distance("lrx_30", a, b, metric=metric, **keywords)
    expected = [",".join(str(it.value) for it in row) for row in rows]
    if "nearest" in keywords:
        expected = [f"{at},{it.column},{it.value}" for at, row in enumerate(rows) for it in row]
    text = "".join(client.distance_csv("lrx_30", a, b, metric=metric, **keywords))
    assert text == "\n".join(expected) + "\n"
