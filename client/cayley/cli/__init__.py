"""The command `cayley`."""

import signal
import sys
from typing import Annotated, NoReturn

import typer

from cayley.cli import daemon, questions, searches, submissions
from cayley.cli.output import ExitStatus, warn
from cayley.cli.parsing import Command, Server
from cayley.errors import BadInput, CayleyError, Exhausted
from cayley.version import __version__

COMMANDS = (
    searches.solve,
    searches.shorten,
    submissions.batch,
    submissions.verify,
    submissions.merge,
    questions.scramble,
    questions.distance,
    questions.growth,
    questions.info,
    daemon.methods,
    daemon.warm,
    daemon.serve,
    daemon.status,
    daemon.stop,
)

app = typer.Typer(rich_markup_mode=None, pretty_exceptions_enable=False)
for command in COMMANDS:
    app.command(cls=Command)(command)


@app.callback(invoke_without_command=True)
def cayley(
    context: typer.Context,
    server: Server = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Finds short paths in permutation puzzles.

    Exit status: 0 done, 1 gave up or wrong submission, 2 bad input, 3 unreachable,
    4 server trouble.
    """
    context.default_map = {command.__name__: {"server": server} for command in COMMANDS}
    if version or context.invoked_subcommand is None:
        print(f"cayley {__version__}" if version else context.get_help())
        raise typer.Exit(ExitStatus.DONE if version else ExitStatus.BAD_INPUT)


def main() -> NoReturn:
    for ending in signal.SIGTERM, signal.SIGHUP:  # like Ctrl-C, these keep the best so far
        if signal.getsignal(ending) is signal.SIG_DFL:
            signal.signal(ending, signal.default_int_handler)
    try:
        sys.exit(app(prog_name="cayley", standalone_mode=False))
    except typer.TyperException as error:
        _fail(" ".join(error.format_message().split()), ExitStatus.BAD_INPUT)
    except BadInput as error:
        _fail(str(error), ExitStatus.BAD_INPUT)
    except Exhausted as error:
        _fail(str(error), ExitStatus.GAVE_UP)
    except CayleyError as error:
        _fail(str(error), ExitStatus.SERVER_TROUBLE)
    except (OSError, UnicodeError) as error:
        _fail(str(error), ExitStatus.BAD_INPUT)


def _fail(message: str, status: ExitStatus) -> NoReturn:
    warn(f"error: {message}")
    sys.exit(status)
