"""Turns requests into what the engine takes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain

import numpy as np

from cayley.v1 import arrays_pb2, puzzle_pb2, requests_pb2
from cayleyd import limits
from cayleyd.arrays import State, Word
from cayleyd.engine import Comparison, Request, Row, Wanted
from cayleyd.errors import BadInput
from cayleyd.puzzles.labels import (
    are_numbers,
    both_sides,
    ended_by,
    orientations,
    pose,
    ranked,
    solved_labels,
)
from cayleyd.puzzles.masks import masked
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.puzzle import Puzzle
from cayleyd.puzzles.ranking import natural_order
from cayleyd.wire.definitions import Given, given, indices, labels, unpacked
from cayleyd.wire.notation import unrotated

HasGoal = (
    requests_pb2.ScrambleRequest
    | requests_pb2.GrowRequest
    | requests_pb2.WarmRequest
    | arrays_pb2.WalksRequest
)

ROW_BYTES, BYTES_A_BYTE = 1536, 2
"""About what a batch keeps for each row, from its problem to its result, and more by its size."""


def request(settings: requests_pb2.Settings) -> Request:
    method, device = settings.method or "auto", settings.device or "auto"
    work = settings.work if settings.HasField("work") else None
    return Request(method, settings.seed, device, dict(settings.options), work)


def problems(message: puzzle_pb2.Problem) -> list[Problem]:
    """One for each goal."""
    limits.GOALS.check((1 + len(message.other_goals)) * (24 if message.any_orientation else 1))
    posed = [_posed(chosen := given(message.puzzle), message)]
    if message.ignored:
        if message.other_goals or message.any_orientation:
            raise BadInput("a mask goes with one goal, in one orientation")
        return [masked(posed[0], np.array(message.ignored), chosen.whole)]
    start = labels(message.start) if message.other_goals else []
    for number, goal in enumerate(message.other_goals, 2):
        with _naming(f"goal {number}"):
            posed.append(
                pose(chosen.puzzle, start, labels(goal), message.wildcards, member=chosen.member)
            )
    return [it for one in posed for it in orientations(one)] if message.any_orientation else posed


def _posed(chosen: Given, message: puzzle_pb2.Problem | puzzle_pb2.Row) -> Problem:
    start, goal = labels(message.start), labels(message.goal) if message.HasField("goal") else None
    return pose(
        chosen.puzzle, start, goal, message.wildcards, defined=chosen.goal, member=chosen.member
    )


def word(puzzle: Puzzle, path: puzzle_pb2.Path) -> Word:
    limits.PATH_MOVES.check(max(len(path.moves), len(packed := path.packed) // 4))
    table = puzzle.word(path.moves)
    if not packed:
        return table
    if len(packed) % 4:
        raise BadInput(f"a packed path has four bytes a move, so it cannot have {len(packed):,}")
    if (most := (indices := np.frombuffer(packed, "<u4")).max()) >= len(table):
        raise BadInput(f"a packed path holds {most}, but has {len(table):,} names")
    return table.take(indices)


def path_to_shorten(puzzle: Puzzle, path: puzzle_pb2.Path) -> Word:
    """That of a twisty puzzle may have the wide turns and the rotations of its scrambles."""
    if puzzle.body and not path.packed:
        limits.PATH_MOVES.check(len(path.moves))
        return unrotated(puzzle, path.moves, puzzle.body.rotations)
    return word(puzzle, path)


def origin(message: HasGoal) -> tuple[Puzzle, list[str], State]:
    """The puzzle, and its solved state as a table of labels and each cell's index into it."""
    chosen = given(message.puzzle)
    goal = labels(message.goal) if message.HasField("goal") else chosen.goal
    return chosen.puzzle, *ranked(solved_labels(chosen.whole, goal))


def origins(message: requests_pb2.GrowRequest) -> tuple[Puzzle, list[str], State]:
    """The puzzle, its table of labels, and its goals, one a row."""
    limits.GOALS.check(1 + len(message.other_goals))
    puzzle, table, first = origin(message)
    goals, start = [first], [table[rank] for rank in first]
    for number, goal in enumerate(message.other_goals, 2):
        with _naming(f"goal {number}"):
            goals.append(pose(puzzle, start, labels(goal)).goal)
    return puzzle, table, np.stack(goals)


def wanted(message: arrays_pb2.LayersRequest) -> Wanted:
    if message.graph.HasField("ticket") or message.graph.device not in ("", "auto", "cpu"):
        raise BadInput("states are listed by the cpu device, and by no job")
    if message.HasField("distance"):
        return message.distance
    return "antipodes" if message.antipodes else "edges" if message.edges else "all"


def scored_rows(
    message: arrays_pb2.ScoredRequest,
) -> tuple[list[Row], dict[Problem, Sequence[str]]]:
    """Its problem or its rows, and for each the label of every rank."""
    if not message.HasField("problem"):
        posed = list(rows(message.rows))
        tables = {problem: _table(problem, row.start) for problem, row in posed}
        return [Row(problem, known(problem, row)) for problem, row in posed], tables
    problem, *others = problems(message.problem)
    if others or message.problem.ignored or message.HasField("rows"):
        raise BadInput("a scorer steers to one goal: give rows, or one problem with no mask")
    return [Row(problem)], {problem: _table(problem, message.problem.start)}


def _table(problem: Problem, start: puzzle_pb2.State) -> Sequence[str]:
    tops = labels(start)
    whole = tops if len(tops) == problem.puzzle.cells else both_sides(tops)
    return problem.default_labels or ranked(whole)[0]


def gather(whole: puzzle_pb2.Rows, parts: Iterable[puzzle_pb2.Rows]) -> None:
    limits.BATCH_ROWS.check(len(whole.rows))
    for part in parts:
        limits.BATCH_ROWS.check(len(whole.rows) + len(part.rows))
        whole.MergeFrom(part)


def rows(message: puzzle_pb2.Rows) -> Iterator[tuple[Problem, puzzle_pb2.Row]]:
    puzzles: dict[int, Given] = {}
    for index, row in enumerate(message.rows):
        try:
            if (number := row.puzzle) not in puzzles:
                if number >= len(message.puzzles):
                    raise BadInput(f"there is no puzzle {number} among {len(message.puzzles)}")
                puzzles[number] = given(message.puzzles[number])
            posed = _posed(puzzles[number], row)
            if posed.held_any_way and (path := known(posed, row)) is not None:
                posed = ended_by(posed, path)
        except BadInput:
            with _naming(f"id {row.id[:40]}" if row.id else f"row {index}"):
                raise
        yield posed, row


def footprint(message: puzzle_pb2.Rows) -> int:
    """About the bytes that a batch of these rows holds."""
    return ROW_BYTES * len(message.rows) + BYTES_A_BYTE * message.ByteSize()


def known(problem: Problem, row: puzzle_pb2.Row) -> Word | None:
    """The row's path, if it has one that the puzzle's moves can spell."""
    try:
        return word(problem.puzzle, row.path) if row.HasField("path") else None
    except BadInput:
        return None


@contextmanager
def _naming(subject: str) -> Iterator[None]:
    try:
        yield
    except BadInput as refusal:
        raise type(refusal)(f"{subject}: {refusal}") from None


def comparison(message: requests_pb2.MeasureRequest) -> Comparison:
    """Ranks the labels of both lists together."""
    if message.packed and (message.csv or message.nearest):
        raise BadInput("packed distances go with neither csv nor nearest")
    chosen = given(message.puzzle)
    puzzle = chosen.puzzle
    if chosen.whole.family == "burnt_pancake":
        for part in (*message.a, *message.b):
            _spell_out_sides(part, puzzle.cells // 2)
    table = natural_order({label for part in (*message.a, *message.b) for label in part.labels})
    if len(table) > limits.CELLS.value:
        raise BadInput(f"the states have {len(table):,} different labels")
    ranks = {label: rank for rank, label in enumerate(table)}
    a, b = _states(puzzle, message.a, ranks, "first"), _states(puzzle, message.b, ranks, "second")
    return Comparison(puzzle, a, b, table, message.metric.lower(), message.paired, message.nearest)


def _spell_out_sides(part: puzzle_pb2.States, pancakes: int) -> None:
    """Turns signed lists into whole states."""
    tops = [label.removeprefix("+") for label in unpacked(part)]
    if (part.cells or len(tops)) == pancakes and not len(tops) % pancakes and are_numbers(tops):
        stacks = (both_sides(tops[at : at + pancakes]) for at in range(0, len(tops), pancakes))
        part.CopyFrom(puzzle_pb2.States(cells=2 * pancakes, labels=chain.from_iterable(stacks)))


def _states(
    puzzle: Puzzle, parts: Iterable[puzzle_pb2.States], ranks: Mapping[str, int], which: str
) -> State:
    blocks, count = [np.empty((0, puzzle.cells), np.uint16)], 0
    for part in parts:
        cells = indices(part)
        if (size := part.cells or len(cells)) != puzzle.cells:
            raise BadInput(
                f"state {count + 1:,} of the {which} list has {size:,} labels, "
                f"but {puzzle.name} has {puzzle.cells:,} cells"
            )
        if len(cells) % size:
            raise BadInput(f"{len(cells):,} labels are no whole number of states of {size:,}")
        count += len(cells) // size
        limits.BATCH_ROWS.check(count)
        table = np.fromiter(map(ranks.__getitem__, part.labels), np.uint16)
        blocks.append(table[cells].reshape(-1, size))
    return np.concatenate(blocks)
