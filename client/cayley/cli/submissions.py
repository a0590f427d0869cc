"""The commands that make, check and combine submissions."""

import time as clock
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from click import argument, option

from cayley.cli import parsing as p
from cayley.cli.output import (
    ExitStatus,
    Live,
    as_json,
    counted,
    described,
    say,
    say_job,
    say_json,
    warn,
)
from cayley.client import Client
from cayley.errors import BadInput
from cayley.events import DeviceChange, Event, Outcome, Progress, Result, RowResult
from cayley.formats.notes import read_note, write_note
from cayley.formats.problems import ProblemSet, read_problems
from cayley.formats.submissions import Entry, back_up, read_submission, write_submission
from cayley.puzzles import Row
from cayley.reports import JobInfo
from cayley.submission import Saver, faults, shortest

FILE = argument("file", type=Path)
OUTPUT = option(
    "--output",
    "-o",
    type=Path,
    required=True,
    metavar="SUBMISSION",
    help="Its valid rows are replaced only by shorter ones.",
)
PUZZLE = option(
    "--puzzle", metavar="PUZZLE", help="A puzzle, or a family such as pancake, if FILE names none."
)

UNSOLVED_SHOWN = 20
SETUP_SHARE = 0.2
"""The most of `--time` that reading files and starting a daemon may take from the search."""


@p.command(
    FILE,
    OUTPUT,
    PUZZLE,
    option("--ids", metavar="0-29,40", help="Only these rows."),
    p.time("1 a row, but at least 60"),
    p.settings,
    p.detach,
    p.json,
    p.server,
)
def batch(
    file: Path,
    output: Path,
    puzzle: str | None,
    ids: str | None,
    time: float | None,
    detach: bool,
    json: bool,
    server: str | None,
    **settings: Any,
) -> ExitStatus:
    """Solve a problem set, or go on with its submission.

    FILE is in the Santa dialect or in one of CayleyPy's, and the submission is in the same.

    With --detach, `cayley watch JOB -o SUBMISSION` fetches the paths.

    Example: cayley batch puzzles.csv -o submission.csv --time 300
    """
    began = clock.monotonic()
    problems = read_problems(file, puzzle)
    chosen = [(problems.key(row), row) for row in problems.select(ids)]
    only_shortens = settings["method"].lower() == "shorten"
    if only_shortens and not output.exists():
        raise BadInput(f"--method shorten needs a submission, and there is no {output}")
    with p.connect(server) as client:
        entries, loses_rows = _resumed(client, problems, output, {key for key, _ in chosen})
        rows = [_with_path(row, entries[key]) for key, row in chosen]
        rows = [row for row in rows if row.moves is not None or not only_shortens]
        if time is not None and time > 0:
            time -= min(clock.monotonic() - began, SETUP_SHARE * time)
        settings |= {"time": time, "note": write_note(problems, rows)}
        if detach:
            id = client.batch_detached(rows, **settings)
            if loses_rows:
                _back_up(output)
                write_submission(output, problems, entries)
            warn(f"`cayley watch {id} -o {output}` fetches the paths")
            return say_job(id, json)
        events = client.batch_stream(rows, **settings)
        with closing(events):
            job = next(events)  # the file is not touched until the daemon has accepted every row
            if loses_rows:
                _back_up(output)
            saver = Saver(output, problems, entries)
            results, interrupted = _follow(chain([job], events), rows, problems, saver, json)
    lengths = {row.id: saver.entries[key].length for key, row in chosen}
    _summarise(lengths, results, clock.monotonic() - began, json)
    return _status(lengths, interrupted)


def watch(
    job: JobInfo,
    events: Iterable[Event],
    output: Path | None,
    json: bool,
    client: Client | None = None,
) -> ExitStatus:
    """Follows a batch that another command began, perhaps on another machine."""
    began = clock.monotonic() - job.spent
    problems = read_note(job.note, job.id, job.rows)
    unsolved = (Entry(key, None) for key in problems.by_key)
    old = _existing(output, problems) if output else []
    saver = Saver(output, problems, shortest([*old, *unsolved]))
    results, interrupted = _follow(events, problems.rows, problems, saver, json)
    lengths = {row.id: saver.entries[problems.key(row)].length for row in problems.rows}
    _summarise(lengths, results, clock.monotonic() - began, json)
    return _status(lengths, interrupted)


def _status(lengths: dict[str, int | None], interrupted: bool) -> ExitStatus:
    if interrupted:
        return ExitStatus.INTERRUPTED
    return ExitStatus.GAVE_UP if None in lengths.values() else ExitStatus.DONE


def _with_path(row: Row, entry: Entry) -> Row:
    return row if entry.path is None else replace(row, moves=entry)


def _resumed(
    client: Client, problems: ProblemSet, output: Path, chosen: set[str]
) -> tuple[dict[str, Entry], bool]:
    """An entry for each chosen row, valid or unsolved, beside the file's rows for the others.

    Also says whether any row was rejected.
    """
    old = _existing(output, problems)
    repeats = Counter(entry.key for entry in old if entry.key in problems.by_key)
    judged = [entry for entry in old if entry.key in chosen or repeats[entry.key] > 1]
    others = [entry for entry in old if entry.key not in chosen and repeats[entry.key] <= 1]
    valid = _valid(client, problems, output, judged)
    unsolved = (Entry(key, None) for key in chosen)
    return shortest([*valid, *others, *unsolved]), len(valid) < len(judged)


def _existing(output: Path, problems: ProblemSet) -> list[Entry]:
    return read_submission(output, problems) if output.is_file() and output.stat().st_size else []


def _valid(client: Client, problems: ProblemSet, path: Path, entries: list[Entry]) -> list[Entry]:
    """Names the entries that it rejects."""
    judged = list(zip(entries, faults(client, problems, entries), strict=True))
    for entry, fault in judged:
        if fault:
            warn(f"rejected {_place(path, problems, entry)}: {fault}")
    return [entry for entry, fault in judged if not fault]


def _back_up(output: Path) -> None:
    """Rejected rows may be right for another puzzle or problem set, so they are not thrown away."""
    warn(f"{output} is kept as it was in {back_up(output)}")


def _place(path: Path, problems: ProblemSet, entry: Entry) -> str:
    return f"{path}, line {entry.line}" + (f", id {entry.key}" if problems.dialect.id else "")


def _follow(
    events: Iterable[Event], rows: Sequence[Row], problems: ProblemSet, saver: Saver, json: bool
) -> tuple[dict[str, Result], bool]:
    """Saves paths as they come. Gives each row's last result, and whether the user cut in."""
    results: dict[str, Result] = {}
    lengths: dict[int, int] = {}
    total, phase = 0, ""
    try:
        with saver, Live(enabled=not json) as live:
            for event in events:
                if isinstance(event, Progress):
                    phase = described(event)
                elif isinstance(event, DeviceChange):
                    warn(event.reason)
                elif isinstance(event, RowResult):
                    row, moves = rows[event.index], event.result.moves
                    results[row.id] = replace(event.result, moves=None)
                    if moves is not None:
                        saver.offer(Entry(problems.key(row), ".".join(moves)))
                        total += len(moves) - lengths.get(event.index, 0)
                        lengths[event.index] = len(moves)
                if json:
                    say_json(_as_json(event, rows, saver.path is not None))
                live.show(f"{len(lengths):,} of {len(rows):,} solved, {total:,} moves", phase)
    except KeyboardInterrupt:
        return results, True
    return results, False


def _as_json(event: Event, rows: Sequence[Row], saved: bool) -> dict[str, object]:
    if not isinstance(event, RowResult):
        return as_json(event)
    fields = {**as_json(event.result), "id": rows[event.index].id}
    if saved:
        del fields["moves"]  # they are in the submission
    return fields


def _summarise(
    lengths: dict[str, int | None], results: dict[str, Result], seconds: float, json: bool
) -> None:
    unsolved = [id for id, length in lengths.items() if length is None]
    solved, total = len(lengths) - len(unsolved), sum(filter(None, lengths.values()))
    optimal = sum(result.outcome is Outcome.OPTIMAL for result in results.values())
    if json:
        tally = {"rows": len(lengths), "solved": solved, "optimal": optimal, "length": total}
        say_json({"event": "result", **tally, "unsolved": unsolved, "seconds": seconds})
        return
    for id in unsolved[:UNSOLVED_SHOWN]:
        result = results.get(id)
        warn(f"id {id}: " + (f"{result.outcome}: {result.reason}" if result else "no path"))
    if len(unsolved) > UNSOLVED_SHOWN:
        warn(f"and {len(unsolved) - UNSOLVED_SHOWN} more rows are unsolved")
    moves = counted(total, "move")
    say(f"{solved} of {len(lengths)} solved, {optimal} optimal, {moves}, in {seconds:.1f} s")


@p.command(FILE, argument("submission", type=Path), PUZZLE, p.server)
def verify(file: Path, submission: Path, puzzle: str | None, server: str | None) -> ExitStatus:
    """Replay a submission, and name its wrong rows.

    Example: cayley verify test.csv submission.csv --puzzle pancake
    """
    problems = read_problems(file, puzzle)
    entries = read_submission(submission, problems)
    with p.connect(server) as client:
        found = faults(client, problems, entries)
    right, lines = [], dict[str, int]()
    for entry, fault in zip(entries, found, strict=True):
        if problems.dialect.id and lines.setdefault(entry.key, entry.line) != entry.line:
            fault = f"line {lines[entry.key]} has this id too"
        if fault:
            say(f"{_place(submission, problems, entry)}: {fault}")
        else:
            right.append(entry)
    wrong = len(entries) - len(right)
    solved = _say_total(problems, right, f"{wrong} wrong")
    return ExitStatus.DONE if solved and not wrong else ExitStatus.GAVE_UP


def _say_total(problems: ProblemSet, entries: Iterable[Entry], remark: str) -> int:
    """Gives how many rows are solved."""
    best = shortest(entries)
    found = (best.get(problems.key(row)) for row in problems.rows)
    lengths = [entry.length for entry in found if entry and entry.length is not None]
    say(f"{len(lengths)} of {len(problems.rows)} solved, {remark}, {counted(sum(lengths), 'move')}")
    return len(lengths)


@p.command(
    FILE, argument("submissions", type=Path, nargs=-1, required=True), OUTPUT, PUZZLE, p.server
)
def merge(
    file: Path, submissions: list[Path], output: Path, puzzle: str | None, server: str | None
) -> ExitStatus:
    """Keep each row's shortest valid path of several submissions.

    Example: cayley merge puzzles.csv monday.csv tuesday.csv -o best.csv
    """
    problems = read_problems(file, puzzle)
    sources = {path: read_submission(path, problems) for path in submissions}
    held = next((path for path in sources if output.exists() and output.samefile(path)), output)
    sources = {held: _existing(output, problems), **sources}
    with p.connect(server) as client:
        valid = {path: _valid(client, problems, path, rows) for path, rows in sources.items()}
    if len(valid[held]) < len(sources[held]):
        _back_up(output)
    kept = [entry for entries in valid.values() for entry in entries]
    unsolved = (Entry(key, None) for key in problems.by_key)
    write_submission(output, problems, shortest([*kept, *unsolved]))
    rejected = sum(map(len, sources.values())) - len(kept)
    solved = _say_total(problems, kept, f"{rejected} rejected")
    return ExitStatus.DONE if solved else ExitStatus.GAVE_UP
