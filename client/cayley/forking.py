"""What a forked child may do with gRPC. Where a call would hang, it is refused instead."""

import os

import grpc

from cayley.errors import ServerError

REMEDY = 'use multiprocessing.get_context("spawn"), or threads'

_first_users: dict[object, int] = {}
"""For `grpc` and `grpc.aio`, the process that first opened a channel."""
_abandoned: list[object] = []


def check(api: object) -> None:
    """Before a channel is opened. gRPC renews itself in a child, but for its asyncio thread."""
    _first_users.setdefault(api, pid := os.getpid())
    if api is grpc.aio and _first_users[api] != pid:
        raise ServerError(f"an AsyncClient was used before this process was forked: {REMEDY}")
    supported = os.environ.get("GRPC_ENABLE_FORK_SUPPORT") or "1"
    if supported.lower() in ("0", "f", "false", "n", "no") and {*_first_users.values()} != {pid}:
        raise ServerError(f"GRPC_ENABLE_FORK_SUPPORT is off, and this process is forked: {REMEDY}")


def abandon(inherited: object) -> None:
    """Keeps it from being collected, which would close what the parent is using."""
    _abandoned.append(inherited)


def check_stream(opener: int) -> None:
    if os.getpid() != opener:
        raise ServerError("a stream that began before a fork can be read only by the parent")
