"""Speedcubing notation and facelet strings, to and from the layers and cells of `cube_n`."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from cayley.errors import BadInput
from cayley.notation import algorithms
from cayley.notation.algorithms import Turn, split_amount, with_amount

FACES = "UFRBLD"
"""In the order of the cells, where they have the colours A to F."""
COLOURS = "ABCDEF"
FACELET_FACES = "URFDLB"
AXES = {"r": "RL", "d": "DU", "f": "FB"}
"""The face beside an axis's layer 0, with which all its layers turn, and the face opposite."""
SLICES = {"M": "L", "E": "D", "S": "F"}
ROTATIONS = {"x": "R", "y": "U", "z": "F"}
LAYER_MOVE = re.compile("(-?)([frd])([0-9]{1,3})")
BLOCK = (
    r"(?:(?:(?P<outer>[0-9]{1,3})-)?(?P<inner>[0-9]{1,3}))?"
    r"(?P<face>[UFRBLD]w?|[ufrbld])|(?P<other>[MESmesxyz])"
)
MOVE = re.compile(rf"(?:{BLOCK})(?P<amount>[0-9]{{0,9}}'?)")
ORIENTATIONS = [
    f"{up} {front}" for up in ("", "x", "x2", "x'", "z", "z'") for front in ("", "y", "y2", "y'")
]


def layer_moves(text: str, size: int) -> list[str]:
    """The quarter turns of single layers that make up a sequence such as `R U' Fw2 M x`."""
    moves: list[str] = []
    spelled: dict[Turn, list[str]] = {}
    for turn in algorithms.read(text, _turns):
        if turn not in spelled:
            spelled[turn] = _quarter_turns(turn, size)
        moves += spelled[turn]
        if len(moves) > algorithms.MOST_TURNS:
            raise BadInput(f"the path is past the limit of {algorithms.MOST_TURNS:,} moves")
    return moves


def _turns(word: str) -> list[Turn]:
    """Moves may be run together, as in `RUR'U'`."""
    if re.fullmatch("-[frd][0-9]+|[frd][01]", word):
        raise BadInput(f"{word[:40]!r} names a layer, but the other moves are in cube notation")
    moves = [move[0] for move in MOVE.finditer(word)]
    if "".join(moves) != word:
        raise BadInput(f"{word[:40]!r} is no move of a cube, such as R, U', F2, Rw, 3Rw, M or x")
    return list(map(split_amount, moves))


def _quarter_turns(turn: Turn, size: int) -> list[str]:
    face, depths = _block(turn.move, size)
    axis = next(axis for axis, faces in AXES.items() if face in faces)
    near = face == AXES[axis][0]
    quarters = turn.amount * (1 if near else -1) % 4
    signs = ["-"] if quarters == 3 else [""] * quarters
    return [
        f"{sign}{axis}{depth - 1 if near else size - depth}" for depth in depths for sign in signs
    ]


def _block(move: str, size: int) -> tuple[str, range]:
    """The face that a move turns with, and its layers, counted from 1 at that face."""
    parts = MOVE.fullmatch(move)
    assert parts, "the move was cut out by this pattern"
    if (other := parts["other"]) in ROTATIONS:
        return ROTATIONS[other], range(1, size + 1)
    if other:
        if size < 3 or (other.isupper() and size % 2 == 0):
            raise BadInput(f"a cube of size {size} has no middle layer {move}: name one, as in 2R")
        outer = size // 2 + 1 if other.isupper() else 2
        return SLICES[other.upper()], range(outer, size + 2 - outer)
    wide = parts["face"] not in FACES
    inner = int(parts["inner"] or 1 + wide)
    outer = int(parts["outer"] or (1 if wide else inner))
    if not 1 <= outer <= inner <= size:
        raise BadInput(f"a cube of size {size} has no layers {move}")
    return parts["face"][0].upper(), range(outer, inner + 1)


def spell(moves: Iterable[str], size: int) -> list[str]:
    """Writes layer moves in cube notation. Neighbours on one axis merge, as into `Rw2`."""
    words = []
    for axis, run in groupby((_layer_turn(move, size) for move in moves), lambda it: it[0]):
        quarters = Counter[int]()
        for _, layer, amount in run:
            quarters[layer] += amount
        amounts = [quarters[layer] % 4 for layer in range(size)]
        for amount, block in groupby(range(size), amounts.__getitem__):
            if amount:
                words.append(_word(axis, list(block), amount, size))
    return words


def _layer_turn(move: str, size: int) -> tuple[str, int, int]:
    if not (parts := LAYER_MOVE.fullmatch(move)) or int(parts[3]) >= size:
        raise BadInput(f"{move[:40]!r} turns no layer of a cube of size {size}")
    return parts[2], int(parts[3]), -1 if parts[1] else 1


def _word(axis: str, layers: list[int], amount: int, size: int) -> str:
    near, far = AXES[axis][0], AXES[axis][1]
    if len(layers) == size or (size % 2 and layers == [size // 2]):
        names = ROTATIONS if len(layers) == size else SLICES
        name, face = next((name, face) for name, face in names.items() if face in AXES[axis])
    elif layers[0] <= size - 1 - layers[-1]:
        name, face = _block_name(near, layers[0] + 1, layers[-1] + 1), near
    else:
        name, face = _block_name(far, size - layers[-1], size - layers[0]), far
    quarters = amount * (1 if face == near else -1) % 4
    return with_amount(name, -1 if quarters == 3 else quarters)


def _block_name(face: str, outer: int, inner: int) -> str:
    if outer == inner:
        return face if inner == 1 else f"{inner}{face}"
    if outer > 1:
        return f"{outer}-{inner}{face}w"
    return f"{face}w" if inner == 2 else f"{inner}{face}w"


def metric_moves(metric: str, size: int) -> Iterator[str]:
    """The clockwise moves that a metric counts: single layers, or blocks that hold a face."""
    for depth in range(1, max(1, size // 2) + 1):
        for face in FACELET_FACES:
            yield _block_name(face, depth if metric == "stm" else 1, depth)
    if metric == "stm" and size % 2 and size > 1:
        yield from SLICES


def from_facelets(text: str, size: int) -> list[str]:
    """Reads one letter a sticker, in the faces U, R, F, D, L, B, as Kociemba's solver does.

    The letters name faces. On a cube with centres, any six may, and the centres say which.
    """
    letters, area = "".join(text.upper().split()), size * size
    if len(letters) != 6 * area:
        raise BadInput(f"a facelet string has {6 * area:,} letters, not {len(letters):,}")
    names = FACELET_FACES if set(letters) <= set(FACES) else letters[area // 2 :: area]
    if names != FACELET_FACES and (size % 2 == 0 or len(set(names)) < 6):
        raise BadInput("a facelet string needs the letters URFDLB, or six different centres")
    for letter, count in Counter(letters).items():
        if count != area or letter not in names:
            raise BadInput(f"the facelet string has {count} of {letter!r}, where a face has {area}")
    colours = {
        name: COLOURS[FACES.index(it)] for name, it in zip(names, FACELET_FACES, strict=True)
    }
    starts = (FACELET_FACES.index(face) * area for face in FACES)
    return [colours[letter] for start in starts for letter in letters[start : start + area]]


def to_facelets(state: Sequence[str]) -> str:
    if len(state) % 6 or not set(state) <= set(COLOURS):
        raise BadInput("only a cube in the colours A to F has a facelet string")
    area = len(state) // 6
    starts = (FACES.index(face) * area for face in FACELET_FACES)
    return "".join(FACES[COLOURS.index(it)] for at in starts for it in state[at : at + area])
