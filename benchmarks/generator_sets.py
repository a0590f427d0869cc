"""Seeded random generators for groups of many kinds."""

import math
from collections.abc import Callable
from itertools import combinations

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Cells = NDArray[np.int64]


def uniform(cells: int, count: int, random: Generator) -> list[Cells]:
    """Nearly always the symmetric or the alternating group."""
    return [random.permutation(cells) for _ in range(count)]


def _of_cycles(cells: int, lengths: list[int], random: Generator) -> Cells:
    generator = np.arange(cells)
    for cycle in np.split(random.permutation(cells), np.cumsum(lengths))[:-1]:
        generator[cycle] = np.roll(cycle, 1)
    return generator


def sparse(cells: int, count: int, random: Generator) -> list[Cells]:
    """Many generators, each one short cycle."""
    return [
        _of_cycles(cells, [int(random.integers(2, 6))], random) for _ in range(count * cells // 4)
    ]


def involutions(cells: int, count: int, random: Generator) -> list[Cells]:
    return [_of_cycles(cells, [2] * (cells // 2), random) for _ in range(count)]


def huge_order(cells: int, count: int, random: Generator) -> list[Cells]:
    """One generator or more, each with cycles of coprime lengths."""
    lengths = [3, 4, 5, 7, 11, 13, 17, 19, 23, 29]
    lengths = lengths[: np.searchsorted(np.cumsum(lengths), cells, side="right")]
    return [_of_cycles(cells, lengths, random) for _ in range(count - 1)]


def ring(cells: int, count: int, random: Generator) -> list[Cells]:
    """A rotation and a short cycle: these mix slowly."""
    return [np.roll(np.arange(cells), 1), _of_cycles(cells, [count], random)]


def _tower(sizes: list[int], random: Generator) -> Cells:
    if not sizes:
        return np.zeros(1, np.int64)
    blocks = np.stack([_tower(sizes[1:], random) for _ in range(sizes[0])])
    blocks += blocks.shape[1] * random.permutation(sizes[0])[:, None]
    return blocks.ravel()


def wreath(cells: int, count: int, random: Generator) -> list[Cells]:
    """They keep blocks of cells together."""
    sizes = [small := int(random.integers(2, min(8, cells // 2 + 1))), cells // small]
    sizes = sizes[:: random.choice([1, -1])]
    return [_tower(sizes, random) for _ in range(count)]


def tower(cells: int, count: int, random: Generator) -> list[Cells]:
    """Blocks within blocks within blocks."""
    sizes = [2, 2]
    while math.prod(sizes) * 2 <= cells:
        sizes.append(int(random.integers(2, min(4, cells // math.prod(sizes)) + 1)))
    sizes = random.permutation(sizes).tolist()
    return [_tower(sizes, random) for _ in range(count)]


def twisted(cells: int, count: int, random: Generator) -> list[Cells]:
    """Pieces that turn as they move, like a cube's corners."""
    turns = int(random.integers(2, 5))
    pieces = cells // turns
    return [
        (turns * order[:, None] + (np.arange(turns) + twists[:, None]) % turns).ravel()
        for order in uniform(pieces, count, random)
        for twists in [random.integers(turns, size=pieces)]
    ]


def _side_by_side(lefts: list[Cells], rights: list[Cells]) -> list[Cells]:
    return [np.r_[left, len(left) + right] for left, right in zip(lefts, rights, strict=True)]


def product(cells: int, count: int, random: Generator) -> list[Cells]:
    """Several orbits, tied by little more than parity."""
    left = int(random.integers(3, cells - 2))
    rest = product if cells - left >= 8 and random.random() < 0.5 else uniform
    return _side_by_side(uniform(left, count, random), rest(cells - left, count, random))


def diagonal(cells: int, count: int, random: Generator) -> list[Cells]:
    """Two orbits that move as one."""
    generators = uniform(cells // 2, count, random)
    return _side_by_side(generators, generators)


def subdirect(cells: int, count: int, random: Generator) -> list[Cells]:
    """One orbit follows the blocks of the other."""
    width = int(random.integers(2, 4))
    generators = [_tower([cells // (width + 1), width], random) for _ in range(count)]
    return _side_by_side(generators, [generator[::width] // width for generator in generators])


def on_pairs(cells: int, count: int, random: Generator) -> list[Cells]:
    """A symmetric group acting on pairs of points: primitive, but no giant."""
    points = max(5, int((1 + (1 + 8 * cells) ** 0.5) / 2))
    pairs = [frozenset(pair) for pair in combinations(range(points), 2)]
    return [
        np.array([pairs.index(frozenset(order[list(pair)].tolist())) for pair in pairs])
        for order in uniform(points, count, random)
    ]


def linear(cells: int, count: int, random: Generator) -> list[Cells]:
    """Affine maps of a vector space over two elements."""
    bits = cells.bit_length() - 1
    generators = []
    for _ in range(count):
        vectors = np.arange(1 << bits)
        for _ in range(4 * bits):
            source, target = random.permutation(bits)[:2]
            vectors ^= (vectors >> source & 1) << target
        generators.append(vectors ^ random.integers(1 << bits))
    return generators


def commuting(cells: int, count: int, random: Generator) -> list[Cells]:
    """Each turns every one of several wheels by some amount."""
    ends = np.unique(random.integers(2, cells, size=cells // 8))
    wheels = np.split(np.arange(cells), ends)
    return [
        np.concatenate([np.roll(wheel, random.integers(len(wheel))) for wheel in wheels])
        for _ in range(count - 1)
    ]


def striped_ring(cells: int, count: int, random: Generator) -> list[Cells]:
    """A rotation, and a swap of two cells whose distance divides the ring: slow, with blocks."""
    swap = np.arange(cells - cells % count)
    swap[[0, count]] = count, 0
    return [np.roll(np.arange(len(swap)), 1), swap]


def mixture(cells: int, count: int, random: Generator) -> list[Cells]:
    """Two groups of other kinds, side by side."""
    kinds = (uniform, wreath, tower, twisted, subdirect, linear)
    left, right = (kinds[index] for index in random.integers(len(kinds), size=2))
    return _side_by_side(left(cells // 2, count, random), right(cells // 2, count, random))


KINDS: dict[str, Callable[[int, int, Generator], list[Cells]]] = {
    kind.__name__: kind
    for kind in (
        *(uniform, sparse, involutions, huge_order, ring, wreath, tower),
        *(twisted, product, diagonal, subdirect, on_pairs, linear),
        *(commuting, striped_ring, mixture),
    )
}


def draw(kind: str, cells: int, directed: bool, random: Generator) -> dict[str, list[int]]:
    """Named generators on about that many cells, which are numbered at random."""
    generators = KINDS[kind](cells, int(random.integers(2, 5)), random)
    names = random.permutation(len(generators[0]))
    moves = {f"g{index}": names.argsort()[row[names]] for index, row in enumerate(generators)}
    if not directed:
        moves |= {f"-{name}": generator.argsort() for name, generator in moves.items()}
    return {name: generator.tolist() for name, generator in moves.items()}
