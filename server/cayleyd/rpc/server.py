"""The life of the server: it listens, answers until it is told to stop or is idle, and drains."""

import logging
import math
import signal
from concurrent.futures import ThreadPoolExecutor

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from cayley.home import build, socket_path
from cayley.v1 import service_pb2, service_pb2_grpc
from cayley.version import __version__
from cayleyd.engine import Engine
from cayleyd.jobs import MOST_JOBS, Roster
from cayleyd.rpc.listening import listen
from cayleyd.rpc.servicer import Servicer

SERVICE = service_pb2.DESCRIPTOR.services_by_name["Cayley"].full_name
OPTIONS = (
    ("grpc.max_receive_message_length", 1 << 30),
    ("grpc.so_reuseport", 0),  # or a second daemon would silently share the port
)
SPARE_THREADS = 32
"""For status, health and refusals while every job's thread is taken."""
GRACE_SECONDS = 10
"""How long clients have to take their last results once the daemon is stopping."""
WATCH_SECONDS = 0.25

log = logging.getLogger(__name__)


def serve(engine: Engine, address: str, idle: float = math.inf) -> None:
    """A daemon that ends when `idle` is private: a client of a newer build may replace it."""
    roster, vitals = Roster(), health.HealthServicer()
    server = grpc.server(ThreadPoolExecutor(MOST_JOBS + SPARE_THREADS, "call"), options=OPTIONS)
    service_pb2_grpc.add_CayleyServicer_to_server(Servicer(engine, roster), server)
    health_pb2_grpc.add_HealthServicer_to_server(vitals, server)
    vitals.set(SERVICE, health_pb2.HealthCheckResponse.SERVING)
    reflection.enable_server_reflection(
        (SERVICE, health.SERVICE_NAME, reflection.SERVICE_NAME), server
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    private = math.isfinite(idle) and address.startswith("unix:")
    with listen(server, address, (build() or "") if private else "") as bound:
        try:
            server.start()
            log.info("cayleyd %s is listening on %s", __version__, bound)
            while not roster.stopping.wait(WATCH_SECONDS):
                orphaned = private and not socket_path(address).exists()
                if orphaned or roster.idle_seconds > idle:
                    roster.stop(if_idle=True)
        except KeyboardInterrupt:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            roster.stop()
        vitals.enter_graceful_shutdown()
        server.stop(GRACE_SECONDS).wait()
        engine.close()
        log.info("stopped")
