"""The commands that make, check and combine submissions."""

import gc
import math
import time as clock
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import chain, islice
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
from cayley.formats.samples import is_sample
from cayley.formats.submissions import Entry, read_submission
from cayley.reports import JobInfo
from cayley.submission import Saver, Submission, faults, shortest, with_path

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
STARTING_SHARE = 0.2
"""The most of `--time` that the start of a private daemon may take from the search."""
READING_SECONDS = 0.4 / 100_000
"""What a row may add to `--time`, so that a large set is not only read but also solved."""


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

    FILE is in the Santa dialect or in one of CayleyPy's, and the submission is in the same, or in
    the form of the sample_submission.csv beside FILE.

    With --detach, `cayley watch JOB -o SUBMISSION` fetches the paths.

    Example: cayley batch puzzles.csv -o submission.csv --time 300
    """
    deadline = p.deadline(time)
    with seldom_collecting(), p.connect(server) as client:
        with deadline.excusing():
            client.methods()  # starts a private daemon, if none runs
        problems = read_problems(file, puzzle)
        chosen, keys = problems.choose(ids), problems.keys
        submission = Submission(output, problems, (keys[it] for it in chosen), client, warn)
        only_shortens = settings["method"].lower() == "shorten"
        if only_shortens and not output.exists():
            raise BadInput(f"--method shorten needs a submission, and there is no {output}")
        deadline.excused -= min(deadline.excused, STARTING_SHARE * (time or 0))
        deadline.excused += READING_SECONDS * len(problems.rows)
        submission.read()
        best = submission.best
        places = [it for it in chosen if not only_shortens or best[keys[it]].path is not None]
        rows = [with_path(problems.rows[it], best[keys[it]]) for it in places]
        settings["note"] = write_note(problems, places, submission.form)
        if detach:
            id = client.batch_detached(rows, time=time, **settings)
            if submission.rejected:
                submission.save_last()
            warn(f"`cayley watch {id} -o {output}` fetches the paths")
            return say_job(id, json)
        with closing(client.batch_stream(rows, time=deadline.left(), **settings)) as events:
            job = next(events)  # the file is not touched until the daemon has accepted every row
            tally = _follow(
                chain([job], events), problems, places, Saver(submission), json, saved=True
            )
        return _conclude(problems, chosen, best, tally, deadline.spent, json)


def watch(
    job: JobInfo, events: Iterable[Event], output: Path | None, json: bool, client: Client
) -> ExitStatus:
    """Follows a batch that another command began, perhaps on another machine."""
    began = clock.monotonic() - job.spent
    if output and is_sample(output.resolve()):
        raise BadInput(f"cannot write {output}: it is a sample submission. Give -o another name")
    with seldom_collecting():
        problems, places, replayable = read_note(job.note, job.id, job.rows)
        keys = (problems.keys[place] for place in places)
        submission = Submission(output, problems, keys, client if replayable else None, warn)
        submission.read()
        saver = Saver(submission, meanwhile=replayable)
        tally = _follow(events, problems, places, saver, json, saved=output is not None)
        return _conclude(problems, places, submission.best, tally, clock.monotonic() - began, json)


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """Rows form no cycles, and searching them for some would take a third of the time."""
    usual = gc.get_threshold()
    gc.set_threshold(1_000_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@dataclass
class _Tally:
    """What a job has said of its rows, by their places in the problem set."""

    optimal: set[int] = field(default_factory=set)
    failures: dict[int, Result] = field(default_factory=dict)
    work: dict[int, float] = field(default_factory=dict)
    interrupted: bool = False
    earlier: dict[int, int] = field(default_factory=dict)
    """The lengths that the submission had."""
    savings: dict[int, int] = field(default_factory=dict)

    @property
    def saved(self) -> str:
        """Empty if there was nothing to beat."""
        moves, rows = counted(sum(self.savings.values()), "move"), counted(len(self.savings), "row")
        return f"saved {moves} in {rows}" * bool(self.earlier)


def _follow(
    events: Iterable[Event],
    problems: ProblemSet,
    places: Sequence[int],
    saver: Saver,
    json: bool,
    saved: bool,
) -> _Tally:
    """Saves paths as they come. `places` are those of the job's rows."""
    tally, lengths = _Tally(), dict[int, int]()
    total, phase, best, keys = 0, "", saver.submission.best, problems.keys
    tally.earlier = {it: length for it in places if (length := best[keys[it]].length) is not None}
    try:
        with saver, Live(enabled=not json) as live:
            for event in events:
                if isinstance(event, RowResult):
                    place, result = places[event.index], event.result
                    if (moves := result.moves) is None:
                        tally.failures[place] = result
                    else:
                        saver.offer(Entry(problems.keys[place], ".".join(moves)))
                        total += len(moves) - lengths.get(place, 0)
                        lengths[place] = len(moves)
                        if (saving := tally.earlier.get(place, 0) - len(moves)) > 0:
                            tally.savings[place] = saving
                    if result.work:
                        tally.work[place] = result.work
                    if result.outcome is Outcome.OPTIMAL:
                        tally.optimal.add(place)
                elif isinstance(event, Progress):
                    phase = described(event)
                elif isinstance(event, DeviceChange):
                    warn(event.reason)
                if json:
                    say_json(_as_json(event, problems, places, saved))
                elif live.is_due():
                    solved = f"{len(lengths):,} of {len(places):,} solved, {total:,} moves"
                    live.show(solved, tally.saved, phase)
    except KeyboardInterrupt:
        tally.interrupted = True
    return tally


def _as_json(
    event: Event, problems: ProblemSet, places: Sequence[int], saved: bool
) -> dict[str, object]:
    if not isinstance(event, RowResult):
        return as_json(event)
    fields = {**as_json(event.result), "id": problems.rows[places[event.index]].id}
    if saved:
        del fields["moves"]  # they are in the submission
    return fields


def _conclude(
    problems: ProblemSet,
    places: Sequence[int],
    best: Mapping[str, Entry],
    tally: _Tally,
    seconds: float,
    json: bool,
) -> ExitStatus:
    lengths = [best[problems.keys[place]].length for place in places]
    unsolved = {
        problems.rows[place].id: tally.failures.get(place)
        for place, length in zip(places, lengths, strict=True)
        if length is None
    }
    rows, total, optimal = len(places), sum(filter(None, lengths)), len(tally.optimal)
    solved = rows - len(unsolved)
    if json:
        counts = {"rows": rows, "solved": solved, "optimal": optimal, "length": total}
        counts |= {"saved": sum(tally.savings.values()), "improved": len(tally.savings)}
        spent = {"seconds": seconds, "work": math.fsum(tally.work.values())}
        say_json({"event": "result", **counts, "unsolved": list(unsolved), **spent})
    else:
        for id, result in islice(unsolved.items(), UNSOLVED_SHOWN):
            warn(f"id {id}: " + (f"{result.outcome}: {result.reason}" if result else "no path"))
        if len(unsolved) > UNSOLVED_SHOWN:
            warn(f"and {len(unsolved) - UNSOLVED_SHOWN} more rows are unsolved")
        moves = ", ".join(filter(None, [counted(total, "move"), tally.saved]))
        say(f"{solved} of {rows} solved, {optimal} optimal, {moves}, in {seconds:.1f} s")
    if tally.interrupted:
        return ExitStatus.INTERRUPTED
    return ExitStatus.GAVE_UP if unsolved else ExitStatus.DONE


@p.command(FILE, argument("submission", type=Path), PUZZLE, p.server)
def verify(file: Path, submission: Path, puzzle: str | None, server: str | None) -> ExitStatus:
    """Replay a submission, and name its wrong rows.

    Example: cayley verify test.csv submission.csv --puzzle pancake
    """
    with seldom_collecting(), p.connect(server) as client:
        problems = read_problems(file, puzzle)
        sheet = read_submission(submission, problems)
        wrong = faults(client, problems, sheet)
    if problems.dialect.id:
        firsts: dict[str | None, int] = {}
        for entry in sheet.entries:
            if entry.key is not None and firsts.setdefault(entry.key, entry.row) != entry.row:
                wrong[entry.row] = f"line {sheet.lines[firsts[entry.key]]} has this id too"
    for row in sorted(wrong):
        say(f"{sheet.place(sheet.entries[row])}: {wrong[row]}")
    best = shortest(entry for entry in sheet.entries if entry.row not in wrong)
    solved = _say_total(problems, best, f"{len(wrong)} wrong")
    return ExitStatus.DONE if solved and not wrong else ExitStatus.GAVE_UP


def _say_total(problems: ProblemSet, best: Mapping[str, Entry], remark: str) -> int:
    """Gives how many rows are solved."""
    found = map(best.get, problems.keys)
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
    with seldom_collecting(), p.connect(server) as client:
        problems = read_problems(file, puzzle)
        merged = Submission(output, problems, problems.keys, client, warn, keeps_strangers=False)
        sheets = [read_submission(path, problems) for path in dict.fromkeys(submissions)]
        merged.read()
        for sheet in sheets:
            if not (output.exists() and output.samefile(sheet.path)):
                merged.add(sheet)
        merged.save()
    solved = _say_total(problems, merged.best, f"{merged.rejected} rejected")
    return ExitStatus.DONE if solved else ExitStatus.GAVE_UP
