"""The commands that copy a home's jobs, tokens and settings. The daemon's package does the work."""

import os
from pathlib import Path

from click import argument, option

from cayley.cli import parsing as p
from cayley.home import Home, listening
from cayley.private import PrivateDaemon, daemon_command

CONFIG = option("--config", metavar="FILE", help="As for serve.")
DATABASE = option("--database", metavar="FILE", help="As for serve.")


@p.command(option("--output", "-o", type=Path, required=True, metavar="FILE"), CONFIG, DATABASE)
def backup(output: Path, **places: str | None) -> None:
    """Copy this home's jobs, tokens and settings into one file, while its daemon works.

    Example: cayley backup -o monday.backup
    """
    _run("backup", output, places)


@p.command(argument("file", type=Path), CONFIG, DATABASE)
def restore(file: Path, **places: str | None) -> None:
    """Add a backup's jobs to this home, and its tokens and settings if the home has none.

    Nothing that is there is changed. An idle private daemon is stopped, and any other must be.

    Example: cayley restore monday.backup
    """
    if listening((home := Home()).host().private_socket):
        PrivateDaemon(home).retire()
    _run("restore", file, places)


def _run(action: str, file: Path, places: dict[str, str | None]) -> None:
    flags = [f"--{name}={it}" for name, it in places.items() if it]
    command = daemon_command(*flags, action, "--", str(file), module="cayleyd.backup")
    os.execv(command[0], command)
