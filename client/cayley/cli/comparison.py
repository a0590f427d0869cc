"""The command `compare`: submissions side by side."""

import csv
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

from click import argument

from cayley.cli import parsing as p
from cayley.cli.output import ExitStatus, counted, say_table, warn
from cayley.cli.submissions import FILE, PUZZLE, seldom_collecting
from cayley.client import Client
from cayley.formats.cells import to_cell
from cayley.formats.problems import ProblemSet, read_problems
from cayley.formats.submissions import read_submission
from cayley.puzzles import Definition, Row
from cayley.submission import faults, shortest

Lengths: TypeAlias = list[int | None]
"""For each row, where it has one."""

BOUND_SECONDS = 10.0
WRONG_SHOWN, MOST_GROUPS = 5, 60


@p.command(
    FILE,
    argument("submissions", type=Path, nargs=-1, required=True),
    PUZZLE,
    p.time("10, which is the most that goes into lower bounds"),
    p.server,
)
def compare(
    file: Path, submissions: list[Path], puzzle: str | None, time: float | None, server: str | None
) -> ExitStatus:
    """Print the lengths of several submissions as CSV, a line a row, with lower bounds.

    Every path is replayed, and a wrong one counts as none. Totals go to standard error.

    Example: cayley compare puzzles.csv monday.csv tuesday.csv > rows.csv
    """
    with seldom_collecting(), p.connect(server) as client:
        problems = read_problems(file, puzzle)
        columns = [_lengths(client, problems, path) for path in submissions]
        seconds = BOUND_SECONDS if time is None else time
        results = client.batch(problems.rows, method="bound", time=seconds)
    best = [
        min((it for it in row if it is not None), default=None)
        for row in zip(*columns, strict=True)
    ]
    bounds: Lengths = [it.lower_bound or (0 if it.moves == [] else None) for it in results]
    names = [it.name for it in submissions]
    names = list(map(str, submissions)) if len(set(names)) < len(names) else names
    headings, columns = [*names, "best", "lower_bound"], [*columns, best, bounds]
    groups = list(map(_group, problems.rows))
    lines = csv.writer(sys.stdout, lineterminator="\n")
    lines.writerow(["id", "puzzle", *map(to_cell, headings)])
    for row, group, *lengths in zip(problems.rows, groups, *columns, strict=True):
        lines.writerow([to_cell(row.id), to_cell(group), *lengths])
    _say_totals(groups, headings, columns)
    _say_changes(names, columns)
    return ExitStatus.DONE


def _lengths(client: Client, problems: ProblemSet, path: Path) -> Lengths:
    wrong = faults(client, problems, sheet := read_submission(path, problems))
    for row in sorted(wrong)[:WRONG_SHOWN]:
        warn(f"rejected {sheet.place(sheet.entries[row])}: {wrong[row]}")
    if len(wrong) > WRONG_SHOWN:
        warn(f"and {len(wrong) - WRONG_SHOWN:,} more rows of {path} are wrong")
    best = shortest(entry for entry in sheet.entries if entry.row not in wrong)
    return [best[key].length if key in best else None for key in problems.keys]


def _group(row: Row) -> str:
    return row.puzzle.name if isinstance(row.puzzle, Definition) else str(row.puzzle)


def _say_totals(groups: Sequence[str], headings: Sequence[str], columns: Sequence[Lengths]) -> None:
    """A total says how many of its rows it lacks."""
    places: dict[str, list[int]] = defaultdict(list)
    for place, group in enumerate(groups):
        places[group].append(place)
    shown = list(places.items()) if 1 < len(places) <= MOST_GROUPS else []

    def total(column: Lengths, rows: Sequence[int]) -> str:
        known = [it for row in rows if (it := column[row]) is not None]
        return str(sum(known)) + f" (lacks {len(rows) - len(known)})" * (len(known) < len(rows))

    lines = [
        [name, str(len(rows)), *(total(it, rows) for it in columns)]
        for name, rows in (*shown, ("total", range(len(groups))))
    ]
    say_table([["puzzle", "rows", *headings], *lines], warn)


def _say_changes(names: Sequence[str], columns: Sequence[Lengths]) -> None:
    """Of each submission against the first, on the rows that both solve."""
    for name, column in zip(names[1:], columns[1:], strict=False):
        pairs = zip(columns[0], column, strict=True)
        saved = [old - new for old, new in pairs if old is not None and new is not None]
        gains, losses = [it for it in saved if it > 0], [-it for it in saved if it < 0]
        warn(
            f"{name} against {names[0]}: {counted(sum(gains), 'move')} shorter in "
            f"{counted(len(gains), 'row')}, {sum(losses)} longer in {len(losses)}"
        )
