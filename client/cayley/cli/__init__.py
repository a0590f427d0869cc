"""The command `cayley`. Nothing slow is imported here, before Ctrl-C is seen to."""

import gc
import io
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

INTERRUPTED = 130


def main() -> None:
    began = time.monotonic()
    gc.disable()  # imports leave no garbage
    try:
        # An exception within an import may be printed, swallowed or turned into another.
        _on_interrupts(lambda *_: os._exit(INTERRUPTED))
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        status = run(sys.argv[1:], began, _loaded)
        _on_interrupts(lambda *_: os._exit(INTERRUPTED))
    except KeyboardInterrupt:
        status = INTERRUPTED
    _leave(status)


def _leave(status: int) -> None:
    """Every file is closed by now, and Python's own ending is a tenth of a quick command."""
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    except (OSError, ValueError, AttributeError):  # a stream that is closed, full or missing
        sys.exit(status)
    os._exit(status)


def _loaded() -> None:
    from signal import default_int_handler

    gc.freeze()  # or the first collection would go through all the modules
    gc.enable()
    _on_interrupts(default_int_handler)  # from here on, the best so far is kept


def _on_interrupts(handler: "Callable[..., object]") -> None:
    import signal

    for ending in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        if signal.getsignal(ending) is not signal.SIG_IGN:
            signal.signal(ending, handler)


def run(
    arguments: list[str], began: float | None = None, loaded: "Callable[[], None]" = lambda: None
) -> int:
    from cayley.cli.parsing import Start
    from cayley.cli.root import dispatch

    return dispatch(arguments, Start(began or time.monotonic(), loaded))
