"""Speedcubing notation and facelet strings, to and from the layers and cells of `cube_n`."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import groupby
from operator import itemgetter
from sys import intern

from cayley.errors import BadInput
from cayley.notation import algorithms
from cayley.notation.algorithms import split_amount, with_amount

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
MOVE = re.compile(
    rf"(?P<block>{BLOCK})(?P<amount>'?[0-9]{{0,9}}'?)(?P<power>\^[+-]?[0-9]{{1,9}}'?)?"
)
LAYER_POWER = re.compile(r"(-?[frd][0-9]{1,3})(\^[+-]?[0-9]{1,9}'?|'?)")
SURE_LAYER = re.compile(r"(?<![0-9])-[frd][0-9]|[frd][01](?![0-9])")
LETTERS = b"UFRBLDufrbldMESmesxyz"
"""Each move has one, in either notation."""


def count_moves(text: str) -> int:
    """Of a plain text, quickly. Powers and blocks of layers only add to them."""
    data = text.encode(errors="replace")
    repeated = 2 * text.count("[") - text.count(":")  # at the least, by commutators and conjugates
    return len(data) - len(data.translate(None, LETTERS)) + repeated


def names_layers(text: str) -> bool:
    """Whether a sequence is in the layers' own names, so that `r2` is no wide half turn."""
    text = algorithms.plain(text)
    if any(letter in text for letter in LETTERS.decode() if letter not in AXES):
        return False
    if SURE_LAYER.search(sample := text[: 1 << 16]):
        return True
    words = sample.split()[: None if sample == text else -1]
    return all(map(LAYER_MOVE.fullmatch, words))


def word_reader(text: str, size: int) -> Callable[[str], list[str]]:
    """Gives the quarter turns of single layers that make up a word of this text."""
    return partial(_layer_power if names_layers(text) else _block_turns, size=size)


def layer_moves(text: str, size: int) -> list[str]:
    """The quarter turns of single layers that make up a sequence such as `R U' Fw2 M x`."""
    return algorithms.evaluate(text, algorithms.Spelling(word_reader(text, size), _opposite))


def _opposite(move: str) -> str:
    return move[1:] if move.startswith("-") else f"-{move}"


def _layer_power(word: str, size: int) -> list[str]:
    parts = LAYER_POWER.fullmatch(word)
    axis, layer, sign = layer_turn(parts[1] if parts else word, size)
    return turned(axis, [layer], sign * split_amount(parts[2] if parts else "").amount)


def _block_turns(word: str, size: int) -> list[str]:
    """Moves may be run together, as in `RUR'U'`."""
    if re.fullmatch("-[frd][0-9]+|[frd][01]", word):
        raise BadInput(f"{word[:40]!r} names a layer, but the other moves are in cube notation")
    moves = list(MOVE.finditer(word))
    if "".join(move[0] for move in moves) != word:
        raise BadInput(f"{word[:40]!r} is no move of a cube, such as R, U', F2, Rw, 3Rw, M or x")
    return [layer for move in moves for layer in _quarter_turns(move, size)]


def _quarter_turns(move: re.Match[str], size: int) -> list[str]:
    face, depths = _block(move["block"], size)
    axis = next(axis for axis, faces in AXES.items() if face in faces)
    amount = int(move["amount"].replace("'", "") or 1) * (-1) ** move["amount"].count("'")
    amount *= split_amount(move["power"] or "").amount
    if face == AXES[axis][0]:
        return turned(axis, [depth - 1 for depth in depths], amount)
    return turned(axis, [size - depth for depth in depths], -amount)


def turned(axis: str, layers: Iterable[int], quarters: int) -> list[str]:
    signs = ["-"] if quarters % 4 == 3 else [""] * (quarters % 4)
    return [intern(f"{sign}{axis}{layer}") for layer in layers for sign in signs]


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

    @cache
    def words(axis: str, amounts: tuple[int, ...]) -> list[str]:
        blocks = groupby(range(size), amounts.__getitem__)
        return [_word(axis, list(block), amount, size) for amount, block in blocks if amount]

    return [word for turn in axial_turns(moves, size) for word in words(*turn)]


def axial_turns(moves: Iterable[str], size: int) -> Iterator[tuple[str, tuple[int, ...]]]:
    """For each run of layer moves on one axis, how many quarters each layer is turned."""
    for axis, run in groupby(map(cache(partial(layer_turn, size=size)), moves), itemgetter(0)):
        quarters = [0] * size
        for _, layer, amount in run:
            quarters[layer] = (quarters[layer] + amount) % 4
        yield axis, tuple(quarters)


def layer_turn(move: str, size: int) -> tuple[str, int, int]:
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

    The letters name faces, or are any six colours. Centres say which face a colour is. A cube
    without them keeps its letters, and the daemon finds their scheme from the corners.
    """
    letters, area = "".join(text.upper().split()), size * size
    if len(letters) != 6 * area:
        raise BadInput(f"a facelet string has {6 * area:,} letters, not {len(letters):,}")
    for letter, count in Counter(letters).items():
        if count != area:
            raise BadInput(f"the facelet string has {count} of {letter!r}, where a face has {area}")
    starts = (FACELET_FACES.index(face) * area for face in FACES)
    cells = [letter for start in starts for letter in letters[start : start + area]]
    if set(letters) == set(FACES):
        names: Sequence[str] = FACES
    elif size % 2 == 0:
        return cells
    elif len(set(names := cells[area // 2 :: area])) < 6:
        raise BadInput("a facelet string needs the letters URFDLB, or six different centres")
    return list(map(dict(zip(names, COLOURS, strict=True)).__getitem__, cells))


def to_facelets(state: Sequence[str]) -> str:
    if len(state) % 6 or not set(state) <= set(COLOURS):
        raise BadInput("only a cube in the colours A to F has a facelet string")
    area = len(state) // 6
    starts = (FACES.index(face) * area for face in FACELET_FACES)
    return "".join(FACES[COLOURS.index(it)] for at in starts for it in state[at : at + area])
