"""Sends a call down a channel, blocking or not.

On the wire a unary call is a stream of one message, so every call is made as a stream.
"""

from collections.abc import AsyncGenerator, Generator
from typing import Any, TypeAlias

import grpc

from cayley import decoding
from cayley.calls import Call, Item
from cayley.home import target

Metadata: TypeAlias = tuple[tuple[str, str], ...]

CHANNEL_OPTIONS = (
    ("grpc.max_receive_message_length", -1),
    # A connection shared between channels would keep its back-off when a daemon is restarted.
    ("grpc.use_local_subchannel_pool", 1),
    # Traffic that is not encrypted must not leave through a proxy named in the environment.
    ("grpc.enable_http_proxy", 0),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    # Pings find out that a connection died while a laptop slept.
    ("grpc.keepalive_time_ms", 30_000),
    ("grpc.http2.max_pings_without_data", 0),
)


def open_channel(api: Any, address: str, tls: grpc.ChannelCredentials | None) -> Any:
    """`api` is `grpc` or `grpc.aio`."""
    if tls:
        return api.secure_channel(target(address), tls, CHANNEL_OPTIONS)
    return api.insecure_channel(target(address), CHANNEL_OPTIONS)


def _begin(channel: Any, call: Call[Any, Any], meta: Metadata, timeout: float | None) -> Any:
    requests = (request.SerializeToString() for request in call.requests)
    if len(call.requests) == 1:  # spares gRPC the thread that feeds a stream
        return channel.unary_stream(call.route)(next(requests), timeout=timeout, metadata=meta)
    return channel.stream_stream(call.route)(requests, timeout=timeout, metadata=meta)


def send(
    channel: grpc.Channel,
    address: str,
    call: Call[Item, Any],
    metadata: Metadata = (),
    timeout: float | None = None,
) -> Generator[Item]:
    """Closing the generator cancels the call."""
    responses = _begin(channel, call, metadata, timeout)
    try:
        for data in responses:
            yield from call.read(data)
    except grpc.RpcError as failure:
        raise decoding.error(failure, address) from None
    finally:
        responses.cancel()


async def send_async(
    channel: grpc.aio.Channel,
    address: str,
    call: Call[Item, Any],
    metadata: Metadata = (),
    timeout: float | None = None,
) -> AsyncGenerator[Item]:
    """Closing the generator, or cancelling its task, cancels the call."""
    responses = _begin(channel, call, metadata, timeout)
    try:
        async for data in responses:
            for item in call.read(data):
                yield item
    except grpc.RpcError as failure:
        raise decoding.error(failure, address) from None
    finally:
        responses.cancel()
