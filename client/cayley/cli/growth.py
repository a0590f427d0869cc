"""The command `growth`: the layers of a graph, their states, and a family over its sizes."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import quote

from click import IntRange, option

from cayley.bulk import Edge
from cayley.cli import parsing as p
from cayley.cli.output import (
    ExitStatus,
    Live,
    as_json,
    counted,
    described,
    say,
    say_job,
    say_json,
    show_progress,
    warn,
)
from cayley.client import Client
from cayley.deadline import Deadline
from cayley.errors import BadInput
from cayley.events import Event, Growth, Layer, Progress
from cayley.formats.sizes import family_of
from cayley.notation.states import write_state

MOST_SIZES = 10_000


@p.command(
    p.puzzle,
    p.goals,
    option("--antipodes", is_flag=True, help="Print the farthest states, one a line."),
    option("--layer", type=IntRange(0), metavar="DISTANCE", help="Print the states that far out."),
    option("--edges", is_flag=True, help="Print the graph, for networkx.read_edgelist."),
    option("--sizes", metavar="4-10,12", help="Of a family: print a line for each of these."),
    option(
        "--plot", type=Path, callback=p.picture, metavar="PICTURE", help="Also draw the counts."
    ),
    p.time("3600"),
    p.device,
    p.detach,
    p.json,
    p.server,
)
def growth(
    antipodes: bool,
    layer: int | None,
    edges: bool,
    sizes: str | None,
    plot: Path | None,
    detach: bool,
    json: bool,
    server: str | None,
    **request: Any,
) -> ExitStatus:
    """Count the states at each distance from the goal, or from the nearest of several.

    \b
    Example: cayley growth lrx_6 --goal "0 0 0 1 1 1"
             cayley growth pancake_7 --antipodes
             cayley growth lx --sizes 4-9 --plot lx.png
    """
    lists = {"--antipodes": antipodes, "--layer": layer is not None, "--edges": edges}
    _one_of(lists | {"--sizes": sizes is not None, "--detach": detach})
    _one_of(lists | {"--plot": plot is not None, "--detach": detach})
    with p.connect(server) as client:
        if detach:
            return say_job(client.growth_detached(**request), json)
        deadline = p.deadline(request.pop("time"))
        if sizes is not None:
            return _over_sizes(client, _sizes(sizes), deadline, plot, json, **request)
        if not any(lists.values()):
            with closing(client.growth_stream(**request, time=deadline.left())) as events:
                return follow_growth(events, json, {request["puzzle"]: plot} if plot else {})
        if request.pop("device").lower() not in ("auto", "cpu"):
            raise BadInput("states are listed by the cpu device")
        if edges:
            _say_edges(client.edges_stream(**request, time=deadline.left()), json)
        else:
            wanted = client.layer_stream(**request, distance=layer, time=deadline.left())
            with closing(wanted) as found:
                _say_states(found, json)
    return ExitStatus.DONE


def _one_of(flags: dict[str, bool]) -> None:
    if len(given := [name for name, it in flags.items() if it]) > 1:
        raise BadInput(f"{given[0]} does not go with {given[1]}")


def follow_growth(
    events: Iterable[Event], json: bool, pictures: dict[str, Path] | None = None
) -> ExitStatus:
    """`pictures` are to be drawn of it, by the name that each gives it."""
    last = show_progress(events, json)
    counts = last if isinstance(last, Growth) else Growth([], complete=False, reason="no answer")
    if not json:
        say("distance,states")
        for depth, states in enumerate(counts.layers):
            say(f"{depth},{states}")
        if counts.complete:
            facts = f"diameter {counts.diameter}, {counted(counts.layers[-1], 'antipode')}"
            warn(f"{counted(counts.states, 'state')}, {facts}, mean distance {counts.mean:.4f}")
        else:
            warn(f"gave_up: {counts.reason}, so these are only the first layers")
    for name, path in (pictures or {}).items():
        from cayley import plots

        plots.growth({name: counts}).save(path)
    return ExitStatus.DONE if counts.complete else ExitStatus.GAVE_UP


def _say_states(found: Iterator[Progress | Layer], json: bool) -> None:
    """Progress is shown only until the first state, which it would be drawn over."""
    layer, count = None, 0
    with Live(enabled=not json) as live:
        while isinstance(item := next(found, None), Progress):
            live.show(described(item))
    for part in (it for it in chain([item], found) if isinstance(it, Layer)):
        layer, count = part.distance, count + len(part.states)
        for state in part.states:
            if json:
                say_json({"event": "state", "state": state, "distance": layer})
            else:
                say(write_state(state))
    if json:
        say_json({"event": "result", "states": count, "distance": layer})
    else:
        warn(f"{counted(count, 'state')} at distance {layer}" if count else "no state is that far")


def _say_edges(edges: Iterable[Edge], json: bool) -> None:
    """A node is its labels with commas. networkx parts a line at spaces, and cuts it at `#`."""
    nodes: dict[tuple[str, ...], str] = {}

    def node(state: tuple[str, ...]) -> str:
        return nodes.get(state) or nodes.setdefault(state, ",".join(quote(it, "") for it in state))

    count = 0
    for count, (state, child, data) in enumerate(edges, 1):  # noqa: B007
        if json:
            say_json({"event": "edge", "state": state, "child": child, **data})
        else:
            fields = ascii(data).replace("#", r"\x23").replace("  ", r" \x20")
            sys.stdout.write(f"{node(state)} {node(child)} {fields}\n")
    if json:
        say_json({"event": "result", "edges": count})


def _sizes(text: str) -> list[int]:
    sizes: list[int] = []
    for part in re.sub(r"\s*(-|\.\.)\s*", "-", text).replace(",", " ").split() or [""]:
        ends = re.fullmatch("([0-9]{1,5})(?:-([0-9]{1,5}))?", part)
        if not (span := ends and range(int(ends[1]), int(ends[2] or ends[1]) + 1)):
            raise BadInput(
                f"--sizes are numbers or rising ranges, as in 4-10,12, not {part[:40]!r}"
            )
        if len(sizes) + len(span) > MOST_SIZES:
            raise BadInput(f"--sizes is past the limit of {MOST_SIZES:,} sizes")
        sizes += span
    return list(dict.fromkeys(sizes))


def _over_sizes(
    client: Client,
    sizes: list[int],
    deadline: Deadline,
    plot: Path | None,
    json: bool,
    *,
    puzzle: str,
    goals: tuple[str, ...],
    device: str,
) -> ExitStatus:
    """It stops at the first size that meets a limit."""
    if goals:
        raise BadInput("--goal does not go with --sizes, since a goal has one size")
    if (family := family_of(puzzle)) is None:
        raise BadInput(f"--sizes needs a family, such as lx or topspin_n/4, not {puzzle[:80]!r}")
    found: dict[int, Growth] = {}
    status = ExitStatus.DONE
    try:
        for size in sizes:
            with closing(
                client.growth_stream(family.member(size), device=device, time=deadline.left())
            ) as events:
                counts = show_progress(events, json=False)
            if not isinstance(counts, Growth) or not counts.complete:
                warn(f"gave_up: {getattr(counts, 'reason', 'no answer')} at size {size}")
                status = ExitStatus.GAVE_UP
                break
            _say_size(size, counts, json, heading=not found)
            found[size] = counts
    except KeyboardInterrupt:
        status = ExitStatus.INTERRUPTED
    diameters = [it.diameter for it in found.values()]
    if json:
        say_json({"event": "result", "sizes": list(found), "diameters": diameters})
    elif found:
        warn(f"diameters: {', '.join(map(str, diameters))}")
    if plot and found:
        from cayley import plots

        plots.family(puzzle, found).save(plot)
    return status


def _say_size(size: int, counts: Growth, json: bool, heading: bool) -> None:
    if json:
        say_json(as_json(counts) | {"event": "size", "size": size})
        return
    if heading:
        say("size,states,diameter,antipodes,mean_distance")
    say(f"{size},{counts.states},{counts.diameter},{counts.layers[-1]},{counts.mean:.6f}")
    sys.stdout.flush()
