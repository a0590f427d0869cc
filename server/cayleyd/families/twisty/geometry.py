"""A regular solid whose faces are cut into stickers by planes. Its faces lie 1 from its centre."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Permutation

Points: TypeAlias = NDArray[np.floating[Any]]
"""A point or a direction, or rows of them."""

TOLERANCE = 1e-6


def unit(vector: Sequence[float] | Points) -> Points:
    return np.asarray(np.divide(vector, np.linalg.norm(vector)))


def rotation(axis: Points, turns: float) -> Points:
    """Clockwise as seen from the axis's end, by that part of a whole turn. It acts on rows."""
    angle, across = 2 * np.pi * turns, np.cross(axis, np.eye(3))
    along = np.outer(axis, axis)
    return np.asarray(along + np.cos(angle) * (np.eye(3) - along) - np.sin(angle) * across)


def _clipped(polygon: Points, axis: Points, depth: float) -> Points:
    """Its part on the centre's side of a plane."""
    heights, kept = polygon @ axis - depth, []
    for at, (point, height) in enumerate(zip(polygon, heights, strict=True)):
        before, was = polygon[at - 1], heights[at - 1]
        if was * height < 0 and min(abs(was), abs(height)) > TOLERANCE:
            kept.append(before + (point - before) * was / (was - height))
        if height <= TOLERANCE:
            kept.append(point)
    return np.array(kept).reshape(-1, 3)


class Solid:
    def __init__(
        self, faces: Mapping[str, Points], cuts: Sequence[tuple[Points, float]], up: Points
    ) -> None:
        """Each cut is an axis and a depth along it. `up` is what a picture has at its top."""
        self._faces, self._up = faces, up
        self._polygons = {name: self._face(normal) for name, normal in faces.items()}
        self.stickers = [(name, it) for name in faces for it in self._cut(name, cuts)]
        """Each with its face: face by face, and on a face from its top."""
        self._centres = np.array([polygon.mean(axis=0) for _, polygon in self.stickers])

    def turn(self, axis: Points, turns: float, depth: float = -np.inf) -> Permutation:
        """The move that rotates all that lies beyond that depth."""
        centres, turning = self._centres, self._centres @ axis > depth
        return self._moved(np.where(turning[:, None], centres @ rotation(axis, turns), centres))

    def rotations(self) -> Permutation:
        """Of the whole, from the identity on."""
        normals = list(self._faces.values())
        first, beside = (
            normals[0],
            max(normals[1:], key=lambda it: round(float(it @ normals[0]), 6)),
        )

        def frame(one: Points, other: Points) -> Points:
            return np.stack([one, other, np.cross(one, other)])

        pairs = [(one, other) for one in normals for other in normals]
        images = [
            (first, beside),
            *(it for it in pairs if np.isclose(it[0] @ it[1], first @ beside)),
        ]
        turned = (
            self._centres @ np.linalg.solve(frame(first, beside), frame(*it)) for it in images
        )
        return np.array(list({(row := self._moved(it)).tobytes(): row for it in turned}.values()))

    def net(self, hinges: Mapping[str, str]) -> list[Points]:
        """The stickers in the plane. Each face but one is unfolded from the one that it names."""
        (root,) = self._faces.keys() - hinges.keys()

        def flat(face: str, points: Points) -> Points:
            if face == root:
                return points @ self._plane(self._faces[root]).T
            normal, onto = self._faces[face], self._faces[hinges[face]]
            pivot = (normal + onto) / (1 + normal @ onto)
            folding = rotation(unit(np.cross(onto, normal)), math.acos(normal @ onto) / math.tau)
            return flat(hinges[face], (points - pivot) @ folding + pivot)

        return [flat(face, polygon) for face, polygon in self.stickers]

    def _moved(self, centres: Points) -> Permutation:
        gaps = np.linalg.norm(self._centres[:, None] - centres, axis=2)
        assert gaps.min(axis=1).max() < TOLERANCE, "a turn takes stickers to stickers"
        return np.asarray(gaps.argmin(axis=1), np.uint16)

    def _plane(self, normal: Points) -> Points:
        """The directions right and up, as seen from outside."""
        right = np.cross(self._up, normal)
        right = unit(right) if np.linalg.norm(right) > TOLERANCE else np.array([1.0, 0, 0])
        return np.stack([right, np.cross(normal, right)])

    def _face(self, normal: Points) -> Points:
        polygon: Points = normal + 9 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) @ self._plane(
            normal
        )
        for other in self._faces.values():
            polygon = _clipped(polygon, other, 1)
        return polygon

    def _cut(self, face: str, cuts: Sequence[tuple[Points, float]]) -> list[Points]:
        pieces = [self._polygons[face]]
        for axis, depth in cuts:
            pieces = [it for whole in pieces for it in _halves(whole, axis, depth)]
        plane = self._plane(self._faces[face])[::-1] * [[-1], [1]]
        return sorted(pieces, key=lambda it: (plane @ it.mean(axis=0)).round(6).tolist())


def _halves(polygon: Points, axis: Points, depth: float) -> Iterator[Points]:
    heights = polygon @ axis - depth
    if heights.min() < -TOLERANCE and heights.max() > TOLERANCE:
        yield from (_clipped(polygon, axis, depth), _clipped(polygon, -axis, -depth))
    else:
        yield polygon
