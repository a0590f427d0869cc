"""The blocking and the asynchronous client, whose operations are those of `calls.py`."""

import asyncio
import inspect
import os
import threading
from collections.abc import AsyncGenerator, Callable, Coroutine, Generator
from contextlib import aclosing, closing
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar

import grpc

from cayley import calls, transport
from cayley.calls import Call, Item, Value
from cayley.errors import ServerError
from cayley.home import Home, target
from cayley.private import PrivateDaemon

Arguments = ParamSpec("Arguments")
Channel = TypeVar("Channel", grpc.Channel, grpc.aio.Channel)


class _Connection(Generic[Channel]):
    def __init__(
        self,
        address: str | None = None,
        *,
        token: str | None = None,
        home: str | os.PathLike[str] | None = None,
    ) -> None:
        """Speaks to `address`, else the private daemon of `home`, else `CAYLEY_SERVER`, else the
        user's private daemon. A private daemon is started whenever a call finds none."""
        address = address or (None if home else os.environ.get("CAYLEY_SERVER"))
        self._private: PrivateDaemon | None = None
        if not address:
            self._private = PrivateDaemon(Home(home))
            address = self._private.address
        self.address = address
        self._metadata = (("authorization", f"Bearer {token}"),) if token else ()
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
        if self._private is None:
            return False
        return failure.reason == "REASON_STOPPING" or self._private.identity() != daemon

    def _channel(self, daemon: object, open_channel: Callable[..., Channel]) -> Channel:
        with self._lock:
            if daemon not in self._channels:
                channel = open_channel(target(self.address), transport.CHANNEL_OPTIONS)
                self._channels = {daemon: channel}
            return self._channels[daemon]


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


def _awaitable(
    describe: Callable[Arguments, Call[Any, Value]],
) -> Callable[Concatenate["AsyncClient", Arguments], Coroutine[Any, Any, Value]]:
    async def method(
        self: "AsyncClient", /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Value:
        call = describe(*args, **kwargs)
        return call.gather([item async for item in self._send(call)])

    return _named_after(describe, method)


def _async_streaming(
    describe: Callable[Arguments, Call[Item, Any]],
) -> Callable[Concatenate["AsyncClient", Arguments], AsyncGenerator[Item]]:
    def method(
        self: "AsyncClient", /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> AsyncGenerator[Item]:
        return self._send(describe(*args, **kwargs))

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
    its generator stops the work.
    """

    solve = _blocking(calls.solve)
    solve_stream = _streaming(calls.solve)
    shorten = _blocking(calls.shorten)
    shorten_stream = _streaming(calls.shorten)
    batch = _blocking(calls.batch)
    batch_stream = _streaming(calls.batch)
    verify = _blocking(calls.verify)
    scramble = _blocking(calls.scramble)
    scramble_stream = _streaming(calls.scramble)
    distance = _blocking(calls.distance)
    distance_stream = _streaming(calls.distance)
    growth = _blocking(calls.growth)
    growth_stream = _streaming(calls.growth)
    warm = _blocking(calls.warm)
    warm_stream = _streaming(calls.warm)
    info = _blocking(calls.info)
    methods = _blocking(calls.methods)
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

    def _send(self, call: Call[Item, Any]) -> Generator[Item]:
        for last_try in False, True:
            daemon, begun = self._find_daemon(), False
            channel = self._channel(daemon, grpc.insecure_channel)
            try:
                with closing(transport.send(channel, self.address, call, self._metadata)) as items:
                    for item in items:
                        begun = True
                        yield item
                return
            except ServerError as failure:
                if begun or last_try or not self._has_left(daemon, failure):
                    raise


class AsyncClient(_Connection[grpc.aio.Channel]):
    """`Client` for asyncio. Cancelling a task stops its work."""

    solve = _awaitable(calls.solve)
    solve_stream = _async_streaming(calls.solve)
    shorten = _awaitable(calls.shorten)
    shorten_stream = _async_streaming(calls.shorten)
    batch = _awaitable(calls.batch)
    batch_stream = _async_streaming(calls.batch)
    verify = _awaitable(calls.verify)
    scramble = _awaitable(calls.scramble)
    scramble_stream = _async_streaming(calls.scramble)
    distance = _awaitable(calls.distance)
    distance_stream = _async_streaming(calls.distance)
    growth = _awaitable(calls.growth)
    growth_stream = _async_streaming(calls.growth)
    warm = _awaitable(calls.warm)
    warm_stream = _async_streaming(calls.warm)
    info = _awaitable(calls.info)
    methods = _awaitable(calls.methods)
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

    async def _send(self, call: Call[Item, Any]) -> AsyncGenerator[Item]:
        for last_try in False, True:
            daemon, begun = await asyncio.to_thread(self._find_daemon), False
            channel = self._channel(daemon, grpc.aio.insecure_channel)
            sent = transport.send_async(channel, self.address, call, self._metadata)
            try:
                async with aclosing(sent) as items:
                    async for item in items:
                        begun = True
                        yield item
                return
            except ServerError as failure:
                if begun or last_try or not self._has_left(daemon, failure):
                    raise
