"""The commands that draw. Each loads matplotlib only when it runs."""

from contextlib import closing
from pathlib import Path
from typing import Any

import click
from click import argument, option

from cayley.cli import completion
from cayley.cli import parsing as p
from cayley.cli.output import STATUSES, ExitStatus, warn
from cayley.cli.posing import pose
from cayley.errors import BadInput
from cayley.formats.definitions import resolve
from cayley.formats.problems import read_problems
from cayley.formats.references import lengths_of, read_reference
from cayley.formats.submissions import read_submission
from cayley.notation import reading
from cayley.notation.metrics import Metered
from cayley.notation.states import read_problem
from cayley.puzzles import Definition, Puzzle

GROWTH_SECONDS = 60.0


output = option(
    "--output",
    "-o",
    type=Path,
    required=True,
    callback=p.picture,
    shell_complete=completion.files,
    metavar="PICTURE",
    help="A .png, .svg or .pdf file.",
)


def _name(puzzle: Puzzle) -> str:
    return puzzle.name if isinstance(puzzle, Definition) else str(puzzle)


@p.command(
    p.puzzle,
    argument("state", type=p.text, required=False),
    option("--scramble", type=p.text, default="", metavar="MOVES", help="Played before drawing."),
    output,
    p.server,
)
def state(puzzle: str, state: str | None, scramble: str, output: Path, server: str | None) -> None:
    """Draw a state, by default the solved one.

    Example: cayley plot state cube_3 --scramble "R U F" -o cube.png
    """
    from cayley import plots

    with p.connect(server) as client:
        labels = client.play(found := resolve(puzzle), scramble, state)
    plots.state(found, labels).save(output)


@p.command(
    p.problem,
    option(
        "--moves", type=p.text, metavar="MOVES", help="The path. By default it is searched for."
    ),
    p.time("10"),
    p.settings,
    output,
    p.server,
)
def solution(moves: str | None, output: Path, server: str | None, **request: Any) -> ExitStatus:
    """Animate a path as a .gif or .png, or draw it as a strip in .svg or .pdf.

    Example: cayley plot solution topspin_8/4 "3 1 4 0 5 2 7 6" -o solution.gif
    """
    from cayley import plots

    with p.connect(server) as client:
        puzzle = pose(client, request).puzzle
        if moves is None:
            if (result := client.solve(**request)).moves is None:
                warn(f"{result.outcome}: {result.reason}")
                return STATUSES[result.outcome]
            path: str | list[str] = result.moves
        else:
            path = reading.read_moves(puzzle, moves) if isinstance(puzzle, str) else moves
        definition = puzzle if isinstance(puzzle, Metered) else client.definition(puzzle)
    start, _ = read_problem(puzzle, request["state"], request["goals"])
    plots.solution(definition, start, path).save(output)
    return ExitStatus.DONE


@p.command(p.problem, p.time("10"), p.settings, output, p.server)
def sphere(output: Path, server: str | None, **request: Any) -> None:
    """Solve by ici or hub, and draw the search on the celestial sphere.

    Example: cayley plot sphere topspin_12/4 "7 2 9 0 5 11 3 8 1 10 6 4" -o sphere.png
    """
    from cayley import plots

    if request["method"].lower() not in ("auto", "ici", "hub"):
        raise BadInput("only the methods ici and hub have rounds to draw")
    request["method"] = request["method"].lower().replace("auto", "ici")
    with p.connect(server) as client:
        puzzle = pose(client, request).puzzle
        with closing(client.solve_stream(**request)) as events:
            plots.sphere(events, _name(puzzle)).save(output)


@p.command(p.problem, p.time("10"), p.settings, output, p.server)
def progress(output: Path, server: str | None, **request: Any) -> None:
    """Solve, and draw the best length and the lower bound against time.

    Example: cayley plot progress lrx_9 "4 7 1 8 0 3 6 2 5" --time 1 -o progress.svg
    """
    from cayley import plots

    with p.connect(server) as client:
        puzzle = pose(client, request).puzzle
        with closing(client.solve_stream(**request)) as events:
            plots.progress(events, _name(puzzle)).save(output)


@p.command(
    argument("puzzles", nargs=-1, required=True, shell_complete=completion.puzzles),
    p.goal,
    p.time("60 a puzzle"),
    output,
    p.server,
)
def growth(
    puzzles: tuple[str, ...], goal: str | None, time: float | None, output: Path, server: str | None
) -> None:
    """Draw the states at each distance from the goal, for one puzzle or several.

    Example: cayley plot growth pancake_7 lrx_7 -o growth.png
    """
    from cayley import plots

    with p.connect(server) as client:
        seconds = GROWTH_SECONDS if time is None else time
        curves = {name: client.growth(name, goal=goal, time=seconds) for name in puzzles}
    plots.growth(curves).save(output)


@p.command(
    *(
        argument(name, type=Path, shell_complete=completion.files)
        for name in ("file", "submission", "reference")
    ),
    option("--puzzle", metavar="PUZZLE", shell_complete=completion.puzzles, help="As for batch."),
    option("--column", metavar="NAME", help="Of the reference, where it has several of lengths."),
    output,
    p.server,
)
def submission(
    file: Path,
    submission: Path,
    reference: Path,
    puzzle: str | None,
    column: str | None,
    output: Path,
    server: str | None,
) -> None:
    """Draw a submission's lengths against a reference's, by puzzle type.

    REFERENCE is another submission, or a table of ids and lengths. No path is replayed: for that,
    use `cayley verify`.

    Example: cayley plot submission puzzles.csv mine.csv best.csv -o score.png
    """
    from cayley import plots

    problems = read_problems(file, puzzle)
    types = {key: _name(problems.rows[place].puzzle) for key, place in problems.places.items()}
    ours = lengths_of(read_submission(submission, problems).entries)
    theirs = read_reference(reference, problems, column)
    plots.submission(types, ours, theirs, [submission.name, column or reference.name]).save(output)


@click.group(commands=[state, solution, sphere, progress, growth, submission])
@click.pass_context
def plot(context: click.Context) -> None:
    """Draw states, solutions, searches and scores.

    Example: cayley plot state topspin_8/4 "3 1 4 0 5 2 7 6" -o ring.png
    """
    shared = dict(context.default_map or {})
    context.default_map = dict.fromkeys(plot.commands, shared)
