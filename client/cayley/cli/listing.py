"""`solve --all`: the paths on standard output, and how the list ended on standard error."""

import sys
from collections.abc import Generator
from contextlib import closing

from cayley.cli.output import ExitStatus, Live, as_json, counted, described, say, say_json, warn
from cayley.cli.posing import Style
from cayley.events import Alternative, Event, Listing, Outcome, Progress, Result


def show_all(events: Generator[Event], json: bool, style: Style, limit: int | None) -> ExitStatus:
    ending = Listing(Result(Outcome.GAVE_UP, None, 0, "", "", 0.0, "interrupted"), 0, False)
    try:
        with closing(events):
            event = _before_paths(events, json)
            while isinstance(event, Alternative):
                _say_path(event, json, style)
                if not ending.count:
                    ending.result.outcome, ending.result.moves = Outcome.OPTIMAL, event.moves
                    ending.result.lower_bound = len(event.moves)
                ending.count += 1
                event = next((it for it in events if isinstance(it, Alternative | Listing)), None)
        ending = event or ending
        status = ExitStatus.DONE if ending.complete or ending.count == limit else ExitStatus.GAVE_UP
    except KeyboardInterrupt:
        status = ExitStatus.INTERRUPTED
    if json:
        say_json(as_json(ending) | style.fields(ending.result.moves))
    else:
        warn(_summary(ending, style))
    return ExitStatus.UNREACHABLE if ending.result.outcome is Outcome.UNREACHABLE else status


def _before_paths(events: Generator[Event], json: bool) -> Alternative | Listing | None:
    """Progress is shown only until the first path, which it would be drawn over."""
    with Live(enabled=not json) as live:
        for event in events:
            if isinstance(event, Alternative | Listing):
                return event
            if json:
                say_json(as_json(event))
            elif isinstance(event, Progress):
                live.show(described(event))
    return None


def _say_path(path: Alternative, json: bool, style: Style) -> None:
    if json:
        say_json(as_json(path) | style.fields(path.moves))
    else:
        say(style.written(path.moves))
        sys.stdout.flush()


def _summary(ending: Listing, style: Style) -> str:
    result = ending.result
    if result.outcome is Outcome.UNREACHABLE:
        return f"{result.outcome}: {result.reason}"
    verdict = "the list is complete" if ending.complete else f"not complete: {result.reason}"
    least = "of" if result.outcome is Outcome.OPTIMAL else "of at least"
    shortest = f"the shortest {least} {counted(result.lower_bound, 'move')}{style.unit}"
    return f"{counted(ending.count, 'path')}, {shortest}; {verdict}"
