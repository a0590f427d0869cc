"""The commands that run the daemon and look into it."""

import os
from contextlib import closing
from typing import Any

import click
from click import option

from cayley.cli import parsing as p
from cayley.cli.output import ExitStatus, say, say_columns, say_job, say_json, show_progress, size
from cayley.private import daemon_command
from cayley.reports import Status

SETTINGS = (
    ("config", "FILE", "A TOML file of these settings. By default cayley.toml in CAYLEY_HOME."),
    ("listen", "ADDRESS", "host:port or unix:PATH. By default, the private socket."),
    ("tls-cert", "FILE", "The certificate chain, in PEM."),
    ("tls-key", "FILE", "Its private key, in PEM."),
    ("memory", "SIZE", "For all searches and tables, such as 8G."),
    ("threads", "N", "By default, one a usable core."),
    ("cluster", "ADDRESS", "A Dask scheduler, whose workers get batch rows and restarts."),
    ("user-running", "N", "The jobs of one user that run at once. By default 16."),
    ("user-queued", "N", "Those that may wait behind them. By default 64."),
    ("user-seconds", "SECONDS", "The most time that one job may ask for. By default, any."),
    ("database", "FILE", "Where jobs are kept. By default, in CAYLEY_HOME."),
    ("keep-days", "DAYS", "How long ended jobs are kept. By default 7."),
    ("drain-seconds", "SECONDS", "How long SIGTERM waits before it suspends jobs. By default 2."),
    ("metrics", "HOST:PORT", "Where Prometheus can read metrics."),
    ("log-level", "LEVEL", "debug, info, warning or error."),
)


@p.command(
    *(option(f"--{name}", metavar=value, help=meaning) for name, value, meaning in SETTINGS),
    option("--allow-insecure", is_flag=True, help="Do without tokens, and without TLS."),
)
def serve(**settings: str | bool | None) -> None:
    """Run a daemon in the foreground.

    Flags override variables such as CAYLEY_MEMORY, which override the file.

    Example: cayley serve --listen localhost:7311 --memory 8G
    """
    given = {name: value for name, value in settings.items() if value not in (None, False)}
    command = daemon_command(*(f"--{name.replace('_', '-')}={it}" for name, it in given.items()))
    os.execv(command[0], command)


@p.command(p.json, p.server)
def status(json: bool, server: str | None) -> None:
    """Show what the daemon is doing and which tables it holds.

    Example: cayley status --json
    """
    with p.connect(server) as client:
        now = client.status()
    if json:
        lists = "tables", "residents", "users"
        listed = {name: [it._asdict() for it in getattr(now, name)] for name in lists}
        say_json({"event": "result", "address": client.address, **now._asdict(), **listed})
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
            *([] if now.workers is None else [("workers", str(now.workers))]),
            ("tables", str(len(now.tables))),
        ]
    )
    _say_tables(now)


def _say_tables(now: Status) -> None:
    for table in now.tables + now.residents:
        say(f"{size(table.size):>14}  {table.description}")


@p.command(
    click.option("--benchmark", is_flag=True, help="Also time each device beside the CPU."),
    p.json,
    p.server,
)
def doctor(benchmark: bool, json: bool, server: str | None) -> ExitStatus:
    """Check the daemon's Vulkan driver and shaders.

    For each failure it says what to install or change.

    Example: cayley doctor
    """
    with p.connect(server) as client:
        checks = client.doctor(benchmark=benchmark)
    if json:
        say_json({"event": "result", "checks": [check._asdict() for check in checks]})
    else:
        say_columns(
            (it.subject, f"{'ok' if it.passed else 'FAILED'}: {it.detail}") for it in checks
        )
    return ExitStatus.DONE if all(check.passed for check in checks) else ExitStatus.GAVE_UP


@p.command(p.server)
def stop(server: str | None) -> None:
    """Stop the daemon. Detached jobs go on when it next starts.

    Example: cayley stop
    """
    with p.connect(server) as client:
        say("stopped" if client.stop() else "no daemon is running")


@p.command(p.puzzle, p.goal, p.time("600"), p.detach, p.json, p.server)
def warm(detach: bool, json: bool, server: str | None, **request: Any) -> None:
    """Build a puzzle's tables ahead of its first solve.

    Example: cayley warm topspin_20/4
    """
    with p.connect(server) as client:
        if detach:
            say_job(client.warm_detached(**request), json)
            return
        request["time"] = p.deadline(request["time"]).left()
        with closing(client.warm_stream(**request)) as events:
            show_progress(events, json)
        now = client.status()
    if json:
        say_json({"event": "result", "tables": [table._asdict() for table in now.tables]})
    else:
        say(f"the daemon holds {size(sum(it.size for it in now.tables))} of tables")
        _say_tables(now)


@p.command(p.json, p.server)
def methods(json: bool, server: str | None) -> None:
    """List the solving methods, and the options that -O sets.

    Example: cayley methods
    """
    with p.connect(server) as client:
        listed = client.methods()
    if json:
        fields = [{**it._asdict(), "options": [o._asdict() for o in it.options]} for it in listed]
        say_json({"event": "result", "methods": fields})
        return
    for method in listed:
        say(f"{method.name}: {method.summary}")
        say_columns(((f"{it.name}={it.default}", it.description) for it in method.options), "    ")
