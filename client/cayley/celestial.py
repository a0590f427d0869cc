"""Celestial coordinates: the running counts of a word's moves, as a point in space.

They give a picture of a search, not a proven heuristic.
"""

import cmath
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cayley.errors import BadInput

AXES = {"L": 0, "R": 1, "X": 2, "1": 0, "2": 1, "3": 2}
"""TopSpin's moves, in our spelling and in cayleyR's."""


class Point(NamedTuple):
    omega: float
    """The distance from the origin."""
    theta: float
    """The angle from the axis of flips."""
    phi: float
    """The angle from the axis of left shifts, toward that of right shifts."""

    @property
    def z(self) -> complex:
        """The direction, projected stereographically."""
        return cmath.rect(math.tan(self.theta / 2), self.phi)

    @property
    def direction(self) -> tuple[float, float, float]:
        """A unit vector. The origin, where both angles are zero, faces along the flips."""
        sine = math.sin(self.theta)
        return sine * math.cos(self.phi), sine * math.sin(self.phi), math.cos(self.theta)


def from_counts(left: float, right: float, flip: float) -> Point:
    across = math.hypot(left, right)
    return Point(math.hypot(across, flip), math.atan2(across, flip), math.atan2(right, left))


def along(moves: Iterable[str]) -> list[Point]:
    """The point of each state on a TopSpin path, from the origin to the path's end."""
    counts = Counter[int]()
    points = [from_counts(0, 0, 0)]
    for move in moves:
        if move not in AXES:
            raise BadInput(f"celestial coordinates count the moves L, R and X, not {move!r}")
        counts[AXES[move]] += 1
        points.append(from_counts(counts[0], counts[1], counts[2]))
    return points


def angular_distance(a: Point, b: Point) -> float:
    """The angle between two directions, in radians."""
    opposite = [-part for part in b.direction]
    return 2 * math.atan2(math.dist(a.direction, b.direction), math.dist(a.direction, opposite))


def midpoint(a: Point, b: Point) -> Point:
    """Halfway along the great circle, and halfway between the two distances from the origin."""
    between = from_counts(*(p + q for p, q in zip(a.direction, b.direction, strict=True)))
    return between._replace(omega=(a.omega + b.omega) / 2)


def nearest(target: Point, points: Sequence[Point]) -> int:
    """The index of the state whose point lies at the smallest angle from `target`."""
    if not points:
        raise BadInput("there is no point to choose from")
    return min(range(len(points)), key=lambda index: angular_distance(target, points[index]))
