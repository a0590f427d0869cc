"""A cycle intersection search on the celestial sphere."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike, NDArray

from cayley.errors import BadInput
from cayley.events import Counts, Event, Intersection, Round
from cayley.plots.canvas import BLUE, GREY, INK, ORANGE, Picture, literal

TO_PAGE = np.array([[-1, 1, 0], [-1, -1, 2]]) / np.sqrt([[2], [6]])
"""Looks at the sphere from the middle of the octant where all counts lie."""


def sphere(events: Iterable[Event], title: str = "") -> Picture:
    """Both sides' bridges, round by round, and where the sides met: from afar, and close up.

    `events` is the stream of a solve by the method `ici` or `hub`.
    """
    kept = [event for event in events if isinstance(event, Round | Intersection)]
    rounds = [event for event in kept if isinstance(event, Round)]
    met = min(
        (it for it in kept if isinstance(it, Intersection)), key=lambda it: it.length, default=None
    )
    if not kept:
        raise BadInput("the search had no round of cycle intersection to draw")
    bridges = [it for it in rounds if not met or it.number < met.round]
    sides = [
        _projected([it.start.counts for it in bridges] + ([met.start_counts] if met else [])),
        _projected([it.goal.counts for it in bridges] + ([met.goal_counts] if met else [])),
    ]
    figure = Figure((9, 5), layout="constrained")
    whole, close = figure.subplots(1, 2)
    for axes in whole, close:
        _draw_globe(axes)
        _draw_sides(axes, sides, bool(met), 1.0 if axes is close else 0.55)
    for corner, name in zip(_projected([(1, 0, 0), (0, 1, 0), (0, 0, 1)]), "LRX", strict=True):
        whole.text(*corner * 1.1, name, ha="center", va="center", size=13, color=INK)
    whole.set(xlim=(-1.02, 1.02), ylim=(-1.02, 1.02))
    whole.set_axis_off()
    points = np.concatenate(sides)
    middle, reach = (
        (points.min(0) + points.max(0)) / 2,
        max(0.02, 0.6 * np.ptp(points, axis=0).max()),
    )
    close.set(
        xlim=middle[0] + [-reach, reach], ylim=middle[1] + [-reach, reach], xticks=[], yticks=[]
    )
    close.spines[:].set_color(GREY)
    whole.indicate_inset((*(middle - reach), 2 * reach, 2 * reach), edgecolor=INK)
    figure.legend(
        *close.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False
    )
    ending = (
        f"met in round {met.round:,}, by {met.length:,} moves"
        if met
        else f"no intersection by round {rounds[-1].number:,}"
    )
    figure.suptitle(": ".join(filter(None, [literal(title), ending])))
    return Picture(figure)


def _projected(counts: ArrayLike | Sequence[Counts]) -> NDArray[np.float64]:
    """The origin faces along the flips, as its celestial coordinates say."""
    points = np.array(counts, float).reshape(-1, 3)
    points[~points.any(axis=1), 2] = 1
    return np.asarray((points / np.linalg.norm(points, axis=1, keepdims=True)) @ TO_PAGE.T)


def _draw_globe(axes: Axes) -> None:
    axes.set_aspect("equal")
    turn, quarter = np.linspace(0, math.tau, 200), np.linspace(0, math.pi / 2, 90)
    axes.fill(np.cos(turn), np.sin(turn), facecolor="#f4f6fa", edgecolor=GREY, zorder=0)
    for step, fixed in enumerate(np.linspace(0, math.pi / 2, 10)):
        level = np.full_like(quarter, fixed)
        for theta, phi, edge in (quarter, level, step in (0, 9)), (level, quarter, step == 9):
            line = np.c_[np.sin(theta) * np.cos(phi), np.sin(theta) * np.sin(phi), np.cos(theta)]
            axes.plot(*_projected(line).T, color=GREY, lw=1.2 if edge else 0.4, zorder=1)


def _draw_sides(axes: Axes, sides: Sequence[NDArray[np.float64]], met: bool, scale: float) -> None:
    for points, colour, name in zip(sides, (BLUE, ORANGE), ("start", "goal"), strict=True):
        axes.plot(
            *points.T,
            "o-",
            color=colour,
            ms=4 * scale,
            lw=scale,
            alpha=0.8,
            label=f"bridges from the {name}",
        )
        if scale == 1 and len(points) > met:
            axes.annotate("1", tuple(points[0]), (5, 5), textcoords="offset points", color=colour)
    if met:
        ends = np.array([points[-1] for points in sides])
        axes.plot(
            *ends.T,
            "*--",
            color=INK,
            mfc="gold",
            ms=16 * scale,
            lw=scale,
            label="the intersection, as each side counts it",
        )
