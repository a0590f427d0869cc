"""The blocking and the asynchronous client, whose operations are those of `calls.py`."""

import asyncio
import inspect
import os
import threading
import time
from collections.abc import AsyncGenerator, Callable, Coroutine, Generator
from contextlib import aclosing, closing, suppress
from pathlib import Path
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar

import grpc

from cayley import calls, transport
from cayley.calls import Call, Item, Value
from cayley.delivery import Delivery
from cayley.errors import BadInput, CayleyError, Disconnected, ServerError
from cayley.events import Event
from cayley.home import Home, is_local
from cayley.private import PrivateDaemon

Arguments = ParamSpec("Arguments")
Channel = TypeVar("Channel", grpc.Channel, grpc.aio.Channel)

CANCEL_SECONDS = 5.0
"""How long a caller who gives up waits for the daemon to say that the job has ended."""


class _Connection(Generic[Channel]):
    def __init__(
        self,
        address: str | None = None,
        *,
        token: str | None = None,
        ca: str | os.PathLike[str] | None = None,
        plaintext: bool = False,
        patience: float = 600.0,
        home: str | os.PathLike[str] | None = None,
    ) -> None:
        """Speaks to `address`, else the private daemon of `home`, else `CAYLEY_SERVER`, else the
        user's private daemon. A private daemon is started whenever a call finds none.

        TLS is used beyond loopback unless `plaintext`, and wherever `ca` names the certificate to
        trust. A job's call tries to get its connection back for `patience` seconds.
        """
        address = address or (None if home else os.environ.get("CAYLEY_SERVER"))
        self._private: PrivateDaemon | None = None
        self._tls: grpc.ChannelCredentials | None = None
        if address:
            if address.lower().startswith(("http://", "https://")):
                raise BadInput(f"an address is host:port or unix:PATH, not a URL such as {address}")
            token = token or os.environ.get("CAYLEY_TOKEN")
            if not (plaintext or os.environ.get("CAYLEY_PLAINTEXT", "").lower() in ("1", "true")):
                self._tls = _credentials(address, ca)
        else:
            self._private = PrivateDaemon(Home(home))
            address = self._private.address
        self.address, self._patience = address, patience
        self._metadata = _bearing(token.strip()) if token else ()
        self._channels: dict[object, Channel] = {}
        self._lock = threading.Lock()

    def _find_daemon(self) -> object:
        """Identifies the daemon. A new one gets a new channel, which has no failure to wait out."""
        if self._private is None:
            return None
        if (identity := self._private.identity()) in self._channels:
            return identity
        return self._private.ensure()

    def _has_left(self, daemon: object, failure: ServerError) -> bool:
        """Whether a private daemon exited, idle or replaced, just as a call was on its way."""
        if self._private is None or daemon is None:
            return False
        return failure.reason == "REASON_STOPPING" or self._private.identity() != daemon

    def _channel(self, daemon: object, api: object) -> Channel:
        with self._lock:
            if daemon not in self._channels:
                self._channels = {daemon: transport.open_channel(api, self.address, self._tls)}
            return self._channels[daemon]

    def _delivery(self, call: Call[Item, Any], detach: bool) -> Delivery[Item]:
        return Delivery(call, self._private is not None, self._patience, detach)

    def _give_up(self, delivery: Delivery[Any]) -> None:
        """Cancels its job. A channel of its own works even as the client or its loop closes."""
        if call := delivery.cancellation:
            channel = transport.open_channel(grpc, self.address, self._tls)
            with channel, suppress(CayleyError):
                list(transport.send(channel, self.address, call, self._metadata, CANCEL_SECONDS))


def _credentials(address: str, ca: str | os.PathLike[str] | None) -> grpc.ChannelCredentials | None:
    if not ca and not address.startswith("unix:"):
        ca = os.environ.get("CAYLEY_CA")
    if not ca:
        return None if is_local(address) else grpc.ssl_channel_credentials()
    try:
        roots = Path(ca).expanduser().read_bytes()
    except OSError as error:
        raise BadInput(f"cannot read {ca}: {error.strerror}") from None
    if b"BEGIN CERTIFICATE" not in roots:
        raise BadInput(f"{ca} holds no PEM certificate")
    return grpc.ssl_channel_credentials(roots)


def _bearing(token: str) -> transport.Metadata:
    if not (token.isascii() and token.isprintable()):
        raise BadInput("the token has characters that no token has")
    return (("authorization", f"Bearer {token}"),)


def _blocking(
    describe: Callable[Arguments, Call[Any, Value]],
) -> Callable[Concatenate["Client", Arguments], Value]:
    def method(self: "Client", /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Value:
        call = describe(*args, **kwargs)
        with closing(self._send(call)) as items:
            return call.gather(items)

    return _named_after(describe, method)


def _streaming(
    describe: Callable[Arguments, Call[Item, Any]],
) -> Callable[Concatenate["Client", Arguments], Generator[Item]]:
    def method(
        self: "Client", /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Generator[Item]:
        return self._send(describe(*args, **kwargs))

    return _named_after(describe, method)


def _detaching(
    describe: Callable[Arguments, Call[Event, Any]],
) -> Callable[Concatenate["Client", Arguments], str]:
    def method(self: "Client", /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> str:
        return calls.job_id(self._send(describe(*args, **kwargs), detach=True))

    return _named_after(describe, method)


def _awaitable(
    describe: Callable[Arguments, Call[Any, Value]],
) -> Callable[Concatenate["AsyncClient", Arguments], Coroutine[Any, Any, Value]]:
    async def method(
        self: "AsyncClient", /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Value:
        call = describe(*args, **kwargs)
        async with aclosing(self._send(call)) as items:
            return call.gather([item async for item in items])

    return _named_after(describe, method)


def _async_streaming(
    describe: Callable[Arguments, Call[Item, Any]],
) -> Callable[Concatenate["AsyncClient", Arguments], AsyncGenerator[Item]]:
    def method(
        self: "AsyncClient", /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> AsyncGenerator[Item]:
        return self._send(describe(*args, **kwargs))

    return _named_after(describe, method)


def _async_detaching(
    describe: Callable[Arguments, Call[Event, Any]],
) -> Callable[Concatenate["AsyncClient", Arguments], Coroutine[Any, Any, str]]:
    async def method(
        self: "AsyncClient", /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> str:
        events = self._send(describe(*args, **kwargs), detach=True)
        return calls.job_id([event async for event in events])

    return _named_after(describe, method)


def _named_after(describe: Callable[..., Any], method: Value) -> Value:
    """Lets `help` show an operation's own parameters and description."""
    signature = inspect.signature(describe)
    receiver = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
    vars(method)["__signature__"] = inspect.Signature([receiver, *signature.parameters.values()])
    method.__doc__ = describe.__doc__
    return method


class Client(_Connection[grpc.Channel]):
    """A connection to a daemon, which threads may share.

    Each `_stream` method takes what its plain one does, and yields items as they come. Closing
    its generator stops the work. Each `_detached` one gives the id of a job that goes on alone.
    """

    solve = _blocking(calls.solve)
    solve_stream = _streaming(calls.solve)
    solve_detached = _detaching(calls.solve)
    shorten = _blocking(calls.shorten)
    shorten_stream = _streaming(calls.shorten)
    shorten_detached = _detaching(calls.shorten)
    batch = _blocking(calls.batch)
    batch_stream = _streaming(calls.batch)
    batch_detached = _detaching(calls.batch)
    verify = _blocking(calls.verify)
    scramble = _blocking(calls.scramble)
    scramble_stream = _streaming(calls.scramble)
    distance = _blocking(calls.distance)
    distance_stream = _streaming(calls.distance)
    growth = _blocking(calls.growth)
    growth_stream = _streaming(calls.growth)
    growth_detached = _detaching(calls.growth)
    warm = _blocking(calls.warm)
    warm_stream = _streaming(calls.warm)
    warm_detached = _detaching(calls.warm)
    watch = _streaming(calls.watch)
    result = _blocking(calls.result)
    cancel = _blocking(calls.cancel)
    job = _blocking(calls.job)
    jobs = _blocking(calls.jobs)
    definition = _blocking(calls.definition)
    play = _blocking(calls.play)
    info = _blocking(calls.info)
    methods = _blocking(calls.methods)
    doctor = _blocking(calls.doctor)
    status = _blocking(calls.status)

    def stop(self) -> bool:
        """Stops the daemon, and says whether one was running."""
        return self._private.stop() if self._private else any(list(self._send(calls.stop())))

    def close(self) -> None:
        while self._channels:
            self._channels.popitem()[1].close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _send(self, call: Call[Item, Any], detach: bool = False) -> Generator[Item]:
        delivery = self._delivery(call, detach)
        try:
            while (pause := (yield from self._try(delivery))) is not None:
                time.sleep(pause)
        except (GeneratorExit, KeyboardInterrupt, SystemExit):
            self._give_up(delivery)
            raise

    def _try(self, delivery: Delivery[Item]) -> Generator[Item, None, float | None]:
        """Returns the pause before the next try, if there is to be one."""
        daemon = None
        try:
            channel = self._channel(daemon := self._find_daemon(), grpc)
            sent = transport.send(channel, self.address, delivery.call, self._metadata)
            with closing(sent) as items:
                for item in items:
                    delivery.heard(item)
                    yield item
        except ServerError as failure:
            if not self._channels and isinstance(failure, Disconnected):
                raise  # another thread has closed the client
            return delivery.pause(failure, self._has_left(daemon, failure))
        return None


class AsyncClient(_Connection[grpc.aio.Channel]):
    """`Client` for asyncio. Cancelling a task stops its work."""

    solve = _awaitable(calls.solve)
    solve_stream = _async_streaming(calls.solve)
    solve_detached = _async_detaching(calls.solve)
    shorten = _awaitable(calls.shorten)
    shorten_stream = _async_streaming(calls.shorten)
    shorten_detached = _async_detaching(calls.shorten)
    batch = _awaitable(calls.batch)
    batch_stream = _async_streaming(calls.batch)
    batch_detached = _async_detaching(calls.batch)
    verify = _awaitable(calls.verify)
    scramble = _awaitable(calls.scramble)
    scramble_stream = _async_streaming(calls.scramble)
    distance = _awaitable(calls.distance)
    distance_stream = _async_streaming(calls.distance)
    growth = _awaitable(calls.growth)
    growth_stream = _async_streaming(calls.growth)
    growth_detached = _async_detaching(calls.growth)
    warm = _awaitable(calls.warm)
    warm_stream = _async_streaming(calls.warm)
    warm_detached = _async_detaching(calls.warm)
    watch = _async_streaming(calls.watch)
    result = _awaitable(calls.result)
    cancel = _awaitable(calls.cancel)
    job = _awaitable(calls.job)
    jobs = _awaitable(calls.jobs)
    definition = _awaitable(calls.definition)
    play = _awaitable(calls.play)
    info = _awaitable(calls.info)
    methods = _awaitable(calls.methods)
    doctor = _awaitable(calls.doctor)
    status = _awaitable(calls.status)

    async def stop(self) -> bool:
        """Stops the daemon, and says whether one was running."""
        if self._private:
            return await asyncio.to_thread(self._private.stop)
        return any([stopping async for stopping in self._send(calls.stop())])

    async def close(self) -> None:
        while self._channels:
            await self._channels.popitem()[1].close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _send(self, call: Call[Item, Any], detach: bool = False) -> AsyncGenerator[Item]:
        delivery = self._delivery(call, detach)
        try:
            while True:
                daemon = None
                try:
                    daemon = await asyncio.to_thread(self._find_daemon)
                    channel = self._channel(daemon, grpc.aio)
                    sent = transport.send_async(
                        channel, self.address, delivery.call, self._metadata
                    )
                    async with aclosing(sent) as items:
                        async for item in items:
                            delivery.heard(item)
                            yield item
                    return
                except ServerError as failure:
                    await asyncio.sleep(delivery.pause(failure, self._has_left(daemon, failure)))
        except (GeneratorExit, asyncio.CancelledError):
            await asyncio.to_thread(self._give_up, delivery)
            raise
