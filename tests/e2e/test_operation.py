"""Settings, logs, metrics, health, draining, and storage that fails."""

import http.client
import json
import signal
import sqlite3
from contextlib import closing

import grpc
import psutil
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from prometheus_client.parser import text_string_to_metric_families

from cayley import Client, Disconnected, ServerError
from cayley.cli.daemon import serve as serve_command
from cayleyd import settings
from cayleyd.errors import BadInput
from cayleyd.jobs import Entry, JobStore
from cayleyd.jobs.store import Stored
from cayleyd.wire.refusals import StorageError
from daemons import endless, eventually, rings


def healthy(address):
    with grpc.insecure_channel(address) as channel:
        reply = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
    return reply.status == reply.SERVING


def test_flags_are_over_the_environment_which_is_over_the_file(serve, tmp_path):
    file = tmp_path / "team.toml"
    file.write_text(
        'version = 1\nlisten = "127.0.0.1:0"\nthreads = 3\nMemory = "1G"\ndatabase = "kept/j.db"\n'
    )
    served = serve(f"--config={file}", "--threads=5", CAYLEY_THREADS="4", CAYLEY_MEMORY="64 mb")
    with Client(served.address) as client:
        assert (client.status().threads, client.status().memory_limit) == (5, 64 << 20)
    assert (tmp_path / "kept" / "j.db").exists()
    assert settings.read(str(file), {}, {}, private=True) == settings.ServerSettings(
        threads=3, memory="1G"
    )
    assert {it.name for it in serve_command.params} == {"config", *settings.NAMES}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("thread = 2", "no setting 'thread'"),
        ("threads = 0", "threads"),
        ("threads 2", "not TOML"),
        ("keep_days = nan", "keep_days"),
        ("memory = 'lots'", "lots"),
        ("version = 2\nnew_key = 1", "has version 2, and this release reads 1"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, text, cause):
    (file := tmp_path / "s.toml").write_text(text)
    with pytest.raises(BadInput, match=cause):
        assert settings.read(str(file), {}, {}, private=False).memory_bytes


@pytest.mark.parametrize(
    ("word", "level"), [("INFO", "info"), ("Warn", "warning"), ("FATAL", "error")]
)
def test_words_in_settings_are_read_as_people_write_them(tmp_path, word, level):
    (file := tmp_path / "s.toml").write_text(f"LOG-LEVEL = '{word}'\nallow_insecure = 'No'")
    (empty := tmp_path / "empty.toml").touch()
    for layers in (
        (str(file), {}, {}),
        (str(empty), {"CAYLEY_LOG_LEVEL": word, "CAYLEY_ALLOW_INSECURE": "OFF"}, {}),
        (str(empty), {}, {"log_level": word}),
    ):
        assert settings.read(*layers, private=False) == settings.ServerSettings(log_level=level)


def test_metrics_logs_and_a_drain(serve):
    served = serve("--metrics=127.0.0.1:0", "--drain-seconds=600")
    with Client(served.address) as client:
        client.solve("lrx_4", "1 0 2 3")
        id = endless(client)
        with closing(http.client.HTTPConnection(served.facts["metrics"])) as connection:
            connection.request("GET", "/metrics")
            families = text_string_to_metric_families(connection.getresponse().read().decode())
        read = {(it.name, *it.labels.values()): it.value for f in families for it in f.samples}
        assert read["cayley_jobs_total", "solve", "done"] == read["cayley_jobs_running",] == 1
        assert read["cayley_calls_total", "Solve", "OK"] >= 1

        assert healthy(served.address)
        served.process.terminate()
        eventually(lambda: not healthy(served.address))
        with pytest.raises(Disconnected, match="stopping"):
            client.info("lrx_4")
        assert client.cancel(id).state == "cancelled"
    assert served.end(0) == 0
    lines = list(map(json.loads, served.log))
    assert [it["message"] for it in lines if it.get("job") == id] == ["job accepted", "job ended"]


def test_a_full_disk_is_reported_and_outlasted(serve):
    served = serve()
    daemon, rows = psutil.Process(served.process.pid), rings(4)
    with Client(served.address) as client:
        id = client.batch_detached(rows, time=600)
        before = eventually(lambda: (job := client.job(id)).solved == 4 and job)
        room = daemon.rlimit(psutil.RLIMIT_FSIZE)
        daemon.rlimit(psutil.RLIMIT_FSIZE, (0, room[1]))
        for call in lambda: client.solve("lrx_4", "1 0 2 3"), lambda: client.result(id):
            with pytest.raises(ServerError, match=r"cannot keep jobs in .*server\.db") as refused:
                call()
            assert refused.value.reason == "REASON_STORAGE"
        eventually(lambda: not healthy(served.address))
        spent = client.job(id).spent
        daemon.rlimit(psutil.RLIMIT_FSIZE, room)
        eventually(lambda: healthy(served.address) and client.job(id).spent > spent)
        assert client.cancel(id).length <= before.length
        assert sum(it.length for it in client.result(id)) == client.job(id).length
        assert [job.id for job in client.jobs()] == [id]
    assert served.end(signal.SIGTERM) == 0


def newer(path):
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 2")


def foreign(path):
    path.unlink()
    with closing(sqlite3.connect(path)) as database:
        database.execute("CREATE TABLE recipes (name)")


DAMAGE = {
    "newer release": newer,
    "not a database of jobs": foreign,
    "damaged .file is not": lambda path: path.write_bytes(b"no database" * 999),
    "damaged": lambda path: path.write_bytes(path.read_bytes()[:8192] + b"\xff" * 99_000),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_a_database_that_cannot_be_read_is_left_alone(tmp_path, cause):
    with closing(JobStore(path := tmp_path / "jobs.db")) as store:
        store.save(
            Entry("a", "ada", "solve", b"", 0), [Stored(2, None, bytes(50_000))], synced=False
        )
        with pytest.raises(StorageError, match="in use"):
            JobStore(path)
    DAMAGE[cause](path)
    before = path.read_bytes()
    with pytest.raises(StorageError, match=cause):
        JobStore(path)
    assert path.read_bytes() == before


def test_a_command_says_why_its_daemon_cannot_keep_jobs(empty_home):
    (empty_home.folder / "jobs.db").mkdir()
    run = empty_home.run("solve", "lrx_4", "1 0 2 3")
    assert (run.returncode, run.stderr.count("\n")) == (4, 1)
    assert "cannot keep jobs in" in run.stderr
