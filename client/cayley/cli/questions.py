"""The commands that ask about a puzzle."""

import sys
from itertools import groupby
from pathlib import Path
from typing import Any

from click import IntRange, argument, option

from cayley.cli import parsing as p
from cayley.cli.output import (
    STATUSES,
    ExitStatus,
    as_json,
    say,
    say_columns,
    say_json,
    warn,
)
from cayley.deadline import SEARCH_SECONDS
from cayley.errors import BadInput
from cayley.formats.definitions import resolve
from cayley.formats.text import read_text
from cayley.notation.metrics import metric_of
from cayley.notation.names import METRICS
from cayley.notation.states import read_states
from cayley.puzzles import Definition

MOVES_SHOWN = 40


@p.command(
    p.puzzle,
    argument("file_a", type=Path),
    argument("file_b", type=Path),
    option("--metric", required=True, metavar="manhattan|breakpoints|hamming|exact"),
    option("--paired", is_flag=True, help="Only row against row."),
    option(
        "--nearest",
        type=IntRange(1),
        metavar="K",
        help="Each row's K closest, as row,column,distance.",
    ),
    p.device,
    p.time("10 for exact"),
    p.server,
)
def distance(
    file_a: Path, file_b: Path, nearest: int | None, server: str | None, **request: Any
) -> None:
    """Print the distances between two files of states, as CSV.

    Example: cayley distance lrx_8 a.txt b.txt --metric exact --paired
    """
    puzzle = request["puzzle"] = resolve(request["puzzle"])
    a, b = _states_in(file_a, puzzle), _states_in(file_b, puzzle)
    request["time"] = p.deadline(request["time"]).left()
    with p.connect(server) as client:
        sys.stdout.writelines(client.distance_csv(a=a, b=b, nearest=nearest or 0, **request))


def _states_in(path: Path, puzzle: str | Definition) -> list[list[str]]:
    text = read_text(path)
    try:
        return read_states(puzzle, text)
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None


@p.command(
    p.puzzle, argument("permutation", type=p.text), p.time("10"), p.settings, p.json, p.server
)
def factor(json: bool, server: str | None, **request: Any) -> ExitStatus:
    """Write a permutation as a short word in the generators, as GAP does.

    It multiplies from left to right. PERMUTATION is in cycles, or lists images, or is @file.

    Example: cayley factor "a=(1,2,3,4,5); b=(1,2)" "(1,3)(2,5,4)"
    """
    request["puzzle"] = resolve(request["puzzle"])
    request["time"] = p.deadline(request["time"]).for_search(request["work"])
    with p.connect(server) as client:
        result = (word := client.factor(**request)).result
    if json:
        answer = as_json(result) | {"word": None if word.syllables is None else str(word)}
        del answer["moves"]
        say_json(answer | {"syllables": word.syllables, "generators": word.generators})
    elif word.syllables is None:
        warn(str(word))
    else:
        say(str(word))
        named = word.generators.items()
        if others := [f"{name} is {move}" for name, move in named if not name.endswith(move)]:
            warn(", ".join(others[:MOVES_SHOWN]) + ", ..." * (len(others) > MOVES_SHOWN))
        warn(f"{result.outcome}: length {word.length}, in {result.seconds:.2f} s")
    return STATUSES.get(result.outcome, ExitStatus.DONE)


@p.command(p.json, p.server)
def families(json: bool, server: str | None) -> None:
    """List the built-in puzzles, with the sizes that their names take.

    Example: cayley families
    """
    with p.connect(server) as client:
        listed = sorted(client.families())
    if json:
        say_json({"event": "result", "families": [it._asdict() for it in listed]})
    else:
        say_columns((f"{it.name}_{it.sizes}".removesuffix("_"), it.summary) for it in listed)


@p.command(p.puzzle, p.time("10"), p.json, p.server)
def info(puzzle: str, time: float | None, json: bool, server: str | None) -> None:
    """Print a puzzle's family, cells, moves, orbits and group order.

    Example: cayley info cube_3
    """
    with p.connect(server) as client:
        facts = client.info(found := resolve(puzzle), time=p.deadline(time).left(SEARCH_SECONDS))
    metric = metric_of(found)
    sys.set_int_max_str_digits(0)
    if json:
        say_json({"event": "result", **facts._asdict(), "metric": metric})
        return
    moves = " ".join(facts.moves[:MOVES_SHOWN]) + " ..." * (len(facts.moves) > MOVES_SHOWN)
    alike = groupby(sorted(facts.orbits, reverse=True))
    orbits = ", ".join(f"{len(list(run))} of size {cells}" for cells, run in alike)
    say_columns(
        [
            ("puzzle", facts.name),
            ("family", facts.family or "none that is built in"),
            ("cells", str(facts.cells)),
            ("moves", f"{facts.move_count}: {moves}"),
            ("metric", f"{metric}: {METRICS[metric]}"),
            ("orbits", f"{len(facts.orbits)}: {orbits}"),
            ("order", str(facts.order or "could not be established in the time")),
        ]
    )
