"""A state, and a solution from state to state."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from cayley.errors import BadInput
from cayley.formats.definitions import resolve
from cayley.notation import algorithms, names, reading
from cayley.notation.metrics import all_moves
from cayley.notation.permutations import check_size
from cayley.notation.states import read_state
from cayley.plots.canvas import GREY, INK, Picture, literal
from cayley.plots.layouts import MARGIN, Layout, Outline, layout
from cayley.puzzles import Definition, Labels, Moves, Puzzle

CUBE_COLOURS = "#ffffff", "#00a651", "#e53935", "#1e63d6", "#ff8f00", "#ffdd00"
FEW_COLOURS = "#56b4e9", "#e69f00", "#009e73", "#f0e442", "#cc79a7", "#0072b2", "#d55e00", "#999999"
MOST_INCHES, CELL_INCHES, TITLE_INCHES = complex(9, 6.5), 0.5, 0.4
LEAST_POINTS = 4.5
"""Labels that would be smaller are left out."""
LABEL_LETTERS = 8
MOST_FRAMES, STRIP_FRAMES = 100, 12
"""A longer path is shown at even steps. More frames take more time, some 40 ms each."""


class Frame(NamedTuple):
    caption: str
    labels: Sequence[str]


def state(puzzle: Puzzle, labels: Labels) -> Picture:
    """A ring, a stack, a wreath, a twisty puzzle's net, a globe's map, or else a grid."""
    found = resolve(puzzle)
    name = found if isinstance(found, str) else found.name
    cells = _with_undersides(name, read_state(found, labels))
    return Picture(Painter(found, cells).figure([Frame(name, cells)]))


def solution(definition: Definition, start: Labels, moves: Moves) -> Picture:
    """An animation of moves from a state. `Client.definition` gives any puzzle's definition."""
    labels = _with_undersides(definition.name, read_state(definition, start))
    known = all_moves(definition)
    if len(labels) != (cells := len(next(iter(known.values())))):
        raise BadInput(f"the state has {len(labels):,} labels, but the puzzle has {cells:,} cells")
    turns = reading.read_turns(definition, moves)
    frames, done = [Frame(f"0 of {len(turns):,}", labels)], 0
    for step in _evenly(len(turns) + 1, MOST_FRAMES)[1:]:
        played = algorithms.play(turns[done:step], known, frames[-1].labels)
        move = algorithms.with_amount(*turns[step - 1])
        frames.append(Frame(f"{step:,} of {len(turns):,}:  {move}", played))
        done = step
    painter = Painter(definition, labels)

    def figures() -> Iterator[Figure]:
        return (painter.figure([frame]) for frame in frames)

    return Picture(
        painter.figure([frames[it] for it in _evenly(len(frames), STRIP_FRAMES)]), figures
    )


def _with_undersides(name: str, labels: list[str]) -> list[str]:
    """A signed list of burnt pancakes names only their tops."""
    if names.member(name) != ("burnt_pancake", (len(labels),)):
        return labels
    return labels + [it[1:] if it.startswith("-") else f"-{it.lstrip('+')}" for it in labels]


def _evenly(count: int, most: int) -> list[int]:
    """At most that many of 0 to count - 1, with both ends."""
    return (
        list(range(count))
        if count <= most
        else [round(it * (count - 1) / (most - 1)) for it in range(most)]
    )


class Painter:
    """Draws the states of one puzzle that have one set of labels."""

    def __init__(self, puzzle: str | Definition, labels: Sequence[str]) -> None:
        if not labels:
            raise BadInput("the state has no labels")
        check_size(len(labels))
        name = puzzle if isinstance(puzzle, str) else puzzle.name
        size = reading.layers_of(puzzle)
        self._layout = layout(f"cube_{size}" if size else name, len(labels))
        table = _in_order(set(labels), signs_apart=self._layout.family == "burnt")
        ranks = [rank / max(1, len(table) - 1) for rank in range(len(table))]
        self._outlines = dict(zip(table, map(self._layout.outline, ranks), strict=True))
        self._colours = dict(zip(table, _colours(self._layout, len(table)), strict=True))
        self._texts = {label: literal(_short(label), LABEL_LETTERS) for label in table}
        if own := self._layout.colours.keys() >= set(table):
            self._colours = {label: to_rgb(self._layout.colours[label]) for label in table}
        self._plain = own or (self._layout.family == "cube" and len(table) == 6)
        widest = max(
            it.real for it in self._outlines[table[-1]] + self._outlines[table[len(table) // 2 - 1]]
        )
        reach = complex(max(MARGIN, widest + 0.1), MARGIN + 0.1)
        points = [*self._layout.centres, *(it for track in self._layout.tracks for it in track)]
        self._low = complex(min(it.real for it in points), min(it.imag for it in points)) - reach
        self._high = complex(max(it.real for it in points), max(it.imag for it in points)) + reach

    def figure(self, frames: Sequence[Frame]) -> Figure:
        span = self._high - self._low
        columns = min(
            len(frames), max(1, round(math.sqrt(1.6 * len(frames) * span.imag / span.real)))
        )
        rows = math.ceil(len(frames) / columns)
        room = MOST_INCHES * (1 if len(frames) == 1 else 1.4)
        inches = min(
            CELL_INCHES, room.real / columns / span.real / 1.06, room.imag / rows / span.imag
        )
        width, height = max(1.06 * span.real * inches, 2.2), span.imag * inches + TITLE_INCHES
        figure = Figure((columns * width, rows * height))
        for place, frame in enumerate(frames):
            row, column = divmod(place, columns)
            box = (
                column / columns,
                1 - (row + 1) / rows,
                1 / columns,
                (1 - TITLE_INCHES / height) / rows,
            )
            self._draw(figure.add_axes(box), frame, 72 * inches)
        return figure

    def _draw(self, axes: Axes, frame: Frame, points: float) -> None:
        """`points` is the width of a cell, in the unit of fonts and lines."""
        shape = self._layout
        axes.set(xlim=(self._low.real, self._high.real), ylim=(self._low.imag, self._high.imag))
        axes.set_aspect("equal")
        axes.set_axis_off()
        axes.set_title(literal(frame.caption), fontsize=11, color=INK, pad=4)
        axes.plot(
            *_parts(shape.window),
            color="#d9dce1",
            lw=1.25 * points,
            solid_capstyle="round",
            zorder=0,
        )
        for track in shape.tracks:
            axes.plot(*_parts(track), color=GREY, lw=min(1.5, points / 8), zorder=0.5)
        placed = list(zip(shape.centres, frame.labels, strict=True))
        outlines = shape.polygons or [self._outlines[label] for label in frame.labels]
        cells = PolyCollection(
            [
                [((at + it).real, (at + it).imag) for it in outline]
                for at, outline in zip(shape.centres, outlines, strict=True)
            ],
            facecolors=[self._colours[label] for label in frame.labels],
            edgecolors=INK,
            linewidths=min(0.8, points / 30) * (points > 3),
        )
        axes.add_collection(cells, autolim=False)
        letters = max(2, *map(len, self._texts.values()))
        size = points * min(0.4 * shape.height + 0.1 * (shape.height < 1), 1.2 / letters)
        if size >= LEAST_POINTS and not self._plain:
            for at, label in placed:
                red, green, blue = self._colours[label]
                ink = INK if 0.3 * red + 0.59 * green + 0.11 * blue > 0.5 else "white"
                axes.text(
                    at.real,
                    at.imag,
                    self._texts[label],
                    size=size,
                    color=ink,
                    ha="center",
                    va="center_baseline",
                )


def _parts(line: Outline) -> tuple[list[float], list[float]]:
    return [point.real for point in line], [point.imag for point in line]


def _short(label: str) -> str:
    """The cell of a piece, `CORNERS:3:0`, goes by its set's initial."""
    return re.sub(r"^([A-Za-z])\w*:([0-9]+):([0-9]+)$", r"\1\2.\3", label)


def _in_order(labels: set[str], signs_apart: bool) -> list[str]:
    """Numbers go by value or, with `signs_apart`, by size with the negative ones last."""
    table = sorted(labels, key=_natural)
    with suppress(ValueError):
        values = {label: float(label) for label in table}
        if signs_apart:
            return sorted(table, key=lambda it: (it.startswith("-"), abs(values[it])))
        return sorted(table, key=values.__getitem__)
    return table


def _natural(label: str) -> list[tuple[int, str]]:
    """Puts 2 before 10, and N2 before N10."""
    parts = re.split("([0-9]+)", label)
    return [
        (len(it.lstrip("0")), it.lstrip("0")) if i % 2 else (0, it) for i, it in enumerate(parts)
    ] + [(0, label)]


def _colours(shape: Layout, labels: int) -> list[tuple[float, float, float]]:
    """In the labels' order, so that a solved puzzle is a smooth run of colour."""
    if shape.family == "cube" and labels % 6 == 0:
        return [to_rgb(CUBE_COLOURS[6 * rank // labels]) for rank in range(labels)]
    if shape.family == "burnt" and labels == len(shape.centres):
        return [to_rgb("#f2c879" if 2 * rank < labels else "#5b3a1e") for rank in range(labels)]
    if labels <= len(FEW_COLOURS) and labels < len(shape.centres):
        return [to_rgb(colour) for colour in FEW_COLOURS[:labels]]
    scale = colormaps["viridis"]
    return [to_rgb(scale(0.12 + 0.88 * rank / max(1, labels - 1))) for rank in range(labels)]
