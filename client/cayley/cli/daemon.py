"""The commands that run the daemon and look into it."""

import os
from contextlib import closing
from typing import Any

from click import IntRange, option

from cayley.cli import parsing as p
from cayley.cli.output import Live, as_json, described, say, say_columns, say_json, size
from cayley.client import Client
from cayley.events import Progress
from cayley.private import daemon_command
from cayley.reports import Status


@p.command(
    option(
        "--listen",
        metavar="ADDRESS",
        help="host:port or unix:PATH. By default, the private socket.",
    ),
    option(
        "--memory", type=p.size, metavar="SIZE", help="For all searches and tables, such as 8G."
    ),
    option("--threads", type=IntRange(1, 1024), metavar="N", help="By default, one a core."),
)
def serve(**settings: str | int | None) -> None:
    """Run a daemon in the foreground.

    Example: cayley serve --listen localhost:7311 --memory 8G
    """
    command = daemon_command(*(f"--{name}={value}" for name, value in settings.items() if value))
    os.execv(command[0], command)


@p.command(p.json, p.server)
def status(json: bool, server: str | None) -> None:
    """Show what the daemon is doing and which tables it holds."""
    with Client(server) as client:
        now = client.status()
    if json:
        tables = [table._asdict() for table in now.tables]
        say_json({"event": "result", "address": client.address, **now._asdict(), "tables": tables})
        return
    say_columns(
        [
            ("address", client.address),
            ("version", now.version),
            ("pid", str(now.pid)),
            ("uptime", f"{now.uptime_seconds:.0f} s"),
            ("jobs", str(now.jobs)),
            ("threads", str(now.threads)),
            ("memory", f"{size(now.memory_used)} of {size(now.memory_limit)}"),
            ("devices", "; ".join(now.devices)),
            ("tables", str(len(now.tables))),
        ]
    )
    _say_tables(now)


def _say_tables(now: Status) -> None:
    for table in now.tables:
        say(f"{size(table.size):>14}  {table.description}")


@p.command(p.server)
def stop(server: str | None) -> None:
    """Stop the daemon. Its running jobs end with their best so far."""
    with Client(server) as client:
        say("stopped" if client.stop() else "no daemon is running")


@p.command(p.puzzle, p.goal, p.time("600"), p.json, p.server)
def warm(json: bool, server: str | None, **request: Any) -> None:
    """Build a puzzle's tables ahead of its first solve.

    Example: cayley warm topspin_20/4
    """
    with Client(server) as client:
        events = client.warm_stream(**request)
        with closing(events), Live(enabled=not json) as live:
            for event in events:
                if json:
                    say_json(as_json(event))
                elif isinstance(event, Progress):
                    live.show(described(event))
        now = client.status()
    if json:
        say_json({"event": "result", "tables": [table._asdict() for table in now.tables]})
    else:
        say(f"the daemon holds {size(sum(it.size for it in now.tables))} of tables")
        _say_tables(now)


@p.command(p.json, p.server)
def methods(json: bool, server: str | None) -> None:
    """List the solving methods, and the options that -O sets."""
    with Client(server) as client:
        listed = client.methods()
    if json:
        fields = [{**it._asdict(), "options": [o._asdict() for o in it.options]} for it in listed]
        say_json({"event": "result", "methods": fields})
        return
    for method in listed:
        say(f"{method.name}: {method.summary}")
        say_columns(((f"{it.name}={it.default}", it.description) for it in method.options), "    ")
