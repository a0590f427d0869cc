"""Charts of a search's progress, of growth, and of a submission against a reference."""

import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from matplotlib.ticker import MaxNLocator, ScalarFormatter

from cayley.errors import BadInput
from cayley.events import Bound, Event, Growth, Result, Solution
from cayley.plots.canvas import BLUE, GREY, INK, ORANGE, Picture, chart, literal

WIDE = 30
"""Values that span more than this factor get a logarithmic axis."""
MOST_TYPES = 60


def progress(events: Iterable[Event], title: str = "") -> Picture:
    """The best length and the lower bound against time.

    `events` is the live stream of a solve: a bound is timed as it arrives.
    """
    paths: list[tuple[float, int]] = []
    bounds: list[tuple[float, int]] = []
    began, result = None, None
    for event in events:
        began = began or time.monotonic()
        match event:
            case Solution():
                paths.append((event.seconds, event.length))
            case Bound(length):
                bounds.append((time.monotonic() - began, length))
            case Result():
                result = event
    if result is None:
        raise BadInput("the events end in no result")
    if not paths and result.length is not None:
        paths.append((0.0, result.length))
    figure, axes = chart(": ".join(filter(None, [title[:40], result.outcome])), "seconds", "moves")
    for steps, colour, name in (paths, BLUE, "best path"), (bounds, ORANGE, "lower bound"):
        if steps:
            seconds, lengths = zip(*steps, (result.seconds, steps[-1][1]), strict=True)
            clipped = [min(it, result.seconds) for it in seconds]
            axes.step(
                clipped,
                lengths,
                "o-",
                where="post",
                color=colour,
                ms=3.5,
                label=f"{name}: {lengths[-1]:,}",
            )
    if paths and paths[0][1] > WIDE / 3 * max(1, paths[-1][1]):
        axes.set_yscale("symlog", linthresh=1)
        axes.yaxis.set_major_formatter(ScalarFormatter())
    else:
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set_xlim(left=0)
    axes.set_ylim(bottom=0)
    if paths or bounds:
        axes.legend(frameon=False)
    return Picture(figure)


def growth(curves: Mapping[str, Growth]) -> Picture:
    """The states at each distance, for each of some puzzles by name."""
    figure, axes = chart("Growth", "distance from the goal", "states")
    names = []
    for name, curve in curves.items():
        axes.semilogy([float(it) for it in curve.layers], "o-" if curve.complete else "o--", ms=3.5)
        extent = f"{sum(curve.layers):,} states, depth {len(curve.layers) - 1}"
        names.append(f" {literal(name, 40)}: {extent if curve.complete else 'first layers only'}")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(axes.get_lines(), names, frameon=False, loc="outside lower center")
    return Picture(figure)


def family(name: str, curves: Mapping[int, Growth]) -> Picture:
    """The diameter and the mean distance against the size. Each growth must be complete."""
    if not curves or not all(it.complete for it in curves.values()):
        raise BadInput("a family's picture needs the complete growth of some sizes")
    figure, axes = chart(name[:40], "size", "moves")
    sizes = sorted(curves)
    for key, colour, label in ("diameter", BLUE, "diameter"), ("mean", ORANGE, "mean distance"):
        values = [getattr(curves[size], key) for size in sizes]
        axes.plot(sizes, values, "o-", color=colour, ms=3.5, label=label)
    for axis in axes.xaxis, axes.yaxis:
        axis.set_major_locator(MaxNLocator(integer=True))
    axes.set_ylim(bottom=0)
    axes.legend(frameon=False)
    return Picture(figure)


def submission(
    types: Mapping[str, str],
    lengths: Mapping[str, int],
    reference: Mapping[str, int],
    names: Sequence[str] = ("submission", "reference"),
) -> Picture:
    """Total lengths by puzzle type, over the ids that both have. Each mapping is by id."""
    ours, theirs, rows = Counter[str](), Counter[str](), Counter[str]()
    for id, kind in types.items():
        if id in lengths and id in reference:
            ours[kind] += lengths[id]
            theirs[kind] += reference[id]
            rows[kind] += 1
    if not rows:
        raise BadInput("no row is solved by both the submission and the reference")
    kinds = [kind for kind in rows if kind in dict(theirs.most_common(MOST_TYPES))]
    title = f"{ours.total():,} moves against {theirs.total():,}"
    title += f", on {rows.total():,} of {len(types):,} rows"
    shown = (
        "" if len(kinds) == len(rows) else f", in the {len(kinds)} largest of {len(rows):,} types"
    )
    figure, axes = chart(title, f"moves in all{shown}", "", height=1.6 + 0.3 * len(kinds))
    for totals, offset, colour in (ours, -0.2, BLUE), (theirs, 0.2, GREY):
        axes.barh(
            [it + offset for it in range(len(kinds))],
            [totals[it] for it in kinds],
            0.4,
            color=colour,
        )
    for place, kind in enumerate(kinds):
        change = f"{ours[kind] / theirs[kind] - 1:+.1%}" if theirs[kind] else f"{ours[kind]:+,}"
        axes.annotate(
            "equal" if ours[kind] == theirs[kind] else change,
            (max(ours[kind], theirs[kind]), place),
            (4, 0),
            textcoords="offset points",
            va="center",
            size=8,
            color=ORANGE if ours[kind] > theirs[kind] else INK,
        )
    axes.set_yticks(
        range(len(kinds)), [f"{literal(it, 30)} ({rows[it]:,})" for it in kinds], size=9
    )
    axes.set_ylim(len(kinds) - 0.4, -0.6)
    axes.grid(False, axis="y")
    if max(theirs.values()) > WIDE * max(1, min(theirs[kind] for kind in kinds)):
        axes.set_xscale("log")
    axes.margins(x=0.12)
    figure.legend(
        [axes.patches[0], axes.patches[-1]],
        [f" {literal(it, 30)}" for it in names],
        loc="outside lower center",
        ncols=2,
        frameon=False,
    )
    return Picture(figure)
