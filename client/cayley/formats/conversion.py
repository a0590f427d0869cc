"""Writes a puzzle for another tool, and says what that tool's format cannot express."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, count

from cayley.errors import BadInput
from cayley.formats import cayleypy, generators, kpuzzle, twsearch
from cayley.formats.pieces import ROTATION, Orbit, PiecePuzzle, Slots
from cayley.formats.statements import WRITABLE_NAME
from cayley.notation.metrics import all_moves
from cayley.notation.permutations import Permutation, apply, order, power
from cayley.notation.permutations import cycles as cycles_of
from cayley.puzzles import Definition, labels_of

TWS_PIECES, TWS_ORIENTATIONS = 254, 127
"""twsearch keeps each in a byte, where 255 stands for `?`."""
DIGIT_LETTERS = str.maketrans("0123456789", "abcdefghij")
RENAMES_SHOWN = 6


@dataclass
class Conversion:
    text: str = ""
    losses: list[str] = field(default_factory=list)
    """What the format cannot express, and what was written in its place."""


def convert(definition: Definition, to: str) -> Conversion:
    """`to` is json, gap, tws, kpuzzle or cycles. Raises `BadInput` if it cannot hold the puzzle."""
    if to not in WRITERS:
        raise BadInput(f"there is no format {to!r}; the formats are {', '.join(WRITERS)}")
    known = all_moves(definition)
    moves = {name: known[name] for name in definition.generators}
    if definition.add_inverses:
        forward = [name for name in moves if name[:1] != "-" and f"-{name}" not in moves]
        moves |= {f"-{name}": power(moves[name], -1) for name in forward}
    goal = None if definition.goal is None else labels_of(definition.goal)
    if goal is not None and len(goal) != (cells := len(next(iter(moves.values())))):
        raise BadInput(f"the goal has {len(goal):,} labels, but the puzzle has {cells:,} cells")
    result = Conversion()
    result.text = WRITERS[to](Source(definition, moves, goal, result.losses.append))
    return result


@dataclass(frozen=True)
class Source:
    definition: Definition
    moves: dict[str, Permutation]
    goal: list[str] | None
    lose: Callable[[str], None]

    @property
    def cells(self) -> int:
        return len(next(iter(self.moves.values())))


def _json(source: Source) -> str:
    _flatten(source)
    goal = None if source.goal is None else _numbered(source, source.goal)
    return json.dumps(cayleypy.as_json(source.definition.name, source.moves, goal)) + "\n"


def _cycles(source: Source) -> str:
    _flatten(source)
    if source.goal not in (None, list(map(str, range(source.cells)))):
        source.lose("cycle notation holds no goal: give it with --goal")
    return generators.write_typed(_renamed(source, source.moves, WRITABLE_NAME))


def _gap(source: Source) -> str:
    _flatten(source)
    moved = max(
        (max(cycle) + 1 for it in source.moves.values() for cycle in cycles_of(it)), default=0
    )
    if not moved:
        raise BadInput("a GAP file cannot hold a puzzle whose moves do nothing")
    if moved < source.cells:
        source.lose(f"no move touches the cells after the first {moved:,}, so they are left out")
    goal = source.goal and source.goal[:moved]
    if goal and goal != [str(it) for it in _by_appearance(goal)]:
        source.lose(
            "ip says only which labels are alike: they become 0, 1, ... as they first occur"
        )
    _need_inverses(source, "CayleyPy")
    bases = _bases(source.moves, lambda move: [power(move, -1)])
    if len(bases) < len(source.moves) and not all(
        it[-1] == "'" for it in source.moves.keys() - bases
    ):
        source.lose("inverses are left out, and CayleyPy adds each under its move's name and a '")
    return generators.write_gap(_renamed(source, bases, r"(?!.*M_)[A-Za-z0-9_]+"), goal)


def _tws(source: Source) -> str:
    puzzle = _as_pieces(source, TWS_PIECES)
    for name, pieces, orientations in puzzle.orbits:
        slots = puzzle.solved[name]
        if max(pieces - 1, *slots.pieces) >= TWS_PIECES or orientations > TWS_ORIENTATIONS:
            raise BadInput(
                f"a tws set holds at most {TWS_PIECES} pieces with {TWS_ORIENTATIONS} "
                f"orientations, and this puzzle mixes {pieces:,} with {orientations}"
            )
        if not set(slots.shown) <= {0, 1, orientations}:
            raise BadInput(f"tws cannot tell only some orientations of {name} apart")
        if not re.fullmatch(r"(?!end$)[a-z_][!$-~]*", name, re.IGNORECASE | re.ASCII):
            raise BadInput(f"{name[:40]!r} cannot name a tws set")
    # A power's name ends in its amount, so a move that has powers cannot end in a digit.
    plain = all(order(move) <= 2 for move in source.moves.values())
    pattern = "[A-Za-z0-9_]+" if plain else "[A-Za-z0-9_]*[A-Za-z_]"
    return twsearch.write_definition(puzzle, _turns(source, puzzle, pattern, "twsearch"))


def _kpuzzle(source: Source) -> str:
    puzzle = _as_pieces(source, source.cells)
    moves = _turns(source, puzzle, "(?:[1-9][0-9]*)?[A-Za-z_]+", "cubing.js")
    return json.dumps(kpuzzle.as_json(puzzle, moves)) + "\n"


WRITERS = {"json": _json, "gap": _gap, "tws": _tws, "kpuzzle": _kpuzzle, "cycles": _cycles}


def _flatten(source: Source) -> None:
    if isinstance(source.definition, PiecePuzzle):
        source.lose("pieces become cells, one for each orientation, and rotations are left out")


def _by_appearance(labels: Iterable[str]) -> list[int]:
    numbers: dict[str, int] = {}
    return [numbers.setdefault(label, len(numbers)) for label in labels]


def _numbered(source: Source, goal: list[str]) -> list[int]:
    if all(re.fullmatch("0|[1-9][0-9]{0,4}", it) and int(it) < len(goal) for it in goal):
        return list(map(int, goal))
    source.lose("labels are numbers here: they become 0, 1, ... as they first occur in the goal")
    return _by_appearance(goal)


def _need_inverses(source: Source, tool: str) -> None:
    present = set(source.moves.values())
    for name, move in source.moves.items():
        if power(move, -1) not in present:
            source.lose(
                f"{name!r} has no inverse, but {tool} adds one; here, add :given to the file's name"
            )
            return


def _bases(
    moves: Mapping[str, Permutation], implied: Callable[[Permutation], Iterable[Permutation]]
) -> dict[str, Permutation]:
    """The moves that no earlier one implies."""
    bases, covered = {}, set[Permutation]()
    for name, move in moves.items():
        if move not in covered:
            bases[name] = move
            covered.update(implied(move))
    return bases


def _turns(source: Source, puzzle: PiecePuzzle, pattern: str, tool: str) -> dict[str, Permutation]:
    """The moves to list for a tool that adds powers, with any rotations."""
    moves = {name: tuple(move) for name, move in puzzle.generators.items()}
    present = set(moves.values())

    def powers(move: Permutation) -> Iterable[Permutation]:
        return (power(move, amount) for amount in range(1, order(move)))

    _need_inverses(source, tool)
    if all(
        it in present
        for move in _bases(moves, lambda it: [power(it, -1)]).values()
        for it in powers(move)
    ):
        bases = _bases(moves, powers)
    else:
        bases = _bases(moves, lambda move: [power(move, -1)])
        source.lose(
            "the file holds no metric, and its tool counts each power of a move as 1: for this "
            "puzzle's lengths give twsearch -q or, here, add :qtm to the file's name"
        )
    rotations = {
        it: move for it, move in puzzle.spare.items() if ROTATION.fullmatch(it) and it not in moves
    }
    return _renamed(source, bases, rf"(?!(?:{ROTATION.pattern})$){pattern}") | rotations


def _renamed(
    source: Source, moves: Mapping[str, Permutation], pattern: str
) -> dict[str, Permutation]:
    fits = re.compile(pattern).fullmatch
    taken, names = {name for name in moves if fits(name)}, {}
    fresh = ("m" + str(number).translate(DIGIT_LETTERS) for number in count())
    for name in moves:
        if not fits(name):
            word = re.sub("[^A-Za-z0-9]+", "_", name)
            options = chain([word, f"{word}_", word.translate(DIGIT_LETTERS)], fresh)
            names[name] = next(it for it in options if fits(it) and it not in taken)
            taken.add(names[name])
    if names:
        shown = [f"{old} as {new}" for old, new in list(names.items())[:RENAMES_SHOWN]]
        more = f" and {len(names) - len(shown):,} more" * (len(names) > len(shown))
        source.lose(f"the format cannot spell some moves, so it has {', '.join(shown)}{more}")
    return {names.get(name, name): move for name, move in moves.items()}


def _as_pieces(source: Source, most: int) -> PiecePuzzle:
    """Each cell is a piece: all in one set, or in a set for each orbit if there are too many."""
    if isinstance(source.definition, PiecePuzzle):
        return replace(source.definition, generators=source.moves)
    labels = range(source.cells) if source.goal is None else _numbered(source, source.goal)
    if source.cells <= most:
        orbit, solved = Orbit("CELLS", source.cells, 1), Slots(labels, [0] * source.cells)
        return PiecePuzzle(
            source.moves, name=source.definition.name, orbits=[orbit], solved={orbit.name: solved}
        )
    source.lose(
        "the cells are parted into a set for each orbit, which changes their order and labels"
    )
    sets = {f"ORBIT{number}": cells for number, cells in enumerate(_orbits(source), 1)}
    cells = list(chain(*sets.values()))
    places = power(cells, -1)
    return PiecePuzzle(
        {name: apply(apply(cells, move), places) for name, move in source.moves.items()},
        name=source.definition.name,
        orbits=[Orbit(name, len(orbit), 1) for name, orbit in sets.items()],
        solved={
            name: Slots(_by_appearance(str(labels[cell]) for cell in orbit), [0] * len(orbit))
            for name, orbit in sets.items()
        },
    )


def _orbits(source: Source) -> Iterable[list[int]]:
    seen: set[int] = set()
    for first in range(source.cells):
        if first not in seen:
            seen.add(first)
            for cell in (orbit := [first]):
                orbit += (reached := {move[cell] for move in source.moves.values()} - seen)
                seen |= reached
            yield sorted(orbit)
