"""The life of the server: it listens, answers until it is told to stop or is idle, and drains."""

import logging
import math
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import grpc

from cayley import hosts
from cayley.home import Home, HostFolder, build, socket_path
from cayley.version import __version__
from cayleyd import logs
from cayleyd.engine import Engine
from cayleyd.errors import BadInput
from cayleyd.jobs import JobManager, JobStore, Quota, Shares
from cayleyd.jobs.workloads import Workloads
from cayleyd.rpc import listening, vitals
from cayleyd.rpc.access import Access
from cayleyd.rpc.gate import MOST_CALLS, Gate
from cayleyd.rpc.intake import Intake, largest_message
from cayleyd.rpc.servicer import Servicer
from cayleyd.settings import ServerSettings

if TYPE_CHECKING:
    from cayleyd.jobs.cluster import Cluster

OPTIONS = (
    # All that gRPC takes in of a call's messages before they are asked for.
    ("grpc.http2.bdp_probe", 0),
    ("grpc.http2.lookahead_bytes", 256 << 10),
    ("grpc.so_reuseport", 0),  # or a second daemon would silently share the port
    # Pings free the calls of a laptop that sleeps, and let clients notice a dead daemon.
    ("grpc.keepalive_time_ms", 60_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.http2.min_ping_interval_without_data_ms", 10_000),
)
THREADS = MOST_CALLS + 3 * vitals.MOST_CALLS + 128
"""The last are for status and refusals while every call's thread is taken."""
GRACE_SECONDS = 5
"""How long clients have to take their last events once the jobs have stopped."""
WATCH_SECONDS = 0.25
DAY = 86_400

log = logging.getLogger(__name__)


def serve(settings: ServerSettings, idle: float = math.inf) -> None:
    """A daemon that ends when `idle` is private: a client of a newer build may replace it."""
    home, private = Home(), math.isfinite(idle)
    host, host_name = home.host(), hosts.name()
    own_socket = host.private_socket
    address = settings.listen or f"unix:{own_socket}"
    at_home = address.startswith("unix:") and socket_path(address) == own_socket
    access = Access(home, at_home, settings.allow_insecure)
    credentials = listening.credentials(settings, address, access.guarded)
    with ExitStack() as held:
        if address.startswith("unix:"):
            mark = (build() or "") if private else ""
            held.enter_context(listening.claimed(socket_path(address), mark))
        database = Path(settings.database or host.path / ("jobs.db" if at_home else "server.db"))
        store = held.enter_context(closing(JobStore(database)))
        for other in () if settings.database else hosts.inherited(database):
            store.absorb(other)
        engine = Engine(home.tables, settings.memory_bytes, settings.threads, whole_process=True)
        held.callback(engine.close)
        cluster = held.enter_context(closing(_cluster(settings))) if settings.cluster else None
        quota = Quota(settings.user_running, settings.user_queued, settings.user_seconds)
        shares = Shares(engine, quota, shared=lambda: access.guarded and not private)
        manager = JobManager(Workloads(engine, cluster), store, shares, settings.keep_days * DAY)
        memory = engine.budget(1).memory
        server = _server(largest_message(memory))
        (gate := Gate(access, Intake(memory))).open_to(server, Servicer(engine, manager, cluster))
        crashed, facts = logs.watch_for_crashes(database.with_suffix(".crash")), {}
        if settings.metrics:
            from cayleyd.rpc.metrics import exported

            workers = (lambda: len(cluster.workers)) if cluster else int
            facts["metrics"] = held.enter_context(
                exported(settings.metrics, engine, manager, gate, workers)
            )
        health, signals = vitals.Vitals(server), _caught_signals()
        ports = held.enter_context(ExitStack())
        facts["address"] = ports.enter_context(listening.listen(server, address, credentials, host))
        if not at_home:
            _listen_for_owner(server, host, held)
        manager.resume(crashed)
        server.start()
        guards = {"tls": credentials is not None, "tokens": access.guarded}
        log.info("listening", extra={"version": __version__, **facts, **guards})
        while not (manager.stopping.wait(WATCH_SECONDS) or signals):
            manager.tidy()
            engine.tidy()
            host_name = hosts.follow_renaming(host.path, host_name)
            health.report(not store.failing)
            if private and (manager.idle_seconds > idle or not own_socket.exists()):
                manager.stop(if_idle=own_socket.exists())
        log.info("draining")
        health.report(False)
        manager.drain(settings.drain_seconds)
        stopped = server.stop(GRACE_SECONDS)
        ports.close()  # anyone may listen there now
        stopped.wait()
    log.info("stopped")


def _server(message_bytes: int) -> grpc.Server:
    options = *OPTIONS, ("grpc.max_receive_message_length", message_bytes)
    threads = ThreadPoolExecutor(THREADS, "call")
    return grpc.server(threads, options=options, maximum_concurrent_rpcs=THREADS)


def _listen_for_owner(server: grpc.Server, host: HostFolder, held: ExitStack) -> None:
    """So that commands in its home ask this daemon. Of several in one home, they ask the first."""
    with suppress(listening.CannotListen):
        held.enter_context(listening.claimed(host.server_socket, ""))
        listening.listen_on_socket(server, host.server_socket, None)


def _caught_signals() -> list[int]:
    """Gains the first SIGTERM or SIGINT. A second kills the daemon, which loses no job."""
    caught: list[int] = []

    def catch(number: int, _: object) -> None:
        caught.append(number)
        signal.signal(number, signal.SIG_DFL)

    for number in signal.SIGTERM, signal.SIGINT:
        signal.signal(number, catch)
    return caught


def _cluster(settings: ServerSettings) -> "Cluster":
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
