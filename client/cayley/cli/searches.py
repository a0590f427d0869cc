"""The commands that look for one path."""

import time as clock
from collections.abc import Generator
from contextlib import closing
from typing import Annotated

from typer import Argument

from cayley.cli import parsing as p
from cayley.cli.output import ExitStatus, Live, as_json, counted, described, say, say_json
from cayley.client import Client
from cayley.events import Bound, Event, Outcome, Progress, Result, Round, Solution

STATUSES = {Outcome.GAVE_UP: ExitStatus.GAVE_UP, Outcome.UNREACHABLE: ExitStatus.UNREACHABLE}


def solve(
    puzzle: p.Puzzle,
    state: p.State,
    goal: p.Goal = None,
    wildcards: p.Wildcards = 0,
    method: p.Method = "auto",
    time: p.Time = 10.0,
    seed: p.Seed = 0,
    device: p.Device = "auto",
    option: p.MethodOptions = None,
    json: p.Json = False,
    server: p.Server = None,
) -> ExitStatus:
    """Find a short path from a state to its goal.

    Example: cayley solve topspin_8/4 "3 1 4 0 5 2 7 6"
    """
    with Client(server) as client:
        events = client.solve_stream(
            puzzle,
            p.text_of(state),
            goal=p.goal_of(goal),
            wildcards=wildcards,
            method=method,
            time=time,
            seed=seed,
            device=device,
            options=p.options_of(option),
        )
        return _follow(events, json)


def shorten(
    puzzle: p.Puzzle,
    state: p.State,
    moves: Annotated[str, Argument(metavar="MOVES", help="Names joined by '.', or @file.")],
    goal: p.Goal = None,
    wildcards: p.Wildcards = 0,
    method: p.Method = "auto",
    time: p.Time = 10.0,
    seed: p.Seed = 0,
    device: p.Device = "auto",
    option: p.MethodOptions = None,
    json: p.Json = False,
    server: p.Server = None,
) -> ExitStatus:
    """Shorten a path that solves a state.

    Example: cayley shorten lrx_5 "1 0 2 3 4" L.R.X.X.X
    """
    with Client(server) as client:
        events = client.shorten_stream(
            puzzle,
            p.text_of(state),
            p.text_of(moves),
            goal=p.goal_of(goal),
            wildcards=wildcards,
            method=method,
            time=time,
            seed=seed,
            device=device,
            options=p.options_of(option),
        )
        return _follow(events, json)


def _follow(events: Generator[Event], json: bool) -> ExitStatus:
    """Shows a search to its end. An interrupted one ends with its best so far."""
    began = clock.monotonic()
    result, phase = Result(Outcome.GAVE_UP, None, 0, "", "", 0.0, "interrupted"), ""
    try:
        with closing(events), Live(enabled=not json) as live:
            for event in events:
                match event:
                    case Result():
                        result = event
                        continue
                    case Solution(moves, method):
                        result.outcome, result.moves, result.method = Outcome.SOLVED, moves, method
                    case Bound(length):
                        result.lower_bound = length
                    case Progress() | Round():
                        phase = described(event)
                if json:
                    say_json(as_json(event))
                live.show(_standing(result), phase)
        status = STATUSES.get(result.outcome, ExitStatus.DONE)
    except KeyboardInterrupt:
        result.seconds, status = clock.monotonic() - began, ExitStatus.INTERRUPTED
    if json:
        say_json(as_json(result))
    else:
        _print(result)
    return status


def _standing(result: Result) -> str:
    best = "no path yet" if result.moves is None else counted(len(result.moves), "move")
    return f"{best}, at least {result.lower_bound}" if result.lower_bound > 1 else best


def _print(result: Result) -> None:
    bound = f" (at least {result.lower_bound})" if result.lower_bound > 1 else ""
    if result.outcome is Outcome.UNREACHABLE:
        say(f"{result.outcome}: {result.reason}")
    elif result.moves is None:
        say(f"{result.outcome}: {result.reason}; no path{bound} in {result.seconds:.2f} s")
    else:
        length = counted(len(result.moves), "move") + bound * (result.outcome is Outcome.SOLVED)
        say(".".join(result.moves))
        say(f"{result.outcome}: {length}, by {result.method} in {result.seconds:.2f} s")
