"""The commands that look for paths."""

import time as clock
from collections.abc import Generator
from contextlib import closing
from typing import Any

from click import IntRange, argument, option

from cayley.cli import parsing as p
from cayley.cli.listing import show_all
from cayley.cli.output import (
    STATUSES,
    ExitStatus,
    Live,
    as_json,
    counted,
    described,
    say,
    say_job,
    say_json,
    warn,
)
from cayley.cli.posing import Style, pose
from cayley.errors import BadInput, CayleyError
from cayley.events import Bound, DeviceChange, Event, Outcome, Progress, Result, Round, Solution


@p.command(
    p.problem,
    option("--all", "every", is_flag=True, help="List every shortest path, one a line."),
    option("--slack", type=IntRange(0), metavar="N", help="With --all: also those up to N longer."),
    option("--limit", type=IntRange(1), metavar="N", help="With --all: stop after N paths."),
    p.time("10"),
    p.settings,
    p.notation,
    p.detach,
    p.json,
    p.server,
)
def solve(
    every: bool, notation: str | None, detach: bool, json: bool, server: str | None, **request: Any
) -> ExitStatus:
    """Find a short path from a state to its goal.

    PUZZLE is a name such as topspin_20/4 or cube_3, or a definition file. STATE is labels parted
    by spaces, commas or semicolons, a cube's facelet string, or @file. A move metric may follow
    PUZZLE, as :qtm, :htm, :stm or :given, and then the moves to use, as in cube_2:htm:R,U,F.

    \b
    Example: cayley solve topspin_8/4 "3 1 4 0 5 2 7 6"
             cayley solve cube_3:htm --scramble "R U' F2"
             cayley solve "a=(1,2,3); b=(3,4)" "4 3 2 1"
    """
    slack, limit = request.pop("slack"), request.pop("limit")
    if not every and (slack, limit) != (None, None):
        raise BadInput("--slack and --limit go with --all")
    if every and detach:
        raise BadInput("--all cannot be detached, since its paths are not stored")
    with p.connect(server) as client:
        style = pose(client, request, notation, detach)
        if every:
            paths = client.all_paths_stream(**request, slack=slack or 0, limit=limit)
            return show_all(paths, json, style, limit)
        if detach:
            return say_job(client.solve_detached(**request, note=style.note()), json)
        events = client.solve_stream(**request, note=style.note())
        return follow(events, json, style, p.began())


@p.command(
    p.problem,
    argument("moves", type=p.text, required=False),
    p.time("10"),
    p.settings,
    p.notation,
    p.detach,
    p.json,
    p.server,
)
def shorten(
    notation: str | None, detach: bool, json: bool, server: str | None, **request: Any
) -> ExitStatus:
    """Shorten a path that solves a state.

    MOVES is names joined by '.', another notation that suits the puzzle, or @file.

    Example: cayley shorten lrx_5 "1 0 2 3 4" L.R.X.X.X
    """
    with p.connect(server) as client:
        style = pose(client, request, notation, detach)
        if detach:
            return say_job(client.shorten_detached(**request, note=style.note()), json)
        events = client.shorten_stream(**request, note=style.note())
        return follow(events, json, style, p.began())


def follow(
    events: Generator[Event], json: bool, style: Style, began: float | None = None
) -> ExitStatus:
    """Shows a search to its end. One that is interrupted or fails ends with its best so far.

    Its seconds are counted from when the command `began`, or else are the job's own.
    """
    own, began = began is not None, began or clock.monotonic()
    result, phase = Result(Outcome.GAVE_UP, None, 0, "", "", 0.0, "interrupted"), ""
    try:
        with closing(events), Live(enabled=not json) as live:
            for event in events:
                if own and isinstance(event, Solution | Result):
                    event.seconds = clock.monotonic() - began
                match event:
                    case Result():
                        result = event
                        continue
                    case Solution(moves, method):
                        result.outcome, result.moves, result.method = Outcome.SOLVED, moves, method
                    case Bound(length):
                        result.lower_bound = length
                    case DeviceChange(_, reason):
                        warn(reason)
                    case Progress() | Round():
                        phase = described(event)
                if json:
                    say_json(as_json(event))
                live.show(_standing(result), phase)
        status = STATUSES.get(result.outcome, ExitStatus.DONE)
    except KeyboardInterrupt:
        result.seconds, status = clock.monotonic() - began, ExitStatus.INTERRUPTED
    except CayleyError as error:
        if result.moves is not None:
            result.seconds, result.reason = clock.monotonic() - began, str(error)
            _conclude(result, json, style)
        raise
    _conclude(result, json, style)
    return status


def _conclude(result: Result, json: bool, style: Style) -> None:
    if json:
        say_json(as_json(result) | style.fields(result.moves))
    else:
        _print(result, style)


def _standing(result: Result) -> str:
    best = "no path yet" if result.moves is None else counted(len(result.moves), "move")
    return f"{best}, at least {result.lower_bound}" if result.lower_bound > 1 else best


def _print(result: Result, style: Style) -> None:
    bound = f" (at least {result.lower_bound})" if result.lower_bound > 1 else ""
    if result.outcome is Outcome.UNREACHABLE:
        say(f"{result.outcome}: {result.reason}")
    elif result.moves is None:
        say(f"{result.outcome}: {result.reason}; no path{bound} in {result.seconds:.2f} s")
    else:
        length = counted(len(result.moves), "move") + style.unit
        length += bound * (result.outcome is Outcome.SOLVED)
        say(style.written(result.moves))
        say(f"{result.outcome}: {length}, by {result.method} in {result.seconds:.2f} s")
