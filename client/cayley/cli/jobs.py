"""The commands that look at jobs, and end them."""

import math
import time as clock
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from click import IntRange, argument, option

from cayley.cli import growth, searches, submissions
from cayley.cli import parsing as p
from cayley.cli.output import ExitStatus, counted, say, say_json, say_table, show_progress
from cayley.cli.posing import Style
from cayley.errors import BadInput
from cayley.reports import JobInfo

JOB = argument("job")
HEADER = "JOB", "USER", "KIND", "PUZZLE", "STATE", "CREATED", "SECONDS", "BEST"


@p.command(
    option("--ended", type=IntRange(0), default=20, metavar="N", help="How many ended ones."),
    p.json,
    p.server,
)
def jobs(ended: int, json: bool, server: str | None) -> None:
    """List your unfinished and latest jobs.

    An admin sees everyone's.

    Example: cayley jobs --ended 5
    """
    with p.connect(server) as client:
        listed = client.jobs(ended=ended)
    if json:
        say_json({"event": "result", "jobs": list(map(_fields, listed))})
    elif listed:
        say_table([HEADER, *map(line, listed)])
    else:
        say("no jobs")


def _fields(job: JobInfo) -> dict[str, object]:
    fields = {name: value for name, value in job._asdict().items() if name != "note"}
    return {**fields, "seconds": job.seconds if math.isfinite(job.seconds) else None}


def line(job: JobInfo) -> Iterable[str]:
    created = clock.strftime("%Y-%m-%d %H:%M", clock.localtime(job.created))
    seconds = f"{job.spent:.0f} of {job.seconds:.0f}"
    if math.isinf(job.seconds):
        seconds = f"{job.spent:.1f}"
    elif job.seconds < 100:
        seconds = f"{job.spent:.1f} of {job.seconds:.3g}"
    return job.id, job.user, job.kind, job.subject, job.state, created, seconds, _best(job)


def _best(job: JobInfo) -> str:
    if job.error:
        return job.error
    if job.kind == "batch":
        return f"{job.solved} of {job.rows} solved, {counted(job.length, 'move')}"
    return counted(job.length, "move") if job.solved else ""


@p.command(
    JOB,
    option(
        "--output",
        "-o",
        type=Path,
        metavar="SUBMISSION",
        help="Saves a batch's paths. Its rows are replaced only by shorter ones.",
    ),
    p.json,
    p.server,
)
def watch(job: str, output: Path | None, json: bool, server: str | None) -> ExitStatus:
    """Follow a job, or fetch the results of one that has ended.

    Ctrl-C leaves the job running.

    Example: cayley watch 3f9a1c0b7d2e4a56 -o submission.csv
    """
    with p.connect(server) as client:
        info = client.job(job)
        if output and info.kind != "batch":
            raise BadInput(f"-o saves a batch, and job {job} is a {info.kind}")
        with closing(client.watch(job)) as events:
            match info.kind:
                case "batch":
                    return submissions.watch(info, events, output, json, client)
                case "growth":
                    return growth.follow_growth(events, json)
                case "warm":
                    show_progress(events, json)
                    return ExitStatus.DONE
            return searches.follow(events, json, Style.of_job(info))


@p.command(JOB, p.json, p.server)
def cancel(job: str, json: bool, server: str | None) -> None:
    """End a job, and keep its best so far for `cayley watch`.

    Example: cayley cancel "$job"
    """
    with p.connect(server) as client:
        info = client.cancel(job)
    if json:
        say_json({"event": "result", **_fields(info)})
    else:
        say(": ".join(filter(None, (info.state, _best(info)))))
