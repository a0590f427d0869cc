"""The blocking and the asynchronous client, with the operations of `calls.py` and `bulk.py`."""

import asyncio
import inspect
import os
import threading
import time
from collections.abc import AsyncGenerator, Callable, Coroutine, Generator
from contextlib import aclosing, closing, suppress
from functools import cache, partial
from typing import Any, Concatenate, Generic, NamedTuple, ParamSpec, Self, TypeAlias, TypeVar

import grpc

from cayley import bulk, calls, endpoints, forking, tokens, transport
from cayley.calls import Call, Item, Value
from cayley.delivery import Delivery
from cayley.directory import Remote
from cayley.endpoints import Endpoint
from cayley.errors import BadInput, CayleyError, Denied, Disconnected, ServerError
from cayley.events import Event
from cayley.home import Home
from cayley.notation.families import asking
from cayley.private import PrivateDaemon

Destination: TypeAlias = Endpoint | PrivateDaemon
Arguments = ParamSpec("Arguments")
Channel = TypeVar("Channel", grpc.Channel, grpc.aio.Channel)

CANCEL_SECONDS = 5.0
"""How long a caller who gives up waits for the daemon to say that the job has ended."""


class _Daemon(NamedTuple):
    """A new one gets a new channel, which has no failure to wait out."""

    endpoint: Endpoint
    identity: object = None
    """Tells a private daemon from the next."""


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
        user's private daemon. A private daemon is started whenever a call finds none, unless a
        server runs in its home, which is then asked instead.

        TLS is used beyond loopback unless `plaintext`, and wherever `ca` names the certificate to
        trust. A job's call tries to get its connection back for `patience` seconds.
        """
        address = address or (None if home else os.environ.get("CAYLEY_SERVER"))
        self._home, self._patience = Home(home), patience
        self._private = None if address else PrivateDaemon(self._home)
        if address:
            self._given = endpoints.named(address, token, ca, plaintext)
        else:
            self._given = Endpoint("", endpoints.checked(token))
        self._forget_channels()

    def _forget_channels(self) -> None:
        self._channels: dict[_Daemon, Channel] = {}
        self._lock, self._pid = threading.Lock(), os.getpid()
        self.directory = Remote(partial(_ask, self.__getstate__()))

    def __getstate__(self) -> dict[str, object]:
        """Another process gets a client of the same daemon."""
        return {name: vars(self)[name] for name in ("_home", "_patience", "_private", "_given")}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        self._forget_channels()

    @property
    def address(self) -> str:
        """Where a call would go now."""
        if self._private is None:
            return self._given.address
        return self._private.server() or self._private.address

    def _described(
        self,
        describe: Callable[Arguments, Value],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Value:
        with asking(self.directory):
            return describe(*args, **kwargs)

    def _own_channels(self) -> dict[_Daemon, Channel]:
        """After a fork, the parent's connections are neither used nor closed."""
        if self._pid != os.getpid():
            forking.abandon(self._channels)
            self._forget_channels()
        return self._channels

    def _destination(self) -> Destination:
        """A call keeps to it through all its tries, since another daemon has other jobs."""
        if self._private is None:
            return self._given
        if server := self._private.server():
            return Endpoint(server, self._given.token or tokens.owners(self._home.owner_token))
        return self._private

    def _find(self, destination: Destination) -> _Daemon:
        if isinstance(destination, Endpoint):
            return _Daemon(endpoints.as_owner(destination, self._home))
        known = (it.identity for it in list(self._own_channels()) if it.identity)
        if (identity := destination.identity()) not in known:
            identity = destination.ensure()
        return _Daemon(self._given._replace(address=destination.address), identity)

    def _channel(self, daemon: _Daemon, api: object) -> Channel:
        self._own_channels()
        with self._lock:
            if daemon not in self._channels:
                self._channels = {daemon: transport.open_channel(api, daemon.endpoint)}
            return self._channels[daemon]

    def _delivery(
        self, call: Call[Item, Any], destination: Destination, detach: bool
    ) -> Delivery[Item]:
        if detach and call.scorer is not None:
            raise BadInput("a call with a scorer cannot be detached, since the scorer runs here")
        return Delivery(call, isinstance(destination, PrivateDaemon), self._patience, detach)

    def _pause(
        self,
        delivery: Delivery[Any],
        destination: Destination,
        daemon: _Daemon | None,
        failure: ServerError,
    ) -> float:
        """Before the next try. Raises the failure if there is to be none."""
        if isinstance(destination, Endpoint):
            # The owner's daemon may have come up after the call had left without the token.
            if isinstance(failure, Denied) and self._find(destination) != daemon:
                return 0.0
            return delivery.pause(failure, daemon_left=False)
        # A private daemon may exit, idle, replaced or killed, just as a call is on its way.
        return delivery.pause(failure, daemon is not None and isinstance(failure, Disconnected))

    def _give_up(self, delivery: Delivery[Any], destination: Destination) -> None:
        """Cancels its job. A channel of its own works even as the client or its loop closes."""
        if (call := delivery.cancellation) and isinstance(destination, Endpoint):
            with suppress(CayleyError):
                endpoint = self._find(destination).endpoint
                with transport.open_channel(grpc, endpoint) as channel:
                    list(transport.send(channel, endpoint, call, CANCEL_SECONDS))


def _ask(settings: dict[str, object], call: Call[Any, Value]) -> Value:
    """By a blocking client of its own, since reading cannot wait for an event loop."""
    client = Client.__new__(Client)
    client.__setstate__(settings)
    with client:
        return call.gather(client._send(call))


def _blocking(
    describe: Callable[Arguments, Call[Any, Value]],
) -> Callable[Concatenate["Client", Arguments], Value]:
    def method(self: "Client", /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Value:
        call = self._described(describe, *args, **kwargs)
        with closing(self._send(call)) as items:
            return call.gather(items)

    return _named_after(describe, method)


def _streaming(
    describe: Callable[Arguments, Call[Item, Any]],
) -> Callable[Concatenate["Client", Arguments], Generator[Item]]:
    def method(
        self: "Client", /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Generator[Item]:
        return self._send(self._described(describe, *args, **kwargs))

    return _named_after(describe, method)


def _detaching(
    describe: Callable[Arguments, Call[Event, Any]],
) -> Callable[Concatenate["Client", Arguments], str]:
    def method(self: "Client", /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> str:
        call = self._described(describe, *args, **kwargs)
        return calls.job_id(self._send(call, detach=True))

    return _named_after(describe, method)


def _awaitable(
    describe: Callable[Arguments, Call[Any, Value]],
) -> Callable[Concatenate["AsyncClient", Arguments], Coroutine[Any, Any, Value]]:
    async def method(
        self: "AsyncClient", /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Value:
        call = self._described(describe, *args, **kwargs)
        async with aclosing(self._send(call)) as items:
            return call.gather([item async for item in items])

    return _named_after(describe, method)


def _async_streaming(
    describe: Callable[Arguments, Call[Item, Any]],
) -> Callable[Concatenate["AsyncClient", Arguments], AsyncGenerator[Item]]:
    def method(
        self: "AsyncClient", /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> AsyncGenerator[Item]:
        return self._send(self._described(describe, *args, **kwargs))

    return _named_after(describe, method)


def _async_detaching(
    describe: Callable[Arguments, Call[Event, Any]],
) -> Callable[Concatenate["AsyncClient", Arguments], Coroutine[Any, Any, str]]:
    async def method(
        self: "AsyncClient", /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> str:
        events = self._send(self._described(describe, *args, **kwargs), detach=True)
        return calls.job_id([event async for event in events])

    return _named_after(describe, method)


def _named_after(describe: Callable[..., Any], method: Value) -> Value:
    """Lets `help` show an operation's own parameters and description."""
    vars(method)["__signature__"], method.__doc__ = _as_method(describe), describe.__doc__
    return method


@cache
def _as_method(describe: Callable[..., Any]) -> inspect.Signature:
    receiver = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
    return inspect.Signature([receiver, *inspect.signature(describe).parameters.values()])


class Client(_Connection[grpc.Channel]):
    """A connection to a daemon, which threads may share.

    Each `_stream` method takes what its plain one does, and yields items as they come. Closing
    its generator stops the work. Each `_detached` one gives the id of a job that goes on alone.
    """

    solve = _blocking(calls.solve)
    solve_stream = _streaming(calls.solve)
    solve_detached = _detaching(calls.solve)
    all_paths = _blocking(calls.all_paths)
    all_paths_stream = _streaming(calls.all_paths)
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
    distance_csv = _streaming(calls.distance_csv)
    growth = _blocking(calls.growth)
    growth_stream = _streaming(calls.growth)
    growth_detached = _detaching(calls.growth)
    walks = _blocking(bulk.walks)
    scramble_array = _blocking(bulk.scramble_array)
    distance_array = _blocking(bulk.distance_array)
    layers = _blocking(bulk.layers)
    layer = _blocking(bulk.layer)
    layer_stream = _streaming(bulk.layer_stream)
    edges = _blocking(bulk.edges)
    edges_stream = _streaming(bulk.edges)
    factor = _blocking(calls.factor)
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
    families = _blocking(calls.families)
    doctor = _blocking(calls.doctor)
    status = _blocking(calls.status)

    def stop(self) -> bool:
        """Stops the daemon, and says whether one was running."""
        if isinstance(destination := self._destination(), PrivateDaemon):
            return destination.stop()
        stopping = any(list(self._send(calls.stop())))
        if self._private:
            self._private.see_server_out()
        return stopping

    def close(self) -> None:
        while self._own_channels():
            self._channels.popitem()[1].close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _send(self, call: Call[Item, Any], detach: bool = False) -> Generator[Item]:
        destination = self._destination()
        delivery = self._delivery(call, destination, detach)
        try:
            while (pause := (yield from self._try(delivery, destination))) is not None:
                time.sleep(pause)
        except (GeneratorExit, KeyboardInterrupt, SystemExit):
            self._give_up(delivery, destination)
            raise

    def _try(
        self, delivery: Delivery[Item], destination: Destination
    ) -> Generator[Item, None, float | None]:
        """Returns the pause before the next try, if there is to be one."""
        daemon = None
        try:
            channel = self._channel(daemon := self._find(destination), grpc)
            sent = transport.send(channel, daemon.endpoint, delivery.call)
            with closing(sent) as items:
                for item in items:
                    delivery.heard(item)
                    yield item
        except ServerError as failure:
            if not self._channels and isinstance(failure, Disconnected):
                raise  # another thread has closed the client
            return self._pause(delivery, destination, daemon, failure)
        return None


class AsyncClient(_Connection[grpc.aio.Channel]):
    """`Client` for asyncio. Cancelling a task stops its work."""

    solve = _awaitable(calls.solve)
    solve_stream = _async_streaming(calls.solve)
    solve_detached = _async_detaching(calls.solve)
    all_paths = _awaitable(calls.all_paths)
    all_paths_stream = _async_streaming(calls.all_paths)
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
    distance_csv = _async_streaming(calls.distance_csv)
    growth = _awaitable(calls.growth)
    growth_stream = _async_streaming(calls.growth)
    growth_detached = _async_detaching(calls.growth)
    walks = _awaitable(bulk.walks)
    scramble_array = _awaitable(bulk.scramble_array)
    distance_array = _awaitable(bulk.distance_array)
    layers = _awaitable(bulk.layers)
    layer = _awaitable(bulk.layer)
    layer_stream = _async_streaming(bulk.layer_stream)
    edges = _awaitable(bulk.edges)
    edges_stream = _async_streaming(bulk.edges)
    factor = _awaitable(calls.factor)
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
    families = _awaitable(calls.families)
    doctor = _awaitable(calls.doctor)
    status = _awaitable(calls.status)

    async def stop(self) -> bool:
        """Stops the daemon, and says whether one was running."""
        if isinstance(destination := self._destination(), PrivateDaemon):
            return await asyncio.to_thread(destination.stop)
        stopping = any([it async for it in self._send(calls.stop())])
        if self._private:
            await asyncio.to_thread(self._private.see_server_out)
        return stopping

    async def close(self) -> None:
        while self._own_channels():
            await self._channels.popitem()[1].close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _send(self, call: Call[Item, Any], detach: bool = False) -> AsyncGenerator[Item]:
        destination = self._destination()
        delivery = self._delivery(call, destination, detach)
        try:
            while True:
                daemon = None
                try:
                    daemon = await asyncio.to_thread(self._find, destination)
                    channel = self._channel(daemon, grpc.aio)
                    sent = transport.send_async(channel, daemon.endpoint, delivery.call)
                    async with aclosing(sent) as items:
                        async for item in items:
                            delivery.heard(item)
                            yield item
                    return
                except ServerError as failure:
                    await asyncio.sleep(self._pause(delivery, destination, daemon, failure))
        except (GeneratorExit, asyncio.CancelledError):
            await asyncio.to_thread(self._give_up, delivery, destination)
            raise
