"""Claims an address that no other daemon has, and only one that is safe to listen on."""

import fcntl
import os
import re
import socket
import ssl
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import grpc

from cayley.home import HostFolder, is_local, listening, resolved, socket_path, target, with_port
from cayley.locks import lock_path, try_lock
from cayleyd.errors import BadInput
from cayleyd.settings import ServerSettings


class CannotListen(Exception):
    """The address is well formed, but cannot be had."""


def credentials(
    settings: ServerSettings, address: str, tokens: bool
) -> grpc.ServerCredentials | None:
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


def listen_on_socket(server: grpc.Server, path: Path, tls: grpc.ServerCredentials | None) -> str:
    umask = os.umask(0o177)  # the socket is its owner's alone from its first moment
    try:
        _bind(server, address := f"unix:{path}", tls)
    finally:
        os.umask(umask)
    return address


@contextmanager
def listen(
    server: grpc.Server, address: str, tls: grpc.ServerCredentials | None, home: HostFolder
) -> Iterator[str]:
    """Gives the address with its real port. Meanwhile the owner's clients see that it is held."""
    if address.startswith("unix:"):
        yield listen_on_socket(server, socket_path(address), tls)
        return
    host, port = host_and_port(address)
    if not is_local(address):
        yield f"{host}:{_bind(server, address, tls)}"
        return
    with ExitStack() as locks:
        # Given `localhost`, gRPC would be content with one of its addresses, and leave the other
        # to a user who waits there for tokens.
        ips = resolved(host)
        for ip in ips if len(ips) == 1 else filter(_exists, ips):
            port = _bind(server, with_port(ip, port), tls)
            path = home.port_lock(with_port(ip, port))
            path.parent.mkdir(mode=0o700, exist_ok=True)
            fcntl.flock(locks.enter_context(path.open("ab")), fcntl.LOCK_EX)
        yield f"{host}:{port}"


def _exists(ip: str) -> bool:
    try:
        with socket.socket(socket.AF_INET6 if ":" in ip else socket.AF_INET) as probe:
            probe.bind((ip, 0))
    except OSError:
        return False
    return True


def host_and_port(address: str) -> tuple[str, int]:
    if not (parts := re.fullmatch(r"(.+):([0-9]{1,5})", address)) or int(parts[2]) > 65_535:
        raise BadInput(f"an address is host:port or unix:PATH, not {address!r}")
    return parts[1], int(parts[2])


@contextmanager
def claimed(path: Path, build: str) -> Iterator[None]:
    """Holds the socket's lock, since gRPC would take the place of a live one unasked.

    `build` marks its daemon as replaceable.
    """
    if path.exists() and not path.is_socket():
        raise CannotListen(f"cannot listen on {path}: it exists, and is no socket")
    try:
        lock = lock_path(path).open("ab", buffering=0)
    except OSError as error:
        raise CannotListen(f"cannot listen on {path}: {error.strerror}") from None
    with lock:
        if not try_lock(lock) or listening(path):
            raise CannotListen(f"{path} is in use: stop its daemon first, with `cayley stop`")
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
