"""The command that writes a puzzle for another tool."""

from pathlib import Path

from click import Choice, option

from cayley.cli import parsing as p
from cayley.cli.output import warn
from cayley.errors import BadInput
from cayley.formats.definitions import SUFFIXES, resolve
from cayley.formats.text import without_controls
from cayley.formats.writing import replace_file

FORMATS = "json", "gap", "tws", "kpuzzle", "cycles"


@p.command(
    p.puzzle,
    option("--output", "-o", type=Path, metavar="FILE", help="By default, standard output."),
    option(
        "--to",
        type=Choice(FORMATS, case_sensitive=False),
        help="By default, what FILE's name says.",
    ),
    option("--exact", is_flag=True, help="Write nothing if the format cannot express it all."),
    p.server,
)
def convert(
    puzzle: str, output: Path | None, to: str | None, exact: bool, server: str | None
) -> None:
    """Write a puzzle for CayleyPy, GAP, twsearch or cubing.js.

    What the format cannot express is listed on standard error.

    Example: cayley convert cube_2:htm:R,U,F -o pocket.tws
    """
    from cayley.formats import conversion

    to = to or _format_of(output)
    if isinstance(definition := resolve(puzzle), str):
        with p.connect(server) as client:
            definition = client.definition(puzzle)
    converted = conversion.convert(definition, to)
    if exact and converted.losses:
        raise BadInput(f"{to} cannot express this puzzle exactly: {'; '.join(converted.losses)}")
    text = without_controls(converted.text)
    if output:
        replace_file(output, text.encode())
    else:
        print(text, end="")
    for loss in converted.losses:
        warn(f"note: {loss}")


def _format_of(output: Path | None) -> str:
    if output and output.name.lower().endswith(".kpuzzle.json"):
        return "kpuzzle"
    if output and output.suffix.lower() in SUFFIXES:
        return SUFFIXES[output.suffix.lower()]
    raise BadInput(f"name the format with --to, as one of {', '.join(FORMATS)}")
