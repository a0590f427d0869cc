"""The life of the server: it listens, answers until it is told to stop or is idle, and drains."""

import logging
import math
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from cayley.home import Home, build, socket_path
from cayley.version import __version__
from cayleyd import logs
from cayleyd.engine import Engine
from cayleyd.errors import BadInput
from cayleyd.jobs import Quota, Roster, Shares, Store
from cayleyd.jobs.tasks import Tasks
from cayleyd.rpc import listening
from cayleyd.rpc.access import Access
from cayleyd.rpc.gate import MOST_CALLS, SERVICE, Gate
from cayleyd.rpc.servicer import Servicer
from cayleyd.settings import Settings

if TYPE_CHECKING:
    from cayleyd.jobs.cluster import Cluster

OPTIONS = (
    ("grpc.max_receive_message_length", 1 << 30),
    ("grpc.so_reuseport", 0),  # or a second daemon would silently share the port
    # Pings free the calls of a laptop that sleeps, and let clients notice a dead daemon.
    ("grpc.keepalive_time_ms", 60_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.http2.min_ping_interval_without_data_ms", 10_000),
)
SPARE_THREADS = 128
"""For status, health and refusals while every call's thread is taken."""
GRACE_SECONDS = 5
"""How long clients have to take their last events once the jobs have stopped."""
WATCH_SECONDS = 0.25
DAY = 86_400

log = logging.getLogger(__name__)


def serve(settings: Settings, idle: float = math.inf) -> None:
    """A daemon that ends when `idle` is private: a client of a newer build may replace it."""
    home, private = Home(), math.isfinite(idle)
    own_socket = home.socket()
    address = settings.listen or f"unix:{own_socket}"
    at_home = address.startswith("unix:") and socket_path(address) == own_socket
    access = Access(home.tokens, at_home)
    credentials = listening.credentials(settings, address, access.guarded)
    server = grpc.server(ThreadPoolExecutor(MOST_CALLS + SPARE_THREADS, "call"), options=OPTIONS)
    with ExitStack() as held:
        if address.startswith("unix:"):
            mark = (build() or "") if private else ""
            held.enter_context(listening.claimed(socket_path(address), mark))
        database = Path(settings.database or home.state / ("jobs.db" if at_home else "server.db"))
        store = held.enter_context(closing(Store(database)))
        engine = Engine(home.tables, settings.memory_bytes, settings.threads)
        held.callback(engine.close)
        cluster = held.enter_context(closing(_cluster(settings))) if settings.cluster else None
        quota = Quota(settings.user_running, settings.user_queued, settings.user_seconds)
        shares = Shares(engine, quota, shared=lambda: access.guarded and not private)
        roster = Roster(Tasks(engine, cluster), store, shares, settings.keep_days * DAY)
        (gate := Gate(access)).open_to(server, Servicer(engine, roster, cluster))
        crashed, facts = logs.watch_for_crashes(database.with_suffix(".crash")), {}
        if settings.metrics:
            from cayleyd.rpc.metrics import exported

            workers = (lambda: len(cluster.workers)) if cluster else int
            facts["metrics"] = held.enter_context(
                exported(settings.metrics, engine, roster, gate, workers)
            )
        vitals, signals = Vitals(server), _caught_signals()
        facts["address"] = listening.listen(server, address, credentials)
        roster.resume(crashed)
        server.start()
        guards = {"tls": credentials is not None, "tokens": access.guarded}
        log.info("listening", extra={"version": __version__, **facts, **guards})
        while not (roster.stopping.wait(WATCH_SECONDS) or signals):
            roster.tidy()
            vitals.report(not store.failing)
            if private and (roster.idle_seconds > idle or not own_socket.exists()):
                roster.stop(if_idle=own_socket.exists())
        log.info("draining")
        vitals.report(False)
        roster.drain(settings.drain_seconds)
        server.stop(GRACE_SECONDS).wait()
    log.info("stopped")


class Vitals:
    """Standard health checking and reflection, which ask for no token."""

    def __init__(self, server: grpc.Server) -> None:
        self._health, self._serving = health.HealthServicer(), True
        self._set()
        health_pb2_grpc.add_HealthServicer_to_server(self._health, server)
        names = SERVICE.full_name, health.SERVICE_NAME, reflection.SERVICE_NAME
        reflection.enable_server_reflection(names, server)

    def report(self, serving: bool) -> None:
        if serving != self._serving:
            self._serving = serving
            log.info("health changed", extra={"serving": serving})
            self._set()

    def _set(self) -> None:
        statuses = health_pb2.HealthCheckResponse
        for service in "", SERVICE.full_name:
            self._health.set(service, statuses.SERVING if self._serving else statuses.NOT_SERVING)


def _caught_signals() -> list[int]:
    """Gains the first SIGTERM or SIGINT. A second kills the daemon, which loses no job."""
    caught: list[int] = []

    def catch(number: int, _: object) -> None:
        caught.append(number)
        signal.signal(number, signal.SIG_DFL)

    for number in signal.SIGTERM, signal.SIGINT:
        signal.signal(number, catch)
    return caught


def _cluster(settings: Settings) -> "Cluster":
    try:
        from cayleyd.jobs.cluster import Cluster
    except ModuleNotFoundError as missing:
        remedy = "run `pip install '.[cluster]'` in a clone"
        raise BadInput(f"--cluster needs {missing.name}: {remedy}") from None
    try:
        return Cluster(settings.cluster)
    except (OSError, ValueError, RuntimeError) as error:
        cause = f"cannot use the Dask scheduler at {settings.cluster}: {error}"
        raise listening.CannotListen(cause) from None
