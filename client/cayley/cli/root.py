"""The commands, and how their errors end. Click loads in a tenth of Typer's time."""

from collections import UserDict
from importlib import import_module
from typing import Any

import click

from cayley.cli import parsing
from cayley.cli.output import ExitStatus, warn
from cayley.errors import BadInput, CayleyError, Exhausted
from cayley.formats.text import noting_inputs
from cayley.version import __version__

MODULES = {
    "searches": ("solve", "shorten"),
    "submissions": ("batch", "verify", "merge"),
    "comparison": ("compare",),
    "scrambles": ("scramble",),
    "questions": ("distance", "factor", "info", "families"),
    "growth": ("growth",),
    "jobs": ("jobs", "watch", "cancel"),
    "conversion": ("convert",),
    "pictures": ("plot",),
    "daemon": ("methods", "warm", "serve", "status", "doctor", "stop"),
    "top": ("top",),
    "web": ("web",),
    "backups": ("backup", "restore"),
    "tokens": ("token",),
    "completion": ("completion",),
}


class Commands(UserDict[str, Any]):
    """Holds each command's module by name, so that a command waits for no other's imports."""

    def __getitem__(self, name: str) -> Any:
        return getattr(import_module(f"{__package__}.{self.data[name]}"), name)


@click.group(
    cls=parsing.Group,
    commands=Commands({name: module for module, names in MODULES.items() for name in names}),
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, message="cayley %(version)s")
@parsing.server
@click.pass_context
def cayley(context: click.Context, server: str | None) -> None:
    """Finds short paths in permutation puzzles.

    Exit status: 0 done, 1 gave up or wrong submission, 2 bad input, 3 unreachable,
    4 server trouble.

    \b
    Example: cayley solve topspin_8/4 "3 1 4 0 5 2 7 6"
             cayley batch puzzles.csv -o submission.csv --time 300
             cayley solve --help
    """
    context.obj.loaded()
    context.default_map = {name: {"server": server} for name in cayley.commands}


def dispatch(arguments: list[str], start: parsing.Start) -> int:
    try:
        with noting_inputs():
            return cayley(arguments, "cayley", standalone_mode=False, obj=start) or ExitStatus.DONE
    except click.Abort:
        return ExitStatus.INTERRUPTED
    except click.exceptions.NoArgsIsHelpError as help_page:
        help_page.show()
        return ExitStatus.BAD_INPUT
    except click.ClickException as error:
        return _fail(" ".join(error.format_message().split()), ExitStatus.BAD_INPUT)
    except (BadInput, OSError, UnicodeError) as error:
        return _fail(str(error), ExitStatus.BAD_INPUT)
    except Exhausted as error:
        return _fail(str(error), ExitStatus.GAVE_UP)
    except CayleyError as error:
        return _fail(str(error), ExitStatus.SERVER_TROUBLE)


def _fail(message: str, status: ExitStatus) -> ExitStatus:
    warn(f"error: {message}")
    return status
