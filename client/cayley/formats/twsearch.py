"""twsearch's definitions (`.tws`) and scramble files (`.scr`): lines of words, in blocks."""

import re
from collections.abc import Iterator, Mapping, Sequence

from cayley.errors import BadInput
from cayley.formats.pieces import Orbit, Pattern, PiecePuzzle, Slots, assemble
from cayley.notation import algorithms
from cayley.notation.permutations import Permutation, is_permutation
from cayley.puzzles import labels_of

FIRST_PIECE = {
    "solved": 1,
    "startstate": 0,
    "move": 1,
    "movetransformation": 0,
    "scramble": 1,
    "scramblestate": 0,
}
"""ksolve's blocks count pieces from 1, and the ones that twsearch added count from 0."""
UNKNOWN = -1
"""An orientation written `?`, which does not matter."""


class Lines:
    """The words of each line that has any. An error within `with` is given the line's number."""

    def __init__(self, text: str) -> None:
        self._lines = enumerate(text.splitlines(), 1)
        self._number = 0

    def __iter__(self) -> Iterator[list[str]]:
        for number, line in self._lines:
            self._number = number
            if words := line.partition("#")[0].split():
                yield words

    def block(self) -> Iterator[list[str]]:
        for words in self:
            if words[0].lower() == "end" and len(words) == 1:
                return
            yield words
        raise BadInput("the file ends before the block's End")

    def __enter__(self) -> "Lines":
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, BadInput):
            raise BadInput(f"line {self._number}: {error}") from None


def read_definition(text: str, name: str) -> PiecePuzzle:
    orbits: dict[str, Orbit] = {}
    solved: Pattern | None = None
    moves: dict[str, Pattern] = {}
    sequences: dict[str, str] = {}
    aliases: list[str] = []
    with Lines(text) as lines:
        for word, *rest in lines:
            match keyword := word.lower(), rest:
                case "name", _:
                    pass
                case "set", [orbit, pieces, orientations] if orbit not in orbits:
                    orbits[orbit] = Orbit(orbit, _number(pieces), _number(orientations))
                case (("solved" | "startstate"), []) if solved is None:
                    solved = _pattern(lines, orbits, keyword)
                case _, [move, *_] if keyword.startswith("move") and (
                    move in moves or move in sequences
                ):
                    raise BadInput(f"move {move[:40]!r} is given twice")
                case (("move" | "movetransformation"), [move]):
                    moves[move] = _pattern(lines, orbits, keyword)
                case (("movealias" | "movesequence"), [move, _, *_]):
                    sequences[move] = " ".join(rest[1:])
                    aliases += [move] * (keyword == "movealias")
                case "illegal", _:
                    raise BadInput(
                        "Illegal forbids some states, but here every move always applies"
                    )
                case _:
                    raise BadInput(f"cannot read {' '.join([word, *rest])[:40]!r}")
    if solved is None:
        raise BadInput("there is no Solved block")
    return assemble(name, list(orbits.values()), solved, moves, sequences, aliases)


def _number(word: str) -> int:
    if not re.fullmatch("[0-9]{1,9}", word):
        raise BadInput(f"{word[:40]!r} is no whole number")
    return int(word)


def _pattern(lines: Lines, orbits: Mapping[str, Orbit], keyword: str) -> Pattern:
    """Reads a block: each set's name, its pieces, and perhaps their orientations."""
    rows: dict[str, list[list[int]]] = {}
    orbit = None
    for words in lines.block():
        if words[0] in orbits and len(words) == 1:
            if (orbit := orbits[words[0]]).name in rows:
                raise BadInput(f"set {orbit.name} is given twice")
            rows[orbit.name] = []
        elif orbit is None or len(rows[orbit.name]) == 2 or words[0][0].isalpha():
            raise BadInput(f"expected End or the name of a set, not {words[0][:40]!r}")
        elif len(words) != orbit.pieces:
            raise BadInput(f"{orbit.name} has {orbit.pieces} pieces, but the line has {len(words)}")
        else:
            rows[orbit.name].append(_row(words, orbit, keyword, twists=bool(rows[orbit.name])))
    if empty := [name for name in rows if not rows[name]]:
        raise BadInput(f"set {empty[0]} lists no pieces")
    return {name: _slots(keyword, *rows[name]) for name in rows}


def _row(words: list[str], orbit: Orbit, keyword: str, twists: bool) -> list[int]:
    moving = keyword.startswith("move")
    if twists:
        row = [UNKNOWN if word == "?" and not moving else _number(word) for word in words]
        if max(row) >= orbit.orientations:
            raise BadInput(f"{orbit.name} has no orientation {max(row)}")
        return row
    row = [_number(word) - FIRST_PIECE[keyword] for word in words]
    if min(row) < 0 or (moving and not is_permutation(row, orbit.pieces)):
        raise BadInput(
            f"this is no permutation of {orbit.name}, counted from {FIRST_PIECE[keyword]}"
        )
    return row


def _slots(keyword: str, pieces: list[int], twists: list[int] | None = None) -> Slots:
    twists = twists or [0] * len(pieces)
    if keyword == "move":  # ksolve twists a piece by the entry of the slot that it leaves
        twists = [twists[source] for source in pieces]
    return Slots(pieces, [max(0, it) for it in twists], [int(it == UNKNOWN) for it in twists])


def holds_scrambles(text: str) -> bool:
    first = next(iter(Lines(text)), [""])[0].lower()
    return first in ("scramble", "scramblestate", "startstate", "scramblealg")


def read_scrambles(text: str, puzzle: PiecePuzzle) -> list[tuple[str, list[str]]]:
    """Each scramble's name and state."""
    orbits = {orbit.name: orbit for orbit in puzzle.orbits}
    untwisted = {
        name: it._replace(twists=[0] * len(it.pieces)) for name, it in puzzle.solved.items()
    }
    scrambles = []
    with Lines(text) as lines:
        for word, *name in lines:
            match keyword := word.lower():
                case "scramble" | "scramblestate" | "startstate":
                    state = puzzle.labels({**untwisted, **_pattern(lines, orbits, keyword)})
                case "scramblealg":
                    state = _played(" ".join(map(" ".join, lines.block())), puzzle)
                case _:
                    raise BadInput(
                        f"expected Scramble, ScrambleState or ScrambleAlg, not {word[:40]!r}"
                    )
            scrambles.append((" ".join(name), state))
    return scrambles


def _played(text: str, puzzle: PiecePuzzle) -> list[str]:
    turns = algorithms.turns_among(text, puzzle.spare)
    return list(algorithms.play(turns, puzzle.spare, labels_of(puzzle.goal or ())))


def read_state(text: str, puzzle: PiecePuzzle) -> list[str]:
    if len(scrambles := read_scrambles(text, puzzle)) != 1:
        raise BadInput(f"the file has {len(scrambles)} scrambles: solve them with `cayley batch`")
    return scrambles[0][1]


def write_definition(puzzle: PiecePuzzle, moves: Mapping[str, Permutation]) -> str:
    name = re.sub(r"[^\w./-]", "_", puzzle.name, flags=re.ASCII) or "puzzle"
    lines = [f"Name {name}", "", *(f"Set {name} {n} {m}" for name, n, m in puzzle.orbits)]
    lines += ["", "Solved", *_block(puzzle.orbits, puzzle.solved)]
    for name, move in moves.items():
        by_source = {
            orbit: Slots(pieces, [twist for _, twist in sorted(zip(pieces, twists, strict=True))])
            for orbit, (pieces, twists, _) in puzzle.pattern_of(move).items()
        }
        lines += ["", f"Move {name}", *_block(puzzle.orbits, by_source)]
    return "\n".join(lines) + "\n"


def _block(orbits: Sequence[Orbit], pattern: Pattern) -> Iterator[str]:
    for name, count, orientations in orbits:
        pieces, twists, shown = pattern[name]
        yield name
        yield " ".join(str(piece + 1) for piece in pieces)
        if orientations > 1:
            pairs = zip(twists, shown or [0] * count, strict=True)
            yield " ".join("?" if told == 1 else str(twist) for twist, told in pairs)
    yield "End"
