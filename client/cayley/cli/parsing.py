"""The parameters that commands share, and how their text is read."""

import re
from collections.abc import Callable, Iterable
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import click
from click import argument, option

from cayley.cli import completion
from cayley.client import Client
from cayley.deadline import Deadline
from cayley.directory import Remote
from cayley.errors import BadInput
from cayley.formats.text import read_text
from cayley.notation.families import asking
from cayley.notation.masks import STAGES
from cayley.notation.reading import NOTATIONS

Function = TypeVar("Function", bound=Callable[..., Any])

CREDENTIALS, GIVEN = "cayley.credentials", "cayley.given"


class Start(NamedTuple):
    began: float
    """When the command did, by the monotonic clock."""
    loaded: Callable[[], None]
    """To be called once its modules are imported."""


class Command(click.Command):
    """Takes a word such as `-f0.r1` for an argument, and not for a cluster of options."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if ctx.resilient_parsing:  # the shell is completing a word
            return super().parse_args(ctx, args)
        valued = _valued(self)
        options: list[str] = []
        arguments: list[str] = []
        words = iter(["--help"] if args == ["-h"] else args)
        for word in words:
            if word == "--":
                arguments += words
            elif word in valued and (value := next(words, None)) is not None:
                options += [word, value]
            elif word in valued:
                return super().parse_args(ctx, [*options, word])  # Click names what is missing
            elif word.startswith("--") or re.fullmatch(r"-O[\w-]+=.*", word):
                options.append(word)
            else:
                arguments.append(word)
        _refuse_repeats(ctx, options)
        return super().parse_args(ctx, [*options, "--", *arguments])

    def invoke(self, ctx: click.Context) -> Any:
        """A daemon is asked only if the command's input cannot be read without one."""
        with asking(Remote(lambda call: connect(ctx.params.get("server")).directory.ask(call))):
            return super().invoke(ctx)


class Group(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing:
            _refuse_repeats(ctx, args)
        return super().parse_args(ctx, args)


def _valued(command: click.Command) -> dict[str, click.Option]:
    options = (it for it in command.params if isinstance(it, click.Option) and not it.is_flag)
    return {name: known for known in options for name in known.opts}


def _refuse_repeats(context: click.Context, words: Iterable[str]) -> None:
    """Of the options that lead the words. Click would keep only the last of several values."""
    valued, given = _valued(context.command), context.meta.setdefault(GIVEN, {})
    for word in takewhile(lambda it: it.startswith("-"), rest := iter(words)):
        name, equals, value = word.partition("=")
        if known := valued.get(name):
            value = value if equals else next(rest, "")
            if not known.multiple and given.setdefault(known.name, value) != value:
                raise BadInput(f"{known.opts[0]} is given twice, and {context.info_name} takes one")


def command(*parameters: Callable[[Any], Any]) -> Callable[[Callable[..., Any]], Command]:
    return lambda function: click.command(cls=Command)(_together(*parameters)(function))


def _together(*parameters: Callable[[Any], Any]) -> Callable[[Function], Function]:
    def declare(function: Function) -> Function:
        for parameter in reversed(parameters):
            function = parameter(function)
        return function

    return declare


def text(word: str) -> str:
    """The word, or the content of the file that it names after an `@`."""
    return read_text(Path(word[1:])) if word.startswith("@") else word


def connect(server: str | None) -> Client:
    """A client with the credentials that the command line gave."""
    return Client(server, **click.get_current_context().meta.get(CREDENTIALS, {}))


def began() -> float:
    start: Start = click.get_current_context().obj
    return start.began


def deadline(seconds: float | None) -> Deadline:
    """`--time`, counted from the start of the command."""
    return Deadline(seconds, began())


def _credential(*names: str, **attributes: Any) -> Callable[[Function], Function]:
    def keep(context: click.Context, parameter: click.Parameter, value: object) -> None:
        if value:
            context.meta.setdefault(CREDENTIALS, {})[parameter.name] = value

    return option(*names, expose_value=False, callback=keep, **attributes)


def _method_options(_: click.Context, __: click.Parameter, pairs: list[str]) -> dict[str, str]:
    options: dict[str, str] = {}
    for pair in pairs:
        key, equals, value = map(str.strip, pair.partition("="))
        if not (key and equals):
            raise BadInput(f"an option is written KEY=VALUE, not {pair!r}")
        if options.setdefault(key, value) != value:
            raise BadInput(f"the option {key} is given twice, as {options[key]!r} and {value!r}")
    return options


def picture(context: click.Context, _: click.Parameter, path: Path | None) -> Path | None:
    """Checked first, so that a slip costs no search."""
    if path and not context.resilient_parsing:
        from cayley.plots.canvas import kind_of

        kind_of(path, moving=context.command.name == "solution")
        if not path.parent.is_dir():
            raise BadInput(f"cannot write {path}: there is no folder {path.parent}")
    return path


def time(default: str) -> Callable[[Function], Function]:
    meaning = f"The wall-clock budget of the whole command. By default {default}."
    return option("--time", type=float, metavar="SECONDS", help=meaning)


puzzle = argument("puzzle", shell_complete=completion.puzzles)
notation = option(
    "--notation",
    type=click.Choice(NOTATIONS, case_sensitive=False),
    help="Of the path. By default that of the input, or of a cubers' name, and else native.",
)
goal = option("--goal", type=text, metavar="STATE", help="The solved labels, or @file.")
goals = option(
    "--goal",
    "goals",
    type=text,
    multiple=True,
    metavar="STATE",
    help="The solved labels, or @file. Given several times, any will do.",
)
device = option(
    "--device",
    default="auto",
    metavar="auto|cpu|vulkan[:N]",
    shell_complete=completion.among("auto", "cpu", "vulkan"),
    help="Where the work runs.",
)
json = option("--json", is_flag=True, help="Print one JSON object a line.")
detach = option("--detach", is_flag=True, help="Print the job's id, and leave it running.")
server = _together(
    option(
        "--server",
        metavar="ADDRESS",
        help="host:port or unix:PATH. By default CAYLEY_SERVER, or else a private daemon.",
    ),
    _credential(
        "--token", metavar="TOKEN", help="By default CAYLEY_TOKEN, which ps does not show."
    ),
    _credential("--ca", metavar="FILE", help="The certificate to trust. By default CAYLEY_CA."),
    _credential("--plaintext", is_flag=True, help="Use no TLS, even beyond loopback."),
)
problem = _together(
    puzzle,
    argument("state", type=text, required=False),
    option(
        "--scramble",
        type=text,
        metavar="MOVES",
        help="In place of STATE: where these lead from the goal.",
    ),
    goals,
    option("--any-orientation", is_flag=True, help="A cube may end up held any way."),
    option("--wildcards", default=0, metavar="N", help="How many cells may be left wrong."),
    option(
        "--mask",
        "--stage",
        type=text,
        metavar="cross|f2l|oll|MASK",
        shell_complete=completion.among(*STAGES),
        help="Solve only a stage of a cube, or ignore the cells that have an x in MASK.",
    ),
)
settings = _together(
    option(
        "--method",
        default="auto",
        metavar="NAME",
        shell_complete=completion.methods,
        help="One that `cayley methods` lists.",
    ),
    option(
        "--option",
        "-O",
        "options",
        multiple=True,
        callback=_method_options,
        metavar="KEY=VALUE",
        help="Sets an option of the method.",
    ),
    option(
        "--work",
        type=float,
        metavar="UNITS",
        help="Counted work to spend, a unit being about a second of one core, so that the result "
        "repeats. With no --time there is then no deadline.",
    ),
    option("--seed", default=0, metavar="N", help="Fixes the random choices."),
    device,
)
