"""What the benchmarks share: a cold daemon, a refereed batch, and Markdown tables."""

import json
import os
import signal
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE, CompletedProcess, Popen, TimeoutExpired

from cayley import Client

CAYLEY = (sys.executable, "-m", "cayley")
INTERRUPTED = 128 + signal.SIGINT


@contextmanager
def cold_client() -> Iterator[Client]:
    """A client of a private daemon with an empty home. The first call starts the daemon."""
    with tempfile.TemporaryDirectory(prefix="cayley-") as home, Client(home=home) as client:
        try:
            yield client
        finally:
            client.stop()


def peak_memory(client: Client) -> int:
    """The most bytes that the client's daemon has had resident. This needs Linux."""
    status = Path(f"/proc/{client.status().pid}/status").read_text()
    return 1024 * int(status.partition("VmHWM:")[2].split()[0])


@dataclass(frozen=True)
class BatchRun:
    rows: int
    lengths: dict[str, int]
    """Of each solved row, by id."""
    optimal: int
    seconds: float
    """From before the daemon starts until the submission is written."""
    peak_memory: int
    accepted: bool
    verdict: str
    """What the referee printed."""

    @property
    def total(self) -> int:
        return sum(self.lengths.values())


def cold_batch(
    file: Path,
    *arguments: str,
    referee: Path | None = None,
    puzzle: str | None = None,
    output: Path | None = None,
    interrupt: float | None = None,
) -> BatchRun:
    """Runs `cayley batch FILE ARGUMENTS` from nothing, and has the submission checked.

    `referee` is a script that takes the problems and the submission. Without one, `cayley verify`
    checks it. An `output` is kept, and must not exist yet. The command gets SIGINT after
    `interrupt` seconds.
    """
    if output and output.exists():
        raise FileExistsError(f"{output} exists, so the batch would not start from nothing")
    family = ("--puzzle", puzzle) if puzzle else ()
    with tempfile.TemporaryDirectory(prefix="cayley-") as home, Client(home=home) as client:
        submission = output or Path(home, "submission.csv")
        environment = {**os.environ, "CAYLEY_HOME": home, "CAYLEY_SERVER": ""}

        def run(*command: str | Path, most: float | None = None) -> CompletedProcess[str]:
            with Popen(command, env=environment, stdout=PIPE, text=True) as process:
                try:
                    printed, _ = process.communicate(timeout=most)
                except TimeoutExpired:
                    process.send_signal(signal.SIGINT)
                    printed, _ = process.communicate()
            return CompletedProcess(command, process.returncode, printed)

        if interrupt:  # a shell's background job ignores SIGINT, and its commands would too
            signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            began = time.monotonic()
            flags = "-o", str(submission), "--json", *family, *arguments
            batch = run(*CAYLEY, "batch", file, *flags, most=interrupt)
            seconds = time.monotonic() - began
            if batch.returncode not in (0, 1, INTERRUPTED):
                batch.check_returncode()
            peak = peak_memory(client)
            judge = (sys.executable, referee) if referee else (*CAYLEY, "verify", *family)
            check = run(*judge, file, submission)
        finally:
            client.stop()
    *events, summary = map(json.loads, batch.stdout.splitlines())
    lengths = {it["id"]: it["length"] for it in events if it.get("length") is not None}
    verdict = check.returncode == 0, check.stdout
    return BatchRun(summary["rows"], lengths, summary["optimal"], seconds, peak, *verdict)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints Markdown, each row as soon as it comes."""
    print(_line(header), _line(["---"] * len(header)), sep="\n")
    for row in rows:
        print(_line(row), flush=True)
    print()


def gigabytes(count: int) -> str:
    return f"{count / 1e9:.2f} GB"


def _line(cells: Sequence[object]) -> str:
    return f"| {' | '.join(map(_cell, cells))} |"


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.1f}" if abs(value) >= 10 else f"{value:.3g}"
    return f"{value:,}" if type(value) is int else str(value)


def plot(
    efforts: list[float], lines: dict[str, list[float]], across: str, up: str, picture: Path
) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5, 3.4), layout="constrained")
    axes = figure.subplots()
    for label, values in lines.items():
        axes.semilogx(efforts, values, "o-", label=label)
    axes.set(xlabel=across, ylabel=up)
    axes.set_xticks(efforts, [f"{it:g}" for it in efforts])
    axes.minorticks_off()
    axes.legend()
    figure.savefig(picture)
