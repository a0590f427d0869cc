"""Sends a call down a channel, blocking or not.

On the wire a unary call is a stream of one message, so every call is made as a stream.
"""

import asyncio
import os
import queue
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Generator, Iterator
from itertools import chain
from typing import Any, Self

import grpc

from cayley import decoding, forking
from cayley.calls import Call, Item
from cayley.endpoints import Endpoint
from cayley.home import is_local, target
from cayley.scoring import Answers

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


class _Exchange:
    """One try of a call. Where it has a scorer, its requests go on with the answers."""

    def __init__(
        self, channel: Any, endpoint: Endpoint, call: Call[Any, Any], timeout: float | None
    ) -> None:
        self._call, self._address, self._pid = call, endpoint.address, os.getpid()
        requests = [request.SerializeToString() for request in call.requests]
        meta = [(LARGEST_KEY, str(max(map(len, requests), default=0)))]
        meta += [("authorization", f"Bearer {endpoint.token}")] if endpoint.token else []
        self._answers: Answers | None = None
        stream = channel.stream_stream
        sent: object = iter(requests)
        if call.scorer is not None:
            send, sent = _open_ended(requests, isinstance(channel, grpc.aio.Channel))
            self._answers = Answers(call.scorer, send)
        elif len(requests) == 1:  # spares gRPC the thread that feeds a stream
            stream, sent = channel.unary_stream, requests[0]
        self.responses = stream(call.route)(sent, timeout=timeout, metadata=meta)

    def read(self, data: bytes) -> Iterator[Any]:
        if not (self._answers and self._answers.hear(data)):
            yield from self._call.read(data)
        forking.check_stream(self._pid)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, failure: BaseException | None, __: object) -> None:
        if os.getpid() != self._pid:
            forking.abandon(self.responses)
            return
        self.responses.cancel()
        if self._answers:
            self._answers.close()
        if isinstance(failure, grpc.RpcError):
            cause = self._answers.failure if self._answers else None
            raise decoding.error(failure, self._address) from cause


def _open_ended(first: list[bytes], awaited: bool) -> tuple[Callable[[bytes | None], object], Any]:
    """A stream of messages, and what any thread may call to add one, or with None to end it."""
    if not awaited:
        later: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        return later.put, chain(first, iter(later.get, None))
    waiting: asyncio.Queue[bytes | None] = asyncio.Queue()

    async def messages() -> AsyncIterator[bytes]:
        for message in first:
            yield message
        while (answer := await waiting.get()) is not None:
            yield answer

    loop = asyncio.get_running_loop()
    return lambda answer: loop.call_soon_threadsafe(waiting.put_nowait, answer), messages()


def send(
    channel: grpc.Channel,
    endpoint: Endpoint,
    call: Call[Item, Any],
    timeout: float | None = None,
) -> Generator[Item]:
    """Closing the generator cancels the call."""
    with _Exchange(channel, endpoint, call, timeout) as exchange:
        for data in exchange.responses:
            yield from exchange.read(data)


async def send_async(
    channel: grpc.aio.Channel,
    endpoint: Endpoint,
    call: Call[Item, Any],
    timeout: float | None = None,
) -> AsyncGenerator[Item]:
    """Closing the generator, or cancelling its task, cancels the call."""
    with _Exchange(channel, endpoint, call, timeout) as exchange:
        async for data in exchange.responses:
            for item in exchange.read(data):
                yield item
