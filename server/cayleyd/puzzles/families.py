"""The built-in puzzles. A family is one function from its sizes to its moves."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from cayleyd import limits
from cayleyd.arrays import Indices, Permutation
from cayleyd.errors import BadInput
from cayleyd.memo import memoised
from cayleyd.memory import allocating
from cayleyd.puzzles.puzzle import Puzzle

NAME = re.compile(r"([a-z][a-z_ -]*?)[_ -]?([0-9]{1,30}(?:[/x_,][0-9]{1,30})*)")


class Moves:
    """A puzzle's generators as they are filled in."""

    def __init__(self, count: int, cells: int) -> None:
        limits.CELLS.check(cells)
        limits.GENERATOR_ENTRIES.check(count * cells)
        self.names: list[str] = []
        with allocating(2 * count * cells):
            self.generators = np.tile(np.arange(cells, dtype=np.uint16), (count, 1))
        self.goal: tuple[str, ...] | None = None

    def add(self, name: str) -> Permutation:
        """The next generator, as yet the identity."""
        self.names.append(name)
        return self.generators[len(self.names) - 1, :]

    def add_pair(self, name: str, targets: Indices, sources: Indices) -> None:
        """A move that fills `targets` from `sources`, and its inverse."""
        self.add(name)[targets] = sources
        self.add(f"-{name}")[sources] = targets

    def add_cycle(self, name: str, cells: Indices) -> None:
        self.add_pair(name, cells, np.roll(cells, -1))


def require(condition: bool, rule: str) -> None:
    if not condition:
        raise BadInput(rule)


def topspin(n: int, k: int) -> Moves:
    require(2 <= k <= n, "topspin_n/k needs 2 <= k <= n")
    moves = Moves(3, n)
    moves.add("L")[:] = np.roll(np.arange(n), -1)
    moves.add("R")[:] = np.roll(np.arange(n), 1)
    moves.add("X")[:k] = np.arange(k)[::-1]
    return moves


def lrx(n: int) -> Moves:
    require(n >= 2, "lrx_n needs n >= 2")
    return topspin(n, 2)


def pancake(n: int) -> Moves:
    require(n >= 2, "pancake_n needs n >= 2")
    moves = Moves(n - 1, n)
    falling = np.arange(n, dtype=np.uint16)[::-1].copy()
    for k in range(2, n + 1):
        moves.add(f"R{k}")[:k] = falling[n - k :]
    return moves


def burnt_pancake(n: int) -> Moves:
    require(n >= 1, "burnt_pancake_n needs n >= 1")
    moves = Moves(n, 2 * n)
    sides = np.arange(2 * n).reshape(2, n)
    for k in range(1, n + 1):
        moves.add(f"R{k}").reshape(2, n)[:, :k] = np.flip(sides[:, :k])
    return moves


def reversals(n: int) -> Moves:
    require(n >= 2, "reversals_n needs n >= 2")
    moves = Moves(n * (n - 1) // 2, n)
    falling = np.arange(n, dtype=np.uint16)[::-1].copy()
    for i in range(n):
        for j in range(i + 1, n):
            moves.add(f"R[{i},{j}]")[i : j + 1] = falling[n - 1 - j : n - i]
    return moves


def cube(n: int, *others: int) -> Moves:
    require(n >= 1 and others == (n, n), "cube_n/n/n needs three equal sizes of at least 1")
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


def rings(a: int, i: int, b: int, j: int) -> Moves:
    once = i == j == 0
    require(
        min(a, b) >= 2 and (once or (0 < i < a and 0 < j < b)),
        "rings_a/i/b/j needs a, b >= 2, and either 0 < i < a and 0 < j < b or i = j = 0",
    )
    cells = a + b - (1 if once else 2)
    moves = Moves(4, cells)
    right = np.r_[0, a:cells]
    moves.add_cycle("l", np.arange(a))
    moves.add_cycle("r", right if once else np.insert(right, b - j, i))
    return moves


def wreath(n: int, other: int) -> Moves:
    require(n >= 3 and other == n, "wreath_n/n needs two equal sizes of at least 3")
    crossing = (n + 3) // 4
    moves = rings(n, crossing, n, crossing + 1)
    colours = ["A"] * n + ["B"] * (n - 2)
    colours[0] = colours[crossing] = "C"
    moves.goal = tuple(colours)
    return moves


def globe(r: int, c: int) -> Moves:
    require(r >= 1 and c >= 1, "globe_r/c needs r, c >= 1")
    rows, width = r + 1, 2 * c
    moves = Moves(2 * (rows + width), rows * width)
    grid = np.arange(rows * width).reshape(rows, width)
    for row in range(rows):
        moves.add_cycle(f"r{row}", grid[row])
    off_equator = grid[2 * np.arange(rows) != r]
    for k in range(width):
        half = off_equator[:, np.arange(k, k + c) % width]
        moves.add_pair(f"f{k}", half, np.flip(half))
    return moves


@dataclass(frozen=True)
class Family:
    build: Callable[..., Moves]
    form: str
    """Names the sizes. Where they are all alike, one is enough."""

    def complete(self, sizes: Sequence[int]) -> tuple[int, ...]:
        letters = self.form.split("/")
        if len(sizes) == len(set(letters)) == 1:
            return tuple(sizes) * len(letters)
        require(len(sizes) == len(letters), f"the form is {self.build.__name__}_{self.form}")
        return tuple(sizes)


FAMILIES = {
    family.build.__name__: family
    for family in (
        Family(topspin, "n/k"),
        Family(lrx, "n"),
        Family(pancake, "n"),
        Family(burnt_pancake, "n"),
        Family(reversals, "n"),
        Family(cube, "n/n/n"),
        Family(wreath, "n/n"),
        Family(rings, "a/i/b/j"),
        Family(globe, "r/c"),
    )
}


def named(name: str) -> Puzzle:
    """The family member with a name such as `topspin_20/4` or `cube_3`, in any letter case."""
    match = NAME.fullmatch(name.strip().lower()) if len(name) < 200 else None
    family = re.sub("[ -]", "_", match[1]) if match else ""
    if not match or family not in FAMILIES:
        forms = ", ".join(f"{known}_{member.form}" for known, member in FAMILIES.items())
        raise BadInput(f"unknown puzzle {name[:80]!r}; the families are {forms}")
    try:
        sizes = FAMILIES[family].complete([int(size) for size in re.findall("[0-9]+", match[2])])
        return _member(family, sizes)
    except BadInput as refusal:
        raise type(refusal)(f"{match[0]}: {refusal}") from None


@memoised
def _member(family: str, sizes: tuple[int, ...]) -> Puzzle:
    moves = FAMILIES[family].build(*sizes)
    moves.generators.flags.writeable = False
    name = f"{family}_{'/'.join(map(str, sizes))}"
    return Puzzle(name, tuple(moves.names), moves.generators, moves.goal, family, sizes)
