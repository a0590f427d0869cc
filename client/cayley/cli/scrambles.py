"""The command `scramble`: random states, or the moves that lead to them."""

import math
import random
from collections.abc import Generator, Iterator
from contextlib import closing
from time import monotonic
from typing import Any, TypeVar

from click import option

from cayley.cli import parsing as p
from cayley.cli.output import say
from cayley.cli.posing import is_twisty
from cayley.client import Client
from cayley.errors import BadInput, Exhausted
from cayley.formats.definitions import resolve
from cayley.notation import names
from cayley.notation.cube import to_facelets
from cayley.notation.metrics import all_moves
from cayley.notation.permutations import power
from cayley.notation.reading import layers_of, write_moves
from cayley.notation.states import write_state
from cayley.puzzles import Definition

Item = TypeVar("Item")

SHORTENING_SECONDS = 0.5
"""Of each sequence, where one is found as soon."""
POCHMANN_LINES, POCHMANN_PAIRS = 7, 5


@p.command(
    p.puzzle,
    option(
        "--length", type=int, metavar="N", help="Moves in a walk. By default, uniformly random."
    ),
    option("--count", default=1, metavar="N", help="How many states."),
    option("--seed", type=int, metavar="N", help="By default, a fresh one."),
    option("--facelets", is_flag=True, help="Print a cube as one URFDLB string."),
    option("--moves", is_flag=True, help="Print a sequence that leads from the goal to the state."),
    option("--pochmann", is_flag=True, help="Print a megaminx's random moves, as the WCA does."),
    p.goal,
    p.time("600"),
    p.server,
)
def scramble(
    facelets: bool, moves: bool, pochmann: bool, server: str | None, **request: Any
) -> None:
    """Print random states that can be solved, one a line.

    \b
    Example: cayley scramble topspin_20/4 --count 5 --seed 1
             cayley scramble 3x3x3 --moves
    """
    puzzle = request["puzzle"] = resolve(request["puzzle"])
    if facelets + moves + pochmann > 1:
        raise BadInput("choose one of --facelets, --moves and --pochmann")
    if facelets and not layers_of(puzzle):
        raise BadInput("--facelets needs a cube with the moves of cube_n")
    if pochmann:
        _say_pochmann(**request)
        return
    deadline = p.deadline(request["time"])
    request["time"] = deadline.left()
    with p.connect(server) as client:
        if moves:
            sequences = _Sequences(client, puzzle, request["goal"])
            for state in client.scramble(**request):
                say(sequences.leading_to(state, deadline.left()))
            return
        for state in _in_time(client.scramble_stream(**request), request["time"]):
            say(to_facelets(state) if facelets else write_state(state))


def _in_time(items: Generator[Item], seconds: float | None) -> Iterator[Item]:
    """The daemon may make them faster than they can be printed.

    The time counts from the first, so that a daemon's start is not charged.
    """
    with closing(items):
        end = None
        for item in items:
            end = end or monotonic() + (seconds or math.inf)
            if monotonic() > end:
                raise Exhausted("the time budget ran out", "REASON_OUT_OF_TIME")
            yield item


class _Sequences:
    """A solution, undone, uses the goal's warm tables. Without inverses the state is the goal."""

    def __init__(self, client: Client, puzzle: str | Definition, goal: str | None) -> None:
        self._client, self._puzzle = client, puzzle
        self._solved = client.scramble(puzzle, length=0, goal=goal)[0]
        if isinstance(puzzle, str):
            self._inverses = client.directory.inverses(puzzle)
        else:
            known = all_moves(puzzle)
            moves = {known[name]: name for name in puzzle.generators}
            self._inverses = {name: moves.get(power(it, -1), "") for it, name in moves.items()}

    def leading_to(self, state: list[str], most: float | None) -> str:
        undone = all(self._inverses.values())
        start, goal = (state, self._solved) if undone else (self._solved, state)
        seconds, most = SHORTENING_SECONDS, most or 600
        while True:
            result = self._client.solve(self._puzzle, start, goal=goal, time=min(seconds, most))
            if result.moves is not None:
                break
            if (most := most - seconds) <= 0:
                raise Exhausted(f"no sequence was found: {result.reason}", "REASON_OUT_OF_TIME")
            seconds *= 4
        moves = [self._inverses[it] for it in result.moves[::-1]] if undone else result.moves
        return write_moves(self._puzzle, moves, "spaced" if is_twisty(self._puzzle) else "native")


def _say_pochmann(
    puzzle: str | Definition, count: int, seed: int | None, time: float | None, **others: object
) -> None:
    """Each line ends with a turn of U that goes the way of the D before it."""
    if not isinstance(puzzle, str) or names.choice(puzzle).puzzle.strip().lower() != "megaminx":
        raise BadInput("--pochmann needs the puzzle megaminx")
    if given := [name for name, it in others.items() if it is not None]:
        raise BadInput(f"--{given[0]} does not go with --pochmann")
    chance = random.Random(seed)
    for _ in range(count):
        moves: list[str] = []
        for _ in range(POCHMANN_LINES):
            moves += (face + chance.choice(["++", "--"]) for face in "RD" * POCHMANN_PAIRS)
            moves.append("U" if moves[-1] == "D++" else "U'")
        say(" ".join(moves))
