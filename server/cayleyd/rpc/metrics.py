"""What Prometheus reads. No metric names a user or a puzzle."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import prometheus_client as prometheus

from cayley.v1 import jobs_pb2
from cayleyd.engine import Engine
from cayleyd.jobs import Entry, JobManager
from cayleyd.rpc.gate import Gate
from cayleyd.rpc.listening import CannotListen, host_and_port

CALL_BUCKETS = 0.002, 0.01, 0.05, 0.25, 1, 5, 30, 300, 3600


@contextmanager
def exported(
    address: str, engine: Engine, manager: JobManager, gate: Gate, workers: Callable[[], int]
) -> Iterator[str]:
    """Gives the address with its real port."""
    _count_calls(gate)
    _count_jobs(manager)
    memory = engine.budget(1).memory
    for name, meaning, read in (
        ("jobs_running", "Jobs and other calls at work", lambda: manager.shares.counts()[0]),
        ("jobs_queued", "Jobs that wait for their turn", lambda: manager.shares.counts()[1]),
        ("memory_used_bytes", "What searches and tables hold", lambda: memory.used),
        ("memory_limit_bytes", "The memory budget", lambda: memory.limit),
        ("storage_failing", "1 while jobs cannot be stored", lambda: manager.store.failing),
        ("cluster_workers", "Dask workers that are connected", workers),
    ):
        prometheus.Gauge(f"cayley_{name}", meaning).set_function(read)
    host, port = host_and_port(address)
    try:
        server, _ = prometheus.start_http_server(port, host.strip("[]"))
    except OSError as error:
        raise CannotListen(f"cannot serve metrics on {address}: {error.strerror}") from None
    with server:
        yield f"{host}:{server.server_port}"
        server.shutdown()


def _count_calls(gate: Gate) -> None:
    calls = prometheus.Counter("cayley_calls", "Calls that have ended", ["call", "status"])
    seconds = prometheus.Histogram(
        "cayley_call_seconds", "How long calls were open", ["call"], buckets=CALL_BUCKETS
    )

    def count(call: str, status: str, duration: float) -> None:
        calls.labels(call, status).inc()
        seconds.labels(call).observe(duration)

    gate.on_end = count


def _count_jobs(manager: JobManager) -> None:
    jobs = prometheus.Counter("cayley_jobs", "Jobs that have ended", ["kind", "state"])
    rows = prometheus.Counter("cayley_rows_solved", "Problems with a path, in ended jobs")

    def count(entry: Entry) -> None:
        state = jobs_pb2.JobState.Name(entry.state).removeprefix("JOB_STATE_").lower()
        jobs.labels(entry.kind, state).inc()
        rows.inc(entry.solved)

    manager.on_end = count
