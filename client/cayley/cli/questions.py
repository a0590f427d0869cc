"""The commands that ask about a puzzle."""

import math
import sys
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import groupby
from pathlib import Path
from time import monotonic
from typing import Any, TypeVar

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
from cayley.errors import BadInput, Exhausted
from cayley.formats.definitions import resolve
from cayley.formats.text import read_text
from cayley.notation.cube import to_facelets
from cayley.notation.metrics import metric_of
from cayley.notation.names import METRICS
from cayley.notation.reading import layers_of
from cayley.notation.states import read_states, write_state
from cayley.puzzles import Definition

Item = TypeVar("Item")

MOVES_SHOWN = 40


@p.command(
    p.puzzle,
    option(
        "--length", type=int, metavar="N", help="Moves in a walk. By default, uniformly random."
    ),
    option("--count", default=1, metavar="N", help="How many states."),
    option("--seed", type=int, metavar="N", help="By default, a fresh one."),
    option("--facelets", is_flag=True, help="Print a cube as one URFDLB string."),
    p.goal,
    p.time("600"),
    p.server,
)
def scramble(facelets: bool, server: str | None, **request: Any) -> None:
    """Print random states that can be solved, one a line.

    Example: cayley scramble topspin_20/4 --count 5 --seed 1
    """
    request["puzzle"] = resolve(request["puzzle"])
    if facelets and not layers_of(request["puzzle"]):
        raise BadInput("--facelets needs a cube with the moves of cube_n")
    request["time"] = p.deadline(request["time"]).left()
    with p.connect(server) as client:
        for state in _in_time(client.scramble_stream(**request), request["time"]):
            say(to_facelets(state) if facelets else write_state(state))


def _in_time(items: Generator[Item], seconds: float | None) -> Iterator[Item]:
    """The daemon may make them faster than they can be printed.

    The time counts from the first, so that a daemon's start is not charged.
    """
    with closing(items):
        end = None
        for item in items:
            end = end or monotonic() + (seconds or math.inf)
            if monotonic() > end:
                raise Exhausted("the time budget ran out", "REASON_OUT_OF_TIME")
            yield item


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
        say_columns((f"{it.name}_{it.sizes}", it.summary) for it in listed)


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
