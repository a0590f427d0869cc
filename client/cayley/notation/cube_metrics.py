"""Writes a cube's path with the moves of a metric, or with a choice of moves."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import TypeAlias

from cayley.errors import BadInput
from cayley.notation import algorithms, cube
from cayley.notation.metrics import in_metric
from cayley.puzzles import Definition

AxialTurn: TypeAlias = tuple[str, tuple[int, ...]]
"""An axis, and the quarters by which each of its layers turns."""

BELTS = {"r": "FUBD", "d": "FRBL", "f": "URDL"}
"""The faces that take each other's places when all the layers of an axis turn."""
AXIS_OF = {face: axis for axis, faces in cube.AXES.items() for face in faces}


def counted_moves(size: int, metric: str, only: Sequence[str]) -> dict[str, AxialTurn] | None:
    """The moves of a cube in a metric, unless one of those chosen is a sequence.

    Layers on one axis commute, so a dial of four cells stands for each.
    """
    if not all(cube.MOVE.fullmatch(it) or cube.LAYER_POWER.fullmatch(it) for it in only):
        return None
    layers = [(axis, layer) for axis in cube.AXES for layer in range(size)]
    dials = {}
    for place, (axis, layer) in enumerate(layers):
        for sign, step in ("", 1), ("-", 3):
            dials[f"{sign}{axis}{layer}"] = dial = list(range(4 * len(layers)))
            dial[4 * place : 4 * place + 4] = (4 * place + (it + step) % 4 for it in range(4))
    moves = {}
    for name, move in in_metric(Definition(dials), metric, only).generators.items():
        quarters = tuple(cell % 4 for cell in move)[::4]
        turns = [(axis, quarters[at * size :][:size]) for at, axis in enumerate(cube.AXES)]
        moves[name] = max(turns, key=lambda turn: any(turn[1]))
    return moves


def rewritten(path: Sequence[str], size: int, moves: Mapping[str, AxialTurn]) -> list[str]:
    """A path of layer moves, in these moves.

    Where they cannot follow it, the cube is left unrotated, and the later turns are renamed to
    suit: `M U` becomes `R L' B`.
    """
    spellings: dict[AxialTurn, list[str]] = {}
    for times in 3, 2, 1:
        for name, (axis, quarters) in reversed(list(moves.items())):
            spellings[axis, tuple(it * times % 4 for it in quarters)] = [name] * times

    @cache
    def spelled(axis: str, quarters: tuple[int, ...]) -> tuple[list[str], int]:
        """The moves, and the rotation that is left over."""
        for rotation in range(4):
            rest = [(it - rotation) % 4 for it in quarters]
            fitting = (
                [move for part in parts for move in spellings[axis, part]]
                for parts in _splits(rest)
                if all((axis, part) in spellings for part in parts)
            )
            if (shortest := min(fitting, key=len, default=None)) is not None:
                return shortest, rotation
        layers = [it for layer, n in enumerate(quarters) for it in cube.turned(axis, [layer], n)]
        raise BadInput(f"the puzzle's moves cannot make {' '.join(cube.spell(layers, size))[:40]}")

    written: list[str] = []
    real = {face: face for face in cube.FACES}
    for meant, quarters in cube.axial_turns(path, size):
        axis = AXIS_OF[face := real[cube.AXES[meant][0]]]
        if face != cube.AXES[axis][0]:
            quarters = tuple(-it % 4 for it in reversed(quarters))
        turns, rotation = spelled(axis, quarters)
        written += turns
        algorithms.check_length(len(written))
        if rotation:
            back = {it: BELTS[axis][at - rotation] for at, it in enumerate(BELTS[axis])}
            real = {meant: back.get(face, face) for meant, face in real.items()}
    return written


def _splits(quarters: Sequence[int]) -> Iterator[list[tuple[int, ...]]]:
    """The turn as one of single layers, and as ones of blocks that hold a face."""
    size = len(quarters)

    def blocks(amounts: Mapping[range, int]) -> list[tuple[int, ...]]:
        moved = ((block, amount % 4) for block, amount in amounts.items() if amount % 4)
        return [tuple(amount * (it in block) for it in range(size)) for block, amount in moved]

    yield blocks({range(layer, layer + 1): amount for layer, amount in enumerate(quarters)})
    for cut in {0, size // 2, (size + 1) // 2, size}:
        near, far = pairwise([*quarters[:cut], 0]), pairwise([0, *quarters[cut:]])
        yield blocks(
            {range(layer + 1): outer - inner for layer, (outer, inner) in enumerate(near)}
            | {range(layer, size): outer - inner for layer, (inner, outer) in enumerate(far, cut)}
        )
