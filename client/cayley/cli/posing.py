"""The ways to pose a problem on the command line: a state or a scramble, and one goal or many."""

from typing import Any, NamedTuple

from cayley.client import Client
from cayley.errors import BadInput
from cayley.formats.definitions import resolve
from cayley.notation import cube, reading
from cayley.notation.metrics import metric_of
from cayley.notation.states import read_state
from cayley.puzzles import Definition, names_of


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


def pose(client: Client, request: dict[str, Any], notation: str | None = None) -> Style:
    """Turns the parameters of `parsing.problem` into the library's, in place."""
    puzzle = request["puzzle"] = resolve(request["puzzle"])
    reading.check_notation(puzzle, notation or "native")
    scramble, goals = request.pop("scramble"), list(request["goals"])
    if "moves" in request and request["moves"] is None:
        if scramble is None or request["state"] is None:
            raise BadInput("give a STATE or --scramble, and then MOVES")
        request["state"], request["moves"] = None, request["state"]
    if (scramble is None) == (request["state"] is None):
        raise BadInput("give either a STATE or --scramble")
    words = names_of(scramble or "") + names_of(request.get("moves") or "")
    cubing = reading.is_cube_notation(puzzle, words) or reading.is_facelets(
        puzzle, request["state"] or ""
    )
    if scramble is not None:
        request["state"] = client.play(puzzle, scramble, next(iter(goals), None))
    if request.pop("any_orientation"):
        if not reading.layers_of(puzzle):
            raise BadInput("--any-orientation needs a cube with the moves of cube_n")
        if not goals and sorted(set(read_state(puzzle, request["state"]))) != list(cube.COLOURS):
            raise BadInput("--any-orientation needs --goal, unless the colours are A to F")
        request["goals"] = [
            client.play(puzzle, turn, goal)
            for goal in goals or [None]
            for turn in cube.ORIENTATIONS
        ]
    return Style(puzzle, notation or ("cube" if cubing else "native"))
