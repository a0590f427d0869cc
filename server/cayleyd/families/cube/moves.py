"""The moves of a cube."""

import numpy as np

from cayleyd.families.members import Form, Moves, require


def cube(n: int, width: int, depth: int) -> Moves:
    """f0, r0, d0, ... turn a layer by a quarter, and -f0, ... turn it back."""
    require(1 <= n == width == depth, "cube_n/n/n needs three equal sizes of at least 1")
    moves = Moves(6 * n, 6 * n * n)
    up, front, right, back, left, down = np.arange(6 * n * n).reshape(6, n, n)
    # For each axis: the face beside its first layer, the face beside its last, and the four faces
    # that its stickers pass through in turn, each held so that row i lies in layer i.
    axes = {
        "f": (front, back, [up[::-1], right.T, down[:, ::-1], np.flip(left.T)]),
        "r": (right, left, [front.T[::-1], up.T[::-1], back.T[:, ::-1], down.T[::-1]]),
        "d": (down, up, [front[::-1], right[::-1], back[::-1], left[::-1]]),
    }
    for axis, (near, far, belt) in axes.items():
        for layer in range(n):
            sources = [face[layer] for face in belt]
            targets = sources[1:] + sources[:1]
            for face, beside, turns in (near, 0, -1), (far, n - 1, 1):
                if layer == beside:
                    targets.append(face.ravel())
                    sources.append(np.rot90(face, turns).ravel())
            moves.add_pair(f"{axis}{layer}", np.concatenate(targets), np.concatenate(sources))
    moves.goal = tuple(colour for colour in "ABCDEF" for _ in range(n * n))
    return moves


CUBE = Form(cube, "n/n/n", (3,), lambda n, *_: 6 * n * n)
