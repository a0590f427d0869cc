"""The arguments that commands share, and how their text is read."""

import math
import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option
from typer.core import TyperCommand, TyperOption

from cayley.errors import BadInput
from cayley.formats.text import read_text

Puzzle = Annotated[
    str,
    Argument(metavar="PUZZLE", help="A name such as topspin_20/4 or cube_3, or a definition file."),
]
State = Annotated[
    str,
    Argument(metavar="STATE", help="Labels parted by spaces, commas or semicolons, or @file."),
]
Goal = Annotated[str | None, Option(metavar="STATE", help="The solved labels, or @file.")]
Wildcards = Annotated[int, Option(metavar="N", help="How many cells may be left wrong.")]
Method = Annotated[str, Option(metavar="NAME", help="One of those that `cayley methods` lists.")]
Time = Annotated[float | None, Option(metavar="SECONDS", help="The whole wall-clock budget.")]
Seed = Annotated[int, Option(metavar="N", help="Fixes the random choices.")]
Device = Annotated[str, Option(metavar="auto|cpu|vulkan", help="Where the work runs.")]
MethodOptions = Annotated[
    list[str] | None,
    Option("--option", "-O", metavar="KEY=VALUE", help="Sets an option of the method."),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object a line.")]
Server = Annotated[
    str | None,
    Option(
        metavar="ADDRESS",
        help="host:port or unix:PATH. By default CAYLEY_SERVER, or else a private daemon.",
    ),
]

UNITS = {"k": 10, "m": 20, "g": 30, "t": 40}


class Command(TyperCommand):
    """Takes a word such as `-f0.r1` for an argument, and not for a cluster of options."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        valued = {
            name
            for option in self.params
            if isinstance(option, TyperOption) and not option.is_flag
            for name in option.opts
        }
        options: list[str] = []
        arguments: list[str] = []
        words = iter(["--help"] if args == ["-h"] else args)
        for word in words:
            if word == "--":
                arguments += words
            elif word in valued:
                if (value := next(words, None)) is None:
                    raise BadInput(f"{word} needs a value")
                options += [word, value]
            elif word.startswith("--") or re.fullmatch(r"-O[\w-]+=.*", word):
                options.append(word)
            else:
                arguments.append(word)
        return super().parse_args(ctx, [*options, "--", *arguments])


def text_of(argument: str) -> str:
    """The argument, or the content of the file that it names after an `@`."""
    return read_text(Path(argument[1:]).expanduser()) if argument.startswith("@") else argument


def goal_of(argument: str | None) -> str | None:
    return None if argument is None else text_of(argument)


def options_of(pairs: list[str] | None) -> dict[str, str]:
    options = {}
    for pair in pairs or ():
        key, equals, value = map(str.strip, pair.partition("="))
        if not (key and equals):
            raise BadInput(f"an option is written KEY=VALUE, not {pair!r}")
        options[key] = value
    return options


def bytes_of(size: str) -> int:
    parts = re.fullmatch(r"([0-9]{1,6}(?:\.[0-9]+)?) *([kmgt])(?:i?b)?", size.strip().lower())
    if not parts or not float(parts[1]):
        raise BadInput(f"a size is written like 512M or 8G, not {size!r}")
    return math.ceil(float(parts[1]) * 2 ** UNITS[parts[2]])
