"""Sends a call down a channel, blocking or not.

On the wire a unary call is a stream of one message, so every call is made as a stream.
"""

import os
from collections.abc import AsyncGenerator, Generator
from typing import Any

import grpc

from cayley import decoding, forking
from cayley.calls import Call, Item
from cayley.endpoints import Endpoint
from cayley.home import is_local, target

LARGEST_KEY = "cayley-largest-message"
"""Metadata that lets a daemon read small messages at once, and refuse a huge one unread."""

CHANNEL_OPTIONS = (
    ("grpc.max_receive_message_length", -1),
    # A connection shared between channels would keep its back-off when a daemon is restarted.
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    # Pings find out that a connection died while a laptop slept.
    ("grpc.keepalive_time_ms", 30_000),
    ("grpc.http2.max_pings_without_data", 0),
)


def open_channel(api: Any, endpoint: Endpoint) -> Any:
    """`api` is `grpc` or `grpc.aio`."""
    forking.check(api)
    address, secure = endpoint.address, endpoint.roots is not None
    # A proxy could read plain traffic, and its loopback is not ours.
    proxied = secure and not is_local(address)
    options: list[tuple[str, object]] = [*CHANNEL_OPTIONS, ("grpc.enable_http_proxy", int(proxied))]
    if not secure:
        return api.insecure_channel(target(address), options)
    if endpoint.name:
        options.append(("grpc.ssl_target_name_override", endpoint.name))
    tls = grpc.ssl_channel_credentials(endpoint.roots or None)
    return api.secure_channel(target(address), tls, options)


def _begin(channel: Any, token: str, call: Call[Any, Any], timeout: float | None) -> Any:
    requests = [request.SerializeToString() for request in call.requests]
    meta = [(LARGEST_KEY, str(max(map(len, requests), default=0)))]
    meta += [("authorization", f"Bearer {token}")] if token else []
    if len(requests) == 1:  # spares gRPC the thread that feeds a stream
        return channel.unary_stream(call.route)(requests[0], timeout=timeout, metadata=meta)
    return channel.stream_stream(call.route)(iter(requests), timeout=timeout, metadata=meta)


def _end(responses: Any, opener: int) -> None:
    if os.getpid() == opener:
        responses.cancel()
    else:
        forking.abandon(responses)


def send(
    channel: grpc.Channel,
    endpoint: Endpoint,
    call: Call[Item, Any],
    timeout: float | None = None,
) -> Generator[Item]:
    """Closing the generator cancels the call."""
    responses, pid = _begin(channel, endpoint.token, call, timeout), os.getpid()
    try:
        for data in responses:
            yield from call.read(data)
            forking.check_stream(pid)
    except grpc.RpcError as failure:
        raise decoding.error(failure, endpoint.address) from None
    finally:
        _end(responses, pid)


async def send_async(
    channel: grpc.aio.Channel,
    endpoint: Endpoint,
    call: Call[Item, Any],
    timeout: float | None = None,
) -> AsyncGenerator[Item]:
    """Closing the generator, or cancelling its task, cancels the call."""
    responses, pid = _begin(channel, endpoint.token, call, timeout), os.getpid()
    try:
        async for data in responses:
            for item in call.read(data):
                yield item
            forking.check_stream(pid)
    except grpc.RpcError as failure:
        raise decoding.error(failure, endpoint.address) from None
    finally:
        _end(responses, pid)
