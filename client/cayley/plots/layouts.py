"""Where each family's cells lie on the page. A cell is about 1 wide."""

import cmath
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from cayley.errors import CayleyError
from cayley.notation.families import directory
from cayley.notation.names import is_sizeless, member

Outline: TypeAlias = list[complex]

ROUND = [cmath.rect(0.46, math.tau * step / 24) for step in range(24)]
MARGIN = 0.62


@dataclass(frozen=True)
class Layout:
    centres: Sequence[complex]
    outline: Callable[[float], Outline]
    """Of a cell, about its centre, given its label's place among the labels, from 0 to 1."""
    tracks: Sequence[Outline] = field(default_factory=list)
    """Lines behind the cells: the rings that they travel on."""
    window: Outline = field(default_factory=list)
    """Runs behind the cells that a flip reverses."""
    height: float = 1.0
    """Of a cell, which bounds the size of its text."""
    family: str = ""
    polygons: Sequence[Outline] = field(default_factory=list)
    """Of each cell about its centre, where the cells differ in shape."""
    colours: Mapping[str, str] = field(default_factory=dict)
    """Of the labels that have their own."""


def layout(puzzle: str, cells: int) -> Layout:
    """That of the family which the name claims, if it has this many cells, and else a grid."""
    match member(puzzle):
        case "topspin", (n, k) if k <= n == cells:
            return _ring(n, k)
        case "lrx", (n,) if 2 <= n == cells:
            return _ring(n, 2)
        case "pancake", (n,) if n == cells:
            return _stack(n)
        case "burnt_pancake", (n,) if 2 * n == cells:
            return _burnt_stack(n)
        case "cube", (n, *_) if 6 * n * n == cells:
            return _net(n)
        case "globe", (r, c) if (r + 1) * 2 * c == cells:
            return _globe(r + 1, 2 * c)
        case "wreath", (n, *_) if 2 * n - 2 == cells and n >= 3:
            return _crossing(n, (n + 3) // 4, n, (n + 3) // 4 + 1)
        case "rings", (a, i, b, j) if a + b - 2 == cells and 0 < i < a and 0 < j < b:
            return _crossing(a, i, b, j)
        case "rings", (a, 0, b, 0) if a + b - 1 == cells and min(a, b) >= 2:
            return _touching(a, b)
    return _unfolded(puzzle, cells) or _grid(cells)


def _unfolded(puzzle: str, cells: int) -> Layout | None:
    """The net of a built-in puzzle that has one, which only the daemon knows. It has no size."""
    if not is_sizeless(puzzle):
        return None
    try:
        outline = directory().outline(puzzle)
    except CayleyError:  # a user's own puzzle must be drawn with no daemon too
        return None
    if len(outline.net) != cells:
        return None
    centres = [sum(it) / len(it) for it in outline.net]
    around = [
        [it - centre for it in polygon]
        for polygon, centre in zip(outline.net, centres, strict=True)
    ]
    scale = MARGIN / max(abs(it) for polygon in around for it in polygon)
    polygons = [[0.94 * scale * it for it in polygon] for polygon in around]
    return Layout(
        [scale * it for it in centres], _square, polygons=polygons, colours=outline.colours
    )


def _box(width: float, height: float) -> Outline:
    return [complex(x * width / 2, y * height / 2) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]


def _square(_: float) -> Outline:
    return _box(0.94, 0.94)


def _round(_: float) -> Outline:
    return ROUND


def _radius(cells: float, angle: float = math.tau) -> float:
    """Of an arc that holds this many cells without overlap."""
    return 0.53 / math.sin(min(angle / cells, math.pi) / 2)


def _arc(centre: complex, radius: float, angles: Iterable[float]) -> Outline:
    return [centre + cmath.rect(radius, angle) for angle in angles]


def _spread(first: float, last: float, steps: int) -> list[float]:
    """From `first` up to `last`, which is left out."""
    return [first + (last - first) * step / steps for step in range(steps)]


def _circle(centre: complex, radius: float) -> Outline:
    return _arc(centre, radius, [*_spread(0, math.tau, 120), 0])


def _ring(n: int, k: int) -> Layout:
    """Clockwise, with the window at the top."""
    radius, half = _radius(n), math.pi * (k - 1) / n
    first, last = math.pi / 2 + half, math.pi / 2 - half
    centres = _arc(0, radius, _spread(first, first - math.tau, n))
    return Layout(
        centres, _round, [_circle(0, radius)], _arc(0, radius, [*_spread(first, last, 60), last])
    )


def _pancake(n: int, height: float) -> Callable[[float], Outline]:
    return lambda rank: _box(1.2 + rank * max(3.0, 0.55 * n), height)


def _stack(n: int) -> Layout:
    return Layout([-0.6j * cell for cell in range(n)], _pancake(n, 0.54), height=0.7)


def _burnt_stack(n: int) -> Layout:
    """A pancake's two sides have labels n apart, and so one width."""
    centres = [-1j * (cell + 0.44 * side) for side in (0, 1) for cell in range(n)]
    shape = _pancake(2 * n, 0.44)
    return Layout(
        centres,
        lambda rank: shape(round(rank * (2 * n - 1)) % n / max(1, n - 1)),
        height=0.58,
        family="burnt",
    )


def _net(n: int) -> Layout:
    """Up and down lie above and below the front, and the others round it from left to back."""
    corners = [
        complex(x, -y) * (n + 0.12 + 0.04 * n)
        for x, y in ((1, 0), (1, 1), (2, 1), (3, 1), (0, 1), (1, 2))
    ]
    centres = [
        at + complex(column, -row) for at in corners for row in range(n) for column in range(n)
    ]
    return Layout(centres, _square, family="cube")


def _globe(rows: int, columns: int) -> Layout:
    """Unrolled like a map, with a line for the equator."""
    centres = [complex(column, -row) for row in range(rows) for column in range(columns)]
    equator = -0.5j * (rows - 1)
    return Layout(centres, _square, [[equator - 0.9, equator + columns - 0.1]])


def _grid(cells: int) -> Layout:
    width = cells if cells <= 16 else math.ceil(math.sqrt(2 * cells))
    return Layout([complex(cell % width, -(cell // width)) for cell in range(cells)], _square)


def _crossing(a: int, i: int, b: int, j: int) -> Layout:
    """Cell 0 is the upper crossing and cell i the lower. Between them each ring is in the other."""
    # Half the angle between the crossings, at each centre. The bounds keep the rings apart.
    left, right = (min(max(math.pi * inner / n, 0.8), 1.15) for inner, n in ((i, a), (j, b)))
    needs = (
        math.sin(half) * max(_radius(inner, 2 * half), _radius(n - inner, math.tau - 2 * half))
        for half, inner, n in ((left, i, a), (right, j, b))
    )
    height = 1.12 * max(needs)
    west, west_radius = -height / math.tan(left), height / math.sin(left)
    east, east_radius = height / math.tan(right), height / math.sin(right)
    ring = _spread(left, -left, i) + _spread(-left, left - math.tau, a - i)
    top, bottom = math.pi - right, right - math.pi
    other = _spread(top, bottom, b - j)[1:] + _spread(bottom, top - math.tau, j)[1:]
    centres = _arc(west, west_radius, ring) + _arc(east, east_radius, other)
    return Layout(centres, _round, [_circle(west, west_radius), _circle(east, east_radius)])


def _touching(a: int, b: int) -> Layout:
    """The cell that the rings share has a wider place, so that its neighbours do not overlap."""
    centres, tracks = [0j], []
    for n, side in (a, -1), (b, 1):
        gap = math.tau / (n - 1 + 0.8 * math.sqrt(n))
        radius, start = _radius(1, gap), math.pi * (side > 0)
        margin = (math.tau - gap * (n - 2)) / 2
        centres += _arc(side * radius, radius, (start - margin - gap * it for it in range(n - 1)))
        tracks.append(_circle(side * radius, radius))
    return Layout(centres, _round, tracks)
