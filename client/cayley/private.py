"""The private daemon, which starts on first use, once, and is replaced when it is stale."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import grpc

from cayley import calls, transport
from cayley.endpoints import Endpoint
from cayley.errors import ServerError
from cayley.home import Home, build, listening
from cayley.locks import is_held, lock_path, try_lock

PATIENCE = 60
"""Seconds to wait for a daemon to start or to go. A loaded machine needs many."""
POLL = 0.01
IDLE_SECONDS = 900
"""How long its tables outlast its last call, unless `CAYLEY_IDLE` says otherwise."""


def daemon_command(*arguments: str, module: str = "cayleyd") -> list[str]:
    if build() is None:
        raise ServerError(
            "only the client is installed: name a daemon with --server or CAYLEY_SERVER, "
            "or uninstall cayley-client and run `pip install .` in a clone"
        )
    return [sys.executable, "-P", "-m", module, *arguments]


class PrivateDaemon:
    def __init__(self, home: Home) -> None:
        self._home = home
        with self._using_home():
            self._host = home.host()

    @property
    def _socket(self) -> Path:
        return self._host.private_socket

    @property
    def address(self) -> str:
        return f"unix:{self._socket}"

    def server(self) -> str | None:
        """The address of a server that runs in this home, and is asked in this daemon's stead."""
        path = self._host.server_socket
        return f"unix:{path}" if listening(path) else None

    def see_server_out(self) -> None:
        """Waits until it has gone, so that the next call is not sent to it."""
        with self._using_home():
            self._wait(lambda: not is_held(lock_path(self._host.server_socket)), "did not stop")

    def identity(self) -> tuple[int, int] | None:
        """Changes when another daemon takes the socket. None where nobody listens."""
        with suppress(OSError):
            if listening(self._socket):
                status = self._socket.stat()
                return status.st_ino, status.st_ctime_ns
        return None

    def ensure(self) -> tuple[int, int] | None:
        """Has a daemon listening, and gives its identity."""
        if (identity := self.identity()) and not self._stale():
            return identity
        with self._turn():
            if self.identity() and (not self._stale() or not self._ask_to_stop(if_idle=True)):
                return self.identity()
            self._wait(self._gone, "did not make way")
            self._start()
        return self.identity()

    def stop(self) -> bool:
        """Waits until it has gone, and says whether one was running."""
        with self._turn():
            running = self.identity() is not None and self._ask_to_stop(if_idle=False)
            self._wait(self._gone, "did not stop")
        return running

    def retire(self) -> None:
        """Stops it if it has no work."""
        with self._turn():
            if self.identity() is None or self._ask_to_stop(if_idle=True):
                self._wait(self._gone, "did not stop")

    def _stale(self) -> bool:
        """A daemon that the user started by hand records no build, and is never replaced."""
        with suppress(OSError):
            running, installed = lock_path(self._socket).read_text(errors="replace"), build()
            return bool(running and installed and running != installed)
        return False

    def _ask_to_stop(self, *, if_idle: bool) -> bool:
        call, endpoint = calls.stop(if_idle=if_idle), Endpoint(self.address)
        with transport.open_channel(grpc, endpoint) as channel:
            try:
                return call.gather(transport.send(channel, endpoint, call))
            except ServerError:
                if self.identity():
                    raise
                return True

    def _gone(self) -> bool:
        with lock_path(self._socket).open("ab") as lock:
            return try_lock(lock)

    def _start(self) -> None:
        home, log_path = self._home, self._host.log
        command = daemon_command("--idle", os.environ.get("CAYLEY_IDLE") or str(IDLE_SECONDS))
        if log_path.exists():
            log_path.replace(log_path.with_suffix(".log.old"))
        with log_path.open("wb") as log:
            process = subprocess.Popen(
                command,
                env={**os.environ, "CAYLEY_HOME": str(home.state) if home.named else ""},
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        reaper = threading.Thread(target=process.wait, name="cayleyd", daemon=True)
        reaper.start()
        self._wait(lambda: bool(self.identity()) or not reaper.is_alive(), "did not start")
        if not self.identity():
            cause = log_path.read_text(errors="replace").strip().rpartition("\n")[2]
            cause = cause.removeprefix("error: ")
            raise ServerError(f"the daemon did not start: {cause} (see {log_path})")

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """Lets one process at a time start or stop the daemon."""
        with self._using_home():
            self._host = self._home.host()  # as a daemon that starts now will find it
            with Path(self._host.path, "start.lock").open("ab") as lock:
                self._wait(lambda: try_lock(lock), "is still being started")
                yield

    @contextmanager
    def _using_home(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise ServerError(
                f"cannot use {self._home.state} as CAYLEY_HOME: {error.strerror}"
            ) from None

    def _wait(self, condition: Callable[[], bool], complaint: str) -> None:
        deadline = time.monotonic() + PATIENCE
        while not condition():
            if time.monotonic() > deadline:
                raise ServerError(f"the daemon {complaint}: see {self._host.log}")
            time.sleep(POLL)
