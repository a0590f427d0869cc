"""The definitions and scramble files of twsearch and ksolve+: lines of words, in blocks."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

from cayley.errors import BadInput
from cayley.formats.ignoring import UNKNOWN, Marks, ignore
from cayley.formats.pieces import Orbit, Pattern, PiecePuzzle, Slots, assemble
from cayley.notation import algorithms
from cayley.notation.metrics import in_metric
from cayley.notation.permutations import Permutation, check_size, is_permutation
from cayley.puzzles import Row

FIRST_PIECE = {
    "solved": 1,
    "startstate": 0,
    "move": 1,
    "movetransformation": 0,
    "scramble": 1,
    "scramblestate": 0,
    "ignore": 0,
}
"""ksolve's blocks count pieces from 1, and the ones that twsearch added count from 0."""
SCRAMBLES = {"scramble", "scramblestate", "startstate", "scramblealg", "randomscramble"}
SETTINGS = {"slack", "maxdepth", "qtm", "htm", "movelimits"}
"""The other commands of a scramble file, which ksolve+ has."""


@dataclass(frozen=True, eq=False)
class IgnoringPuzzle(PiecePuzzle):
    """One whose file has an Ignore block. `solved` has those pieces alike, and `full` does not."""

    full: Pattern = field(default_factory=dict)
    ignored: Mapping[str, Marks] = field(default_factory=dict)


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
    ignored: dict[str, Marks] = {}
    forbidden: list[list[str]] = []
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
                case "ignore", [] if not ignored:
                    ignored = _ignored(_block_of(lines, orbits, keyword))
                case (("parallelmoves" | "multiplicators"), []):
                    list(lines.block())  # ksolve+ works these out for itself too
                case (("forbiddenpairs" | "forbiddengroups"), []):
                    forbidden += lines.block()
                case (("illegal" | "block"), _):
                    raise BadInput(
                        f"{word} forbids some states or moves, but here every move always applies"
                    )
                case _:
                    raise BadInput(f"cannot read {' '.join([word, *rest])[:40]!r}")
    if solved is None:
        raise BadInput("there is no Solved block")
    puzzle = assemble(name, list(orbits.values()), solved, moves, sequences, aliases)
    _check_forbidden(forbidden, puzzle)
    if not ignored:
        return puzzle
    _, goal = _ignoring(puzzle.solved, puzzle.solved, ignored)
    fields = vars(replace(puzzle, solved=goal, goal=puzzle.labels(goal)))
    return IgnoringPuzzle(**fields, full=puzzle.solved, ignored=ignored)


def _check_forbidden(groups: list[list[str]], puzzle: PiecePuzzle) -> None:
    """Files forbid one order of moves that commute, to search faster. That changes no length."""
    cells = range(sum(orbit.pieces * orbit.orientations for orbit in puzzle.orbits))
    check_size(len(cells), sum(len(group) ** 2 for group in groups))
    for group in groups:
        for pair in combinations(group, 2):
            turns = [algorithms.turn_of(word, puzzle.spare) for word in pair]
            if len({algorithms.play(it, puzzle.spare, cells) for it in (turns, turns[::-1])}) > 1:
                raise BadInput(
                    f"{pair[1]!r} may not follow {pair[0]!r}, but here every move always applies"
                )


def _number(word: str) -> int:
    if not re.fullmatch("[0-9]{1,9}", word):
        raise BadInput(f"{word[:40]!r} is no whole number")
    return int(word)


def _block_of(
    lines: Lines, orbits: Mapping[str, Orbit], keyword: str
) -> dict[str, tuple[Slots, Marks]]:
    """Reads a block: each set's name, its pieces, and perhaps their orientations."""
    rows: dict[str, list[list[int]]] = {}
    marks: dict[str, list[set[int]]] = {}
    orbit = None
    for words in lines.block():
        if words[0] in orbits and len(words) == 1:
            if (orbit := orbits[words[0]]).name in rows:
                raise BadInput(f"set {orbit.name} is given twice")
            rows[orbit.name], marks[orbit.name] = [], []
        elif orbit is None or len(rows[orbit.name]) == 2 or words[0][0].isalpha():
            raise BadInput(f"expected End or the name of a set, not {words[0][:40]!r}")
        elif len(words) != orbit.pieces:
            raise BadInput(f"{orbit.name} has {orbit.pieces} pieces, but the line has {len(words)}")
        else:
            rows[orbit.name].append(_row(words, orbit, keyword, twists=bool(rows[orbit.name])))
            marks[orbit.name].append({slot for slot, word in enumerate(words) if word[0] == "?"})
    if empty := [name for name in rows if not rows[name]]:
        raise BadInput(f"set {empty[0]} lists no pieces")
    return {name: (_slots(keyword, *rows[name]), Marks(*marks[name])) for name in rows}


def _row(words: list[str], orbit: Orbit, keyword: str, twists: bool) -> list[int]:
    if keyword == "ignore":
        if not set(words) <= {"0", "1"}:
            raise BadInput("Ignore takes 1 for what is ignored, and 0 for the rest")
        return list(map(int, words))
    moving, first = keyword.startswith("move"), 0 if twists else FIRST_PIECE[keyword]
    if not moving:
        words = [word if word == "?" else word.removeprefix("?") for word in words]
    known = [_number(word) - first for word in words if moving or word != "?"]
    if twists and max(known, default=0) >= orbit.orientations:
        raise BadInput(f"{orbit.name} has no orientation {max(known)}")
    if min(known, default=0) < 0 or (moving and not (twists or is_permutation(known, len(words)))):
        raise BadInput(f"this is no permutation of {orbit.name}, counted from {first}")
    return [UNKNOWN if word == "?" else int(word) - first for word in words]


def _slots(keyword: str, pieces: list[int], twists: list[int] | None = None) -> Slots:
    twists = twists or [0] * len(pieces)
    if keyword == "move":  # ksolve twists a piece by the entry of the slot that it leaves
        twists = [twists[source] for source in pieces]
    return Slots(pieces, twists)


def _pattern(lines: Lines, orbits: Mapping[str, Orbit], keyword: str) -> Pattern:
    """A definition's block. Pieces written `?` are alike, and orientations do not matter."""
    pattern = {}
    for name, ((pieces, twists, _), marks) in _block_of(lines, orbits, keyword).items():
        blank = max(pieces) + 1
        pattern[name] = Slots(
            [blank if slot in marks.pieces else piece for slot, piece in enumerate(pieces)],
            [max(0, twist) for twist in twists],
            [int(slot in marks.twists) for slot in range(len(pieces))],
        )
    return pattern


def _ignored(block: Mapping[str, tuple[Slots, Marks]]) -> dict[str, Marks]:
    return {
        name: Marks(*({slot for slot, flag in enumerate(row) if flag} for row in slots[:2]))
        for name, (slots, _) in block.items()
    }


def _ignoring(state: Pattern, goal: Pattern, marks: Mapping[str, Marks]) -> tuple[Pattern, Pattern]:
    pairs = {
        name: ignore(name, state[name], goal[name], it) for name, it in marks.items() if any(it)
    }
    return (
        {**state, **{name: pair[0] for name, pair in pairs.items()}},
        {**goal, **{name: pair[1] for name, pair in pairs.items()}},
    )


def holds_scrambles(text: object) -> bool:
    first = (
        re.match(r"(?:\s++|#[^\r\n]*+)*+([A-Za-z]+)(?![^\s#])", text)
        if isinstance(text, str)
        else None
    )
    return first is not None and first[1].lower() in SCRAMBLES | SETTINGS


def read_rows(text: str, puzzle: PiecePuzzle) -> list[Row]:
    """Each scramble, with its name as its id, and its own goal if it ignores other pieces."""
    solved, ignored = puzzle.solved, dict[str, Marks]()
    if isinstance(puzzle, IgnoringPuzzle):
        # In ksolve, Ignore holds for every scramble. In ksolve+, it only allows their `?`.
        words = (word.lower() for line in Lines(text) for word in line)
        plus = any(word[0] == "?" or word in SETTINGS - {"maxdepth"} for word in words)
        solved, ignored = puzzle.full, {} if plus else dict(puzzle.ignored)
    orbits = {orbit.name: orbit for orbit in puzzle.orbits}
    untwisted = {name: it._replace(twists=[0] * len(it.pieces)) for name, it in solved.items()}
    rows, metric, metered = [], puzzle.metric, {puzzle.metric: puzzle}
    with Lines(text) as lines:
        for word, *rest in lines:
            match keyword := word.lower():
                case "scramble" | "scramblestate" | "startstate":
                    block = _block_of(lines, orbits, keyword)
                    marks = {name: it for name, (_, it) in block.items()} | ignored
                    given = {name: it for name, (it, _) in block.items()}
                    state, goal = _ignoring(untwisted | given, solved, marks)
                    labels = puzzle.labels(state)
                case "scramblealg":
                    _, goal = _ignoring(solved, solved, ignored)
                    moves = " ".join(map(" ".join, lines.block()))
                    turns = algorithms.turns_among(moves, puzzle.spare)
                    labels = list(algorithms.play(turns, puzzle.spare, puzzle.labels(goal)))
                case "qtm" | "htm":
                    if (metric := keyword) not in metered:
                        metered[metric] = _in_metric(puzzle, metric)
                    continue
                case _:
                    _pass_setting(word, rest, lines)
                    continue
            own = None if goal == puzzle.solved else puzzle.labels(goal)
            rows.append(Row(metered[metric], labels, own, id=" ".join(rest)))
    return rows


def _pass_setting(word: str, rest: list[str], lines: Lines) -> None:
    """Slack and MaxDepth say how many paths ksolve+ lists, and change no shortest one."""
    match word.lower(), rest:
        case (("slack" | "maxdepth"), [number]):
            _number(number)
        case "movelimits", _:
            if list(lines.block()):
                raise BadInput(
                    "MoveLimits cannot be kept: choose moves after the puzzle, as in FILE:htm:R,U"
                )
        case "randomscramble", _:
            raise BadInput("RandomScramble gives no state: draw some with `cayley scramble`")
        case _:
            raise BadInput(f"expected Scramble, ScrambleState or ScrambleAlg, not {word[:40]!r}")


def _in_metric(puzzle: PiecePuzzle, metric: str) -> PiecePuzzle:
    """Only a puzzle in its default metric gives way to the scramble file's."""
    listed = [name for name in puzzle.generators if name in puzzle.spare]
    if puzzle.metric != "htm" or in_metric(puzzle, "htm", listed).generators != puzzle.generators:
        raise BadInput(f"the file asks for {metric}, but the puzzle is given in {puzzle.metric}")
    return replace(puzzle, generators=in_metric(puzzle, metric, listed).generators, metric=metric)


def read_problem(text: str, puzzle: PiecePuzzle) -> tuple[list[str], list[str]]:
    """The state of a file's one scramble, and its goal: empty if that is the puzzle's."""
    if len(rows := read_rows(text, puzzle)) != 1:
        raise BadInput(f"the file has {len(rows)} scrambles: solve them with `cayley batch`")
    if rows[0].puzzle is not puzzle:
        raise BadInput("the scramble asks for QTM: add :qtm to the puzzle")
    return list(rows[0].state), list(rows[0].goal or ())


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
