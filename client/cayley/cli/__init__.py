"""The command `cayley`. Nothing slow is imported here, before Ctrl-C is seen to."""

import gc
import io
import os
import signal
import sys
import time
from collections.abc import Callable

INTERRUPTED = 130


def main() -> None:
    began = time.monotonic()
    endings = signal.SIGINT, signal.SIGTERM, signal.SIGHUP

    def on_endings(handler: Callable[..., object] | int) -> None:
        for ending in endings:
            if signal.getsignal(ending) is not signal.SIG_IGN:
                signal.signal(ending, handler)

    def leave(*_: object) -> None:
        """An exception within an import may be printed, swallowed or turned into another."""
        os._exit(INTERRUPTED)

    def loaded() -> None:
        gc.freeze()  # or the exit spends a sixth of a quick command on collecting the modules
        on_endings(signal.default_int_handler)  # from here on, the best so far is kept

    on_endings(leave)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = run(sys.argv[1:], began, loaded)
        on_endings(signal.SIG_DFL)
    except KeyboardInterrupt:
        status = INTERRUPTED
    sys.exit(status)


def run(
    arguments: list[str], began: float | None = None, loaded: Callable[[], None] = lambda: None
) -> int:
    from cayley.cli.parsing import Start
    from cayley.cli.root import dispatch

    return dispatch(arguments, Start(began or time.monotonic(), loaded))


def __getattr__(name: str) -> object:
    if name != "cayley":
        raise AttributeError(name)
    from cayley.cli.root import cayley

    return cayley
