"""Shell completion. The names of puzzles and methods come from the daemon."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import click
from click.shell_completion import CompletionItem, get_completion_class

from cayley.client import Client
from cayley.errors import CayleyError
from cayley.notation.names import METRICS

Completer = Callable[[click.Context, click.Parameter, str], list[str]]


def among(*words: str) -> Completer:
    return lambda _, __, begun: [word for word in words if word.startswith(begun)]


def _asked(context: click.Context, ask: Callable[[Client], list[str]]) -> list[str]:
    """Nothing, if the daemon cannot be had."""
    with suppress(CayleyError), Client(context.params.get("server")) as client:
        return ask(client)
    return []


def methods(context: click.Context, _: click.Parameter, begun: str) -> list[str]:
    names = _asked(context, lambda client: [it.name for it in client.methods()])
    return sorted(name for name in names if name.startswith(begun))


def files(_: click.Context, __: click.Parameter, begun: str) -> list[CompletionItem]:
    return [CompletionItem(begun, type="file")]


def puzzles(context: click.Context, __: click.Parameter, begun: str) -> list[CompletionItem]:
    """A member of each family that fits, or a metric after a colon, or else files."""
    name, colon, _metric = begun.rpartition(":")
    words = [f"{name}:{metric}" for metric in METRICS]
    if not colon:
        words = _asked(context, lambda client: sorted(it.example for it in client.families()))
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
