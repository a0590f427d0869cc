"""Claims an address that no other daemon has, and only one that is safe to listen on."""

import os
import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import grpc

from cayley.home import is_local, listening, lock_path, socket_path, target, try_lock
from cayleyd.errors import BadInput
from cayleyd.settings import Settings


class CannotListen(Exception):
    """The address is well formed, but cannot be had."""


def credentials(settings: Settings, address: str, tokens: bool) -> grpc.ServerCredentials | None:
    """None without TLS. Refuses settings that would open the daemon to anyone on the network."""
    if bool(settings.tls_cert) != bool(settings.tls_key):
        raise BadInput("TLS needs both --tls-cert and --tls-key")
    guards = {"TLS (--tls-cert, --tls-key)": settings.tls_cert, "a `cayley token create`": tokens}
    missing = " and ".join(name for name, present in guards.items() if not present)
    if missing and _exposed(address) and not settings.allow_insecure:
        raise BadInput(f"{address} is beyond loopback, so it needs {missing}, or --allow-insecure")
    if settings.metrics and _exposed(settings.metrics) and not settings.allow_insecure:
        raise BadInput(
            f"metrics have no TLS or token, so {settings.metrics} needs --allow-insecure"
        )
    return _tls(Path(settings.tls_cert), Path(settings.tls_key)) if settings.tls_cert else None


def _exposed(address: str) -> bool:
    if not address.startswith("unix:"):
        host_and_port(address)
    return not is_local(address)


def _tls(chain: Path, key: Path) -> grpc.ServerCredentials:
    try:  # gRPC would report a bad pair only as a port that it cannot bind
        pair = key.read_bytes(), chain.read_bytes()
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(chain, key, password=b"")
    except ssl.SSLError:
        raise BadInput(f"{chain} and {key} are not a PEM certificate and its plain key") from None
    except OSError as error:
        raise BadInput(f"cannot read {error.filename}: {error.strerror}") from None
    return grpc.ssl_server_credentials([pair])


def listen(server: grpc.Server, address: str, tls: grpc.ServerCredentials | None) -> str:
    """Gives the address with its real port."""
    if not address.startswith("unix:"):
        return f"{host_and_port(address)[0]}:{_bind(server, address, tls)}"
    umask = os.umask(0o177)  # the socket is its owner's alone from its first moment
    try:
        _bind(server, address, tls)
    finally:
        os.umask(umask)
    return f"unix:{socket_path(address)}"


def host_and_port(address: str) -> tuple[str, int]:
    if not (parts := re.fullmatch(r"(.+):([0-9]{1,5})", address)) or int(parts[2]) > 65_535:
        raise BadInput(f"an address is host:port or unix:PATH, not {address!r}")
    return parts[1], int(parts[2])


@contextmanager
def claimed(socket: Path, build: str) -> Iterator[None]:
    """Holds the socket's lock, since gRPC would take the place of a live one unasked.

    `build` marks its daemon as replaceable.
    """
    if socket.exists() and not socket.is_socket():
        raise CannotListen(f"cannot listen on {socket}: it exists, and is no socket")
    try:
        lock = lock_path(socket).open("ab", buffering=0)
    except OSError as error:
        raise CannotListen(f"cannot listen on {socket}: {error.strerror}") from None
    with lock:
        if not try_lock(lock) or listening(socket):
            raise CannotListen(f"{socket} is in use: stop its daemon first, with `cayley stop`")
        lock.truncate(0)
        lock.write(build.encode())
        yield


def _bind(server: grpc.Server, address: str, tls: grpc.ServerCredentials | None) -> int:
    try:
        if tls:
            return server.add_secure_port(target(address), tls)
        return server.add_insecure_port(target(address))
    except RuntimeError:
        raise CannotListen(f"cannot listen on {address}: it is in use, or not allowed") from None
