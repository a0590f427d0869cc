"""Shell completion. It starts no daemon, so a press of Tab stays quick."""

from collections.abc import Callable
from pathlib import Path

import click
from click.shell_completion import CompletionItem, get_completion_class

from cayley.notation.names import METRICS

Completer = Callable[[click.Context, click.Parameter, str], list[str]]

PUZZLES = (
    "burnt_pancake_10 cube_2 cube_3 cube_4 globe_3/4 lrx_10 pancake_10 reversals_10 "
    "rings_12/3/12/4 topspin_20/4 wreath_12/12"
)
METHODS = (
    "auto beam bfs bidirectional chain commutator constructive hub ici insertion optimal orbits "
    "shorten staged wreath"
)


def among(*words: str) -> Completer:
    return lambda _, __, begun: [word for word in words if word.startswith(begun)]


methods = among(*METHODS.split())


def files(_: click.Context, __: click.Parameter, begun: str) -> list[CompletionItem]:
    return [CompletionItem(begun, type="file")]


def puzzles(_: click.Context, __: click.Parameter, begun: str) -> list[CompletionItem]:
    """A member of each family that fits, or a metric after a colon, or else files."""
    name, colon, _metric = begun.rpartition(":")
    words = [f"{name}:{metric}" for metric in METRICS] if colon else PUZZLES.split()
    if fitting := [word for word in words if word.startswith(begun)]:
        files = [it.name for it in Path().iterdir() if begun and it.name.startswith(begun)]
        return list(map(CompletionItem, fitting + files))
    return [CompletionItem(begun, type="file")]


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that lets a shell complete these commands.

    Example: eval "$(cayley completion bash)"
    """
    script = get_completion_class(shell)
    assert script, "Click knows each of the choices"
    print(script(context.find_root().command, {}, "cayley", "_CAYLEY_COMPLETE").source())
