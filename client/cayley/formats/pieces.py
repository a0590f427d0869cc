"""Puzzles of pieces with orientations, as twsearch and cubing.js hold them, laid out as cells.

A slot of an orbit with m orientations is m cells in a row. Cell k of a slot whose piece p has
orientation o is labelled `ORBIT:p:t`, where t is o + k, modulo the orientations that p shows.
"""

import graphlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from cayley.errors import BadInput
from cayley.notation import algorithms
from cayley.notation.metrics import Metered
from cayley.notation.permutations import Permutation, check_size, is_permutation, power

ROTATION = re.compile("[xyz][2']?|[A-Z_]+v")
"""The names by which both tools know a turn of the whole puzzle."""


class Orbit(NamedTuple):
    name: str
    pieces: int
    orientations: int


class Slots(NamedTuple):
    """One orbit's part of a pattern or a move, in the order of its slots."""

    pieces: Sequence[int]
    twists: Sequence[int]
    shown: Sequence[int] = ()
    """How many orientations of each piece can be told apart. Zero, or none listed: all."""


Pattern: TypeAlias = Mapping[str, Slots]
"""By orbit. One that is left out is at rest."""


@dataclass(frozen=True, eq=False)
class PiecePuzzle(Metered):
    orbits: Sequence[Orbit] = ()
    solved: Pattern = field(default_factory=dict)

    def labels(self, pattern: Pattern) -> list[str]:
        return _labels(self.orbits, {**self.solved, **pattern})

    def pattern_of(self, move: Sequence[int]) -> Pattern:
        pattern = {}
        for (name, pieces, m), first in _offsets(self.orbits):
            sources = [cell - first for cell in move[first : first + pieces * m : m]]
            pattern[name] = Slots([it // m for it in sources], [it % m for it in sources])
        return pattern


def assemble(
    name: str,
    orbits: Sequence[Orbit],
    solved: Pattern,
    moves: Mapping[str, Pattern],
    sequences: Mapping[str, str],
    aliases: Sequence[str] = (),
) -> PiecePuzzle:
    """Rotations, aliases and sequences that repeat or undo a move become spare moves.

    The metric is htm, but no power is added yet.
    """
    if len({orbit.name for orbit in orbits}) < len(orbits):
        raise BadInput("two sets of pieces have one name")
    if not orbits or min(min(orbit.pieces, orbit.orientations) for orbit in orbits) < 1:
        raise BadInput("a puzzle needs sets of at least one piece, with at least one orientation")
    cells = sum(orbit.pieces * orbit.orientations for orbit in orbits)
    check_size(cells, len(moves) + len(sequences))
    resting = {it.name: Slots(range(it.pieces), [0] * it.pieces) for it in orbits}
    known = {move: _permutation(orbits, move, {**resting, **it}) for move, it in moves.items()}
    _derive(known, sequences, cells)
    turns = [move for move in moves if not ROTATION.fullmatch(move)]
    present = {known[move] for move in turns}
    for move in sequences:
        repeats = not present.isdisjoint([known[move], power(known[move], -1)])
        if not (repeats or move in aliases or ROTATION.fullmatch(move)):
            turns.append(move)
            present.add(known[move])
    if not turns:
        raise BadInput("the puzzle has no moves but rotations")
    solved = {**resting, **solved}
    generators, goal = {move: known[move] for move in turns}, _labels(orbits, solved)
    return PiecePuzzle(
        generators, goal, name, metric="htm", spare=known, orbits=orbits, solved=solved
    )


def _derive(known: dict[str, Permutation], sequences: Mapping[str, str], cells: int) -> None:
    """Adds the moves that are sequences of others, which they may precede."""
    if twice := known.keys() & sequences.keys():
        raise BadInput(f"move {min(twice)!r} is given twice")
    names, turns, work = {*known, *sequences}, {}, 0
    for move, text in sequences.items():
        try:
            turns[move] = algorithms.turns_among(text, names)
        except BadInput as error:
            raise BadInput(f"move {move!r}: {error}") from None
        check_size(cells, work := work + len(turns[move]))
    needs = {move: {turn.move for turn in turns[move]} for move in turns}
    try:
        for move in graphlib.TopologicalSorter(needs).static_order():
            if move in turns:
                known[move] = algorithms.play(turns[move], known, range(cells))
    except graphlib.CycleError as error:
        raise BadInput(f"move {error.args[1][0]!r} is defined by itself") from None


def _offsets(orbits: Sequence[Orbit]) -> Iterator[tuple[Orbit, int]]:
    first = 0
    for orbit in orbits:
        yield orbit, first
        first += orbit.pieces * orbit.orientations


def _check(orbits: Sequence[Orbit], pattern: Pattern) -> None:
    if unknown := pattern.keys() - {orbit.name for orbit in orbits}:
        raise BadInput(f"there is no set of pieces {min(unknown)[:40]!r}")
    for name, pieces, m in orbits:
        slots = pattern[name]
        for row in slots.pieces, slots.twists, slots.shown or slots.pieces:
            if len(row) != pieces:
                raise BadInput(f"{name} has {pieces} pieces, but a row of {len(row)} is given")
        if min(slots.pieces) < 0:
            raise BadInput(f"the pieces of {name} are numbered from 0")
        if not all(0 <= twist < m for twist in slots.twists):
            raise BadInput(f"an orientation of {name} must be from 0 to {m - 1}")
        if any(shown < 0 or m % (shown or m) for shown in slots.shown):
            raise BadInput(f"an orientationMod of {name} must be 0 or divide {m}")


def _permutation(orbits: Sequence[Orbit], move: str, pattern: Pattern) -> Permutation:
    try:
        _check(orbits, pattern)
    except BadInput as error:
        raise BadInput(f"move {move!r}: {error}") from None
    cells: list[int] = []
    for (name, pieces, m), first in _offsets(orbits):
        if not is_permutation(pattern[name].pieces, pieces):
            raise BadInput(f"move {move!r} is no permutation of the pieces of {name}")
        for source, twist in zip(pattern[name].pieces, pattern[name].twists, strict=True):
            cells += (first + source * m + (twist + k) % m for k in range(m))
    return tuple(cells)


def _labels(orbits: Sequence[Orbit], pattern: Pattern) -> list[str]:
    _check(orbits, pattern)
    labels: list[str] = []
    for name, pieces, m in orbits:
        slots = pattern[name]
        for piece, twist, shown in zip(*slots[:2], slots.shown or [0] * pieces, strict=True):
            labels += (f"{name}:{piece}:{(twist + k) % (shown or m)}" for k in range(m))
    return labels
