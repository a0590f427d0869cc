"""The command `top`: a daemon's work, redrawn in the terminal."""

import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta

from click import FloatRange, option
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.table import Table
from rich.text import Text

from cayley.cli import jobs
from cayley.cli import parsing as p
from cayley.cli.output import size
from cayley.client import Client
from cayley.formats.text import plain
from cayley.reports import JobInfo, JobState, Status

ENDED_SHOWN, TABLES_SHOWN, JOBS_SHOWN = 5, 8, 30
GLANCE_SECONDS = 0.2
"""Over which the first frame measures the cores."""
PIPE_COLUMNS = 160


@p.command(
    option("--every", type=FloatRange(0.1), default=1.0, metavar="SECONDS", help="Between frames."),
    option("--once", is_flag=True, help="Print one frame, as where the output is no terminal."),
    p.server,
)
def top(every: float, once: bool, server: str | None) -> None:
    """Show the daemon's jobs, users, cores, memory, tables and cards, until Ctrl-C.

    Example: cayley top --every 2
    """
    console = Console(width=None if sys.stdout.isatty() else PIPE_COLUMNS)
    with p.connect(server) as client:
        frames = _frames(client, every)
        if once or not sys.stdout.isatty():
            console.print(next(frames))
            return
        with Live(next(frames), console=console, screen=True, auto_refresh=False) as live:
            for frame in frames:
                live.update(frame, refresh=True)


def _frames(client: Client, every: float) -> Iterator[RenderableType]:
    before, pause = client.status(), min(every, GLANCE_SECONDS)
    while True:
        time.sleep(pause)
        now = client.status()
        yield Group(*_parts(client.address, before, now, client.jobs(ended=ENDED_SHOWN)))
        before, pause = now, every


def _parts(
    address: str, before: Status, now: Status, listed: list[JobInfo]
) -> Iterator[RenderableType]:
    seconds = max(1e-3, now.uptime_seconds - before.uptime_seconds)
    busy = max(0.0, now.cpu_seconds - before.cpu_seconds) / seconds
    facts = [
        ("daemon", f"{address}, up {timedelta(seconds=int(now.uptime_seconds))}"),
        ("cores", f"{_bar(busy / now.threads)} {busy:.1f} of {now.threads} busy"),
        (
            "memory",
            f"{_bar(now.memory_used / now.memory_limit)} "
            f"{size(now.memory_used)} of {size(now.memory_limit)}",
        ),
        ("cards", "; ".join(now.devices[1:]) or "none in use"),
        *([] if now.workers is None else [("workers", str(now.workers))]),
    ]
    yield _table((), facts)
    yield _table(
        ("USER", "RUNNING", "QUEUED", "CORES", "MEMORY"),
        (
            (
                it.user or "(others)",
                it.running,
                it.queued,
                f"{it.cores:.1f}",
                size(it.memory) * bool(it.memory),
            )
            for it in now.users
        ),
    )
    order = {JobState.RUNNING: 0, JobState.QUEUED: 1}
    listed.sort(key=lambda job: (order.get(job.state, 2), -job.created))
    yield _table(jobs.HEADER, map(jobs.line, listed[:JOBS_SHOWN]))
    held = sorted(now.tables + now.residents, key=lambda it: -it.size)
    rest = held[TABLES_SHOWN:]
    lines = [(size(it.size), it.description) for it in held[:TABLES_SHOWN]]
    lines += [(size(sum(it.size for it in rest)), f"and {len(rest)} more")] * bool(rest)
    yield _table(("SIZE", "TABLE"), lines)


def _bar(part: float, width: int = 20) -> str:
    return f"[{'#' * round(width * min(1, part)):.<{width}}]"


def _table(headings: Sequence[str], rows: Iterable[Iterable[object]]) -> RenderableType:
    """Its cells are `Text`, so that no name is read as markup."""
    table = Table(*headings, box=None, pad_edge=False, show_header=bool(headings))
    for row in rows:
        table.add_row(*(Text(plain(str(it)), no_wrap=True, overflow="ellipsis") for it in row))
    return Group(table, Text())
