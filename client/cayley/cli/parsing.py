"""The parameters that commands share, and how their text is read."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click
from click import argument, option

from cayley.cli import completion
from cayley.client import Client
from cayley.errors import BadInput
from cayley.formats.text import read_text
from cayley.notation.reading import NOTATIONS

Function = TypeVar("Function", bound=Callable[..., Any])

CREDENTIALS = "cayley.credentials"


class Command(click.Command):
    """Takes a word such as `-f0.r1` for an argument, and not for a cluster of options."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if ctx.resilient_parsing:  # the shell is completing a word
            return super().parse_args(ctx, args)
        valued = {
            name
            for known in self.params
            if isinstance(known, click.Option) and not known.is_flag
            for name in known.opts
        }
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
        return super().parse_args(ctx, [*options, "--", *arguments])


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


def _credential(*names: str, **attributes: Any) -> Callable[[Function], Function]:
    def keep(context: click.Context, parameter: click.Parameter, value: object) -> None:
        if value:
            context.meta.setdefault(CREDENTIALS, {})[parameter.name] = value

    return option(*names, expose_value=False, callback=keep, **attributes)


def _method_options(_: click.Context, __: click.Parameter, pairs: list[str]) -> dict[str, str]:
    options = {}
    for pair in pairs:
        key, equals, value = map(str.strip, pair.partition("="))
        if not (key and equals):
            raise BadInput(f"an option is written KEY=VALUE, not {pair!r}")
        options[key] = value
    return options


def time(default: str) -> Callable[[Function], Function]:
    meaning = f"The whole wall-clock budget. By default {default}."
    return option("--time", type=float, metavar="SECONDS", help=meaning)


puzzle = argument("puzzle", shell_complete=completion.puzzles)
notation = option(
    "--notation",
    type=click.Choice(NOTATIONS, case_sensitive=False),
    help="Of the path. By default cube where the input is in it, and else native.",
)
goal = option("--goal", type=text, metavar="STATE", help="The solved labels, or @file.")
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
    option(
        "--goal",
        "goals",
        type=text,
        multiple=True,
        metavar="STATE",
        help="The solved labels, or @file. Given several times, any will do.",
    ),
    option("--any-orientation", is_flag=True, help="A cube may end up held any way."),
    option("--wildcards", default=0, metavar="N", help="How many cells may be left wrong."),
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
    option("--seed", default=0, metavar="N", help="Fixes the random choices."),
    device,
)
