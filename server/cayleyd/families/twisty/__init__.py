"""The megaminx, the pyraminx, the skewb and the face-turning octahedron, as the WCA holds them.

x points right, y up and z to the front. They are solved as a user's generators are.
"""

import math
from collections.abc import Mapping
from functools import partial

import numpy as np

from cayley.notation.algorithms import with_amount
from cayleyd.families.members import Form, Moves
from cayleyd.families.twisty.geometry import Points, Solid, rotation, unit
from cayleyd.puzzles.puzzle import Body

UP = np.array([0.0, 1, 0])
WHITE, YELLOW, GREEN, BLUE = "#ffffff", "#ffdd00", "#00a651", "#1e63d6"
RED, ORANGE, PURPLE, GREY = "#e53935", "#ff8f00", "#8e44ad", "#999999"
CREAM, PINK, LIME, SKY = "#fff3b0", "#ff9ecb", "#8fe04a", "#88d4ff"


def _puzzle(
    faces: Mapping[str, tuple[Points, str]],
    layers: Mapping[str, tuple[Points, float]],
    order: int,
    hinges: str,
    wide: Mapping[str, tuple[Points, float, float]] | None = None,
) -> Moves:
    """Each face has its normal and its colour, and each layer its axis and depth.

    `hinges` has `A-B` for each face A that the net hangs on B. A `wide` move is for scrambles, and
    has an axis, a part of a turn, and a depth.
    """
    solid = Solid({name: it[0] for name, it in faces.items()}, list(layers.values()), UP)
    amounts = [*range(1, order // 2 + 1), *range(-((order - 1) // 2), 0)]
    moves = Moves(len(layers) * len(amounts), len(solid.stickers))
    for name, (axis, depth) in layers.items():
        for amount in amounts:
            moves.add(with_amount(name, amount))[:] = solid.turn(axis, amount / order, depth)
    moves.goal = tuple(face for face, _ in solid.stickers)
    moves.body = Body(
        tuple(layers),
        {name: solid.turn(*it) for name, it in (wide or {}).items()},
        solid.rotations(),
        solid.net(dict(it.split("-") for it in hinges.split())),
        {name: colour for name, (_, colour) in faces.items()},
    )
    return moves


def megaminx() -> Moves:
    """U, F, R, BR, BL, L, FR, DR, B, DL, FL and D turn a face. Scrambles take R++ and D++."""
    front = unit([0, 1, 2])
    upper = [front @ rotation(UP, -fifths / 5) for fifths in range(5)]
    lower = [-upper[it % 5] for it in range(3, 8)]
    names = ["U", "F", "R", "BR", "BL", "L", "FR", "DR", "B", "DL", "FL", "D"]
    colours = WHITE, GREEN, RED, BLUE, YELLOW, PURPLE, CREAM, PINK, LIME, ORANGE, SKY, GREY
    normals, depth = dict(zip(names, [UP, *upper, *lower, -UP], strict=True)), 0.75
    faces = dict(zip(names, zip(normals.values(), colours, strict=True), strict=True))
    wide = {
        "R++": (-normals["L"], 2 / 5, -depth),
        "D++": (-UP, 2 / 5, -depth),
        "y": (UP, 1 / 5, -math.inf),
    }
    hinges = "U-F R-F FR-F FL-F L-F DR-R B-DR BR-B BL-B DL-B D-B"
    return _puzzle(faces, {it: (axis, depth) for it, axis in normals.items()}, 5, hinges, wide)


def pyraminx() -> Moves:
    """U, L, R and B turn two layers about a corner, and u, l, r and b its tip."""
    back = np.array([0, -1, -math.sqrt(8)]) / 3
    corners = {"U": UP, "L": back @ rotation(UP, 2 / 3), "R": back @ rotation(UP, 1 / 3), "B": back}
    faces = {
        "F": (-back, GREEN),
        "L": (-corners["R"], RED),
        "R": (-corners["L"], BLUE),
        "D": (-UP, YELLOW),
    }
    layers = {name: (axis, 1 / 3) for name, axis in corners.items()}
    layers |= {name.lower(): (axis, 5 / 3) for name, axis in corners.items()}
    return _puzzle(faces, layers, 3, "L-F R-F D-F", {"y": (UP, 1 / 3, -math.inf)})


def skewb() -> Moves:
    """R, U, L and B turn half of it about the corners DRB, ULB, DLF and DLB."""
    x, y, z = np.eye(3)
    normals, colours = (y, z, x, -z, -x, -y), (WHITE, GREEN, RED, BLUE, ORANGE, YELLOW)
    faces = dict(zip("UFRBLD", zip(normals, colours, strict=True), strict=True))
    corners = {"R": x - y - z, "U": y - x - z, "L": z - x - y, "B": -x - y - z}
    layers = {name: (unit(corner), 0.0) for name, corner in corners.items()}
    whole = {name: (axis, 1 / 4, -math.inf) for name, axis in zip("xyz", (x, y, z), strict=True)}
    return _puzzle(faces, layers, 3, "U-F R-F L-F D-F B-R", whole)


def fto() -> Moves:
    """U, F, R and L turn the faces at the front corner, and D, B, BL and BR those opposite."""
    root = math.sqrt(2)
    near = [unit(it) for it in ([0, root, 1], [0, -root, 1], [root, 0, 1], [-root, 0, 1])]
    names = "U", "F", "R", "L", "D", "B", "BL", "BR"
    normals = dict(zip(names, [*near, *(-it for it in near)], strict=True))
    colours = WHITE, GREEN, RED, PURPLE, YELLOW, BLUE, ORANGE, GREY
    faces = dict(zip(normals, zip(normals.values(), colours, strict=True), strict=True))
    layers = {name: (axis, 1 / 3) for name, axis in normals.items()}
    wide = {f"{name}w": (axis, 1 / 3, -1 / 3) for name, axis in normals.items()}
    return _puzzle(faces, layers, 3, "R-U L-U B-U F-R BR-R D-F BL-L", wide)


_sizeless = partial(Form, sizes="", example=())
FORMS = (
    _sizeless(megaminx, cells=lambda: 132),
    _sizeless(pyraminx, cells=lambda: 36),
    _sizeless(skewb, cells=lambda: 30),
    _sizeless(fto, cells=lambda: 72),
)
