"""The ways to pose a problem on the command line: a state or a scramble, and one goal or many."""

import json
from contextlib import suppress
from typing import Any, NamedTuple

from cayley.cli import parsing
from cayley.client import Client
from cayley.deadline import SEARCH_SECONDS, Deadline
from cayley.errors import BadInput, Exhausted
from cayley.formats.definitions import resolve
from cayley.notation import names, reading
from cayley.notation.metrics import metric_of
from cayley.puzzles import Definition
from cayley.reports import JobInfo

NOTE_VERSION = 1


class Style(NamedTuple):
    """How a path is shown."""

    puzzle: str | Definition
    notation: str

    def written(self, moves: list[str]) -> str:
        return reading.write_moves(self.puzzle, moves, self.notation)

    @property
    def unit(self) -> str:
        """What follows a length, where the metric is not plain from the path."""
        if (metric := metric_of(self.puzzle)) != "given":
            return f" in {metric}"
        return " of one layer by a quarter turn" if self.notation == "cube" else ""

    def fields(self, moves: list[str] | None) -> dict[str, object]:
        written = (
            {} if moves is None or self.notation == "native" else {"notation": self.written(moves)}
        )
        return {"metric": metric_of(self.puzzle), **written}

    def note(self) -> bytes:
        """Goes with the job. Of a definition, only its metric and a cube's size matter."""
        if isinstance(name := self.puzzle, Definition):
            name = f"cube_{size}" if (size := reading.layers_of(name)) else ""
            name += f":{metric_of(self.puzzle)}"
        content = {"version": NOTE_VERSION, "puzzle": name, "notation": self.notation}
        return json.dumps(content).encode()

    @staticmethod
    def of_job(job: JobInfo) -> "Style":
        """As its note says. One that another program made, or that has none, is shown natively."""
        with suppress(ValueError, KeyError, TypeError, RecursionError, BadInput):
            content = json.loads(job.note)
            if content["version"] == NOTE_VERSION and content["notation"] in reading.NOTATIONS:
                reading.check_notation(name := str(content["puzzle"]), content["notation"])
                return Style(name, content["notation"])
        return Style(job.subject, "native")


def pose(
    client: Client, request: dict[str, Any], notation: str | None = None, detach: bool = False
) -> Style:
    """Turns the parameters of `parsing.problem` into the library's, in place.

    Its `time` becomes what is left, unless the job is to outlive the command.
    """
    deadline = parsing.deadline(request["time"])
    puzzle = request["puzzle"] = resolve(request["puzzle"])
    reading.check_notation(puzzle, notation or "native")
    scramble = request.pop("scramble")
    if "moves" in request and request["moves"] is None:
        if scramble is None or request["state"] is None:
            raise BadInput("give a STATE or --scramble, and then MOVES")
        request["state"], request["moves"] = None, request["state"]
    if (scramble is None) == (request["state"] is None):
        raise BadInput("give either a STATE or --scramble")
    cubing = reading.is_facelets(puzzle, request["state"] or "") or any(
        reading.is_cube_notation(puzzle, moves or "") for moves in (scramble, request.get("moves"))
    )
    if not cubing and notation is None and is_twisty(puzzle):
        notation = "cube" if reading.layers_of(puzzle) else "spaced"
    if scramble is not None:
        goal = next(iter(request["goals"]), None)
        request["state"] = _scrambled(client, puzzle, scramble, goal, deadline)
    if not detach:
        request["time"] = deadline.for_search(request["work"])
    return Style(puzzle, notation or ("cube" if cubing else "native"))


def is_twisty(puzzle: str | Definition) -> bool:
    """Whether it goes by a cubers' name, which has no size or is a cube's."""
    if isinstance(puzzle, Definition):
        return False
    return names.is_cubers(puzzle) or names.is_sizeless(puzzle)


def _scrambled(
    client: Client, puzzle: str | Definition, moves: str, goal: str | None, deadline: Deadline
) -> list[str]:
    with deadline.excusing():
        client.methods()  # starts a private daemon, if none runs
    try:
        return client.play(puzzle, moves, goal, time=deadline.left(SEARCH_SECONDS))
    except Exhausted as limit:
        raise Exhausted(f"{limit} while the scramble was played", limit.reason) from None
