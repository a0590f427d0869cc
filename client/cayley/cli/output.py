"""What commands print: results on standard output, and live progress on standard error."""

import json
import math
import sys
import time
from collections.abc import Callable, Iterable
from datetime import timedelta
from enum import IntEnum
from typing import TYPE_CHECKING, Self

from cayley.celestial import Point
from cayley.events import (
    Alternative,
    Bound,
    DeviceChange,
    Event,
    Growth,
    Intersection,
    Job,
    Listing,
    Outcome,
    Progress,
    Result,
    Round,
    RowResult,
    Side,
    Solution,
)
from cayley.formats.text import plain

if TYPE_CHECKING:
    from rich.status import Status

QUIET_SECONDS = 0.2
"""Quicker commands show no progress, and so need not load what draws it."""
REDRAW_SECONDS = 0.02
LONGEST_FORECAST = 1e13
LOG_SECONDS = 30.0
"""The longest pause between lines of progress, where standard error is no terminal."""


class ExitStatus(IntEnum):
    DONE = 0
    GAVE_UP = 1
    BAD_INPUT = 2
    UNREACHABLE = 3
    SERVER_TROUBLE = 4
    INTERRUPTED = 130


STATUSES = {Outcome.GAVE_UP: ExitStatus.GAVE_UP, Outcome.UNREACHABLE: ExitStatus.UNREACHABLE}


def say(line: str) -> None:
    print(plain(line) + "\n", end="")


def warn(line: str) -> None:
    print(plain(line), file=sys.stderr)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def size(count: int) -> str:
    return f"{count / 2**20:,.1f} MiB"


def say_columns(rows: Iterable[tuple[str, str]], indent: str = "") -> None:
    listed = list(rows)
    width = max((len(name) for name, _ in listed), default=0)
    for name, text in listed:
        say(f"{indent}{name:{width}}  {text}".rstrip())


def say_table(rows: Iterable[Iterable[str]], tell: Callable[[str], None] = say) -> None:
    listed = [list(map(plain, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*listed, strict=True)]
    for row in listed:
        tell("  ".join(map(str.ljust, row, widths)).rstrip())


def say_job(id: str, json: bool) -> ExitStatus:
    """All that a detached command prints."""
    if json:
        say_json(as_json(Job(id)))
    else:
        say(id)
    return ExitStatus.DONE


def say_json(fields: dict[str, object]) -> None:
    """In one write, or Ctrl-C could part a line from its end and join the result to it."""
    print(json.dumps(fields) + "\n", end="", flush=True)


def as_json(event: Event) -> dict[str, object]:
    match event:
        case Job():
            return {"event": "job", "id": event.id}
        case Progress():
            names = "phase done total" + " seconds_left" * bool(event.seconds_left)
            return {"event": "progress", **_fields(event, names)}
        case DeviceChange(device, reason):
            return {**as_json(Progress(reason, 0, 0)), "device": device}
        case Bound(length):
            return {**as_json(Progress("lower bound", length, 0)), "lower_bound": length}
        case Round(number, start, goal):
            return {"event": "round", "number": number, "start": _side(start), "goal": _side(goal)}
        case Intersection():
            start_at = {"counts": event.start_counts, "celestial": _point(event.start_celestial)}
            goal_at = {"counts": event.goal_counts, "celestial": _point(event.goal_celestial)}
            met = _fields(event, "round length")
            return {"event": "intersection", **met, "start": start_at, "goal": goal_at}
        case Solution():
            return {"event": "solution", **_fields(event, "moves length method seconds")}
        case Result():
            names = "outcome moves length lower_bound method device seconds work reason family"
            return {"event": "result", **_fields(event, names)}
        case RowResult(index, result):
            return {**as_json(result), "index": index}
        case Growth():
            return {
                "event": "result",
                **_fields(event, "layers complete reason states diameter mean"),
            }
        case Alternative(moves):
            return {"event": "path", "moves": moves, "length": len(moves)}
        case Listing(result, count, complete):
            return {**as_json(result), "paths": count, "complete": complete}


def _fields(holder: object, names: str) -> dict[str, object]:
    return {name: getattr(holder, name) for name in names.split()}


def _side(side: Side) -> dict[str, object]:
    return {**_fields(side, "states distance counts"), "celestial": _point(side.celestial)}


def _point(point: Point) -> dict[str, object]:
    return {**point._asdict(), "z": [point.z.real, point.z.imag]}


def described(event: Progress | Round) -> str:
    if isinstance(event, Round):
        return f"round {event.number}, {event.start.states + event.goal.states:,} states"
    if event.seconds_left:
        left = timedelta(seconds=math.ceil(min(event.seconds_left, LONGEST_FORECAST)))
        return f"{event.phase}, {event.done / max(1, event.total):.0%}; about {left} to the proof"
    if event.total:
        return f"{event.phase} {event.done:,} of {event.total:,}"
    return f"{event.phase} {event.done:,}" if event.done else event.phase


class Live:
    """One line of progress: redrawn on a terminal, and elsewhere printed now and then."""

    def __init__(self, enabled: bool = True) -> None:
        self._terminal = sys.stderr.isatty()
        self._began = time.monotonic()
        self._due = QUIET_SECONDS if enabled else math.inf
        self._status: Status | None = None

    def is_due(self) -> bool:
        return time.monotonic() - self._began >= self._due

    def show(self, *parts: str) -> None:
        if not self.is_due():
            return
        line, elapsed = plain("; ".join(filter(None, parts))), time.monotonic() - self._began
        if self._terminal:
            self._due = elapsed + REDRAW_SECONDS
            self._draw(line)
        else:
            self._due = elapsed + min(1 + elapsed, LOG_SECONDS)
            warn(f"{elapsed:.0f} s: {line}")

    def _draw(self, line: str) -> None:
        from rich.console import Console
        from rich.text import Text

        if self._status is None:
            self._status = Console(stderr=True).status(Text(line), refresh_per_second=8)
            self._status.start()
        self._status.update(Text(line))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._status:
            self._status.stop()


def show_progress(events: Iterable[Event], json: bool) -> Event | None:
    """Gives the last event."""
    event = None
    with Live(enabled=not json) as live:
        for event in events:
            if json:
                say_json(as_json(event))
            elif isinstance(event, Progress):
                live.show(described(event))
    return event
