"""Claims an address that only this machine can reach, and that no other daemon has."""

import ipaddress
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import grpc

from cayley.home import listening, lock_path, socket_path, target, try_lock
from cayleyd.errors import BadInput


class CannotListen(Exception):
    """The address is well formed, but cannot be had."""


@contextmanager
def listen(server: grpc.Server, address: str, build: str) -> Iterator[str]:
    """Gives the address with its real port. `build` marks a socket's daemon as replaceable."""
    if not address.startswith("unix:"):
        host = _loopback_host(address)
        yield f"{host}:{_bind(server, address)}"
        return
    socket = socket_path(address)
    with _claimed(socket, build):
        umask = os.umask(0o177)  # the socket is its owner's alone from its first moment
        try:
            _bind(server, address)
        finally:
            os.umask(umask)
        yield f"unix:{socket}"


def _loopback_host(address: str) -> str:
    if not (parts := re.fullmatch(r"(.+):([0-9]{1,5})", address)) or int(parts[2]) > 65_535:
        raise BadInput(f"an address is host:port or unix:PATH, not {address!r}")
    try:
        local = parts[1] == "localhost" or ipaddress.ip_address(parts[1].strip("[]")).is_loopback
    except ValueError:
        local = False
    if not local:
        raise BadInput(
            f"{address} is not on loopback: the daemon has no access control, so it listens only "
            "on localhost, 127.0.0.1, [::1] or unix:PATH"
        )
    return parts[1]


@contextmanager
def _claimed(socket: Path, build: str) -> Iterator[None]:
    """Holds the socket's lock, since gRPC would take the place of a live one unasked."""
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


def _bind(server: grpc.Server, address: str) -> int:
    try:
        return server.add_insecure_port(target(address))
    except RuntimeError:
        raise CannotListen(f"cannot listen on {address}: it is in use, or not allowed") from None
