"""What a puzzle's name says: its family, its sizes, and the moves that count."""

import re
from functools import lru_cache
from typing import NamedTuple

METRICS = {
    "given": "each listed move counts 1",
    "qtm": "each move and its inverse count 1",
    "htm": "each power of a move counts 1",
    "stm": "each power of a move, a cube's inner layers too, counts 1",
}
SUFFIX = re.compile(rf":({'|'.join(METRICS)})(?::([^:]+))?$", re.IGNORECASE)
MEMBER = re.compile(r"([a-z][a-z_ -]*?)[_ -]?([0-9]{1,5}(?:[/x_,][0-9]{1,5}){0,3})")
CUBERS = re.compile(
    r" *([0-9]{1,3})[x\N{MULTIPLICATION SIGN}]\1(?:[x\N{MULTIPLICATION SIGN}]\1)? *", re.IGNORECASE
)
LONGEST = 200


class Choice(NamedTuple):
    """The parts of `cube_2:htm:R,U,F`. An empty one was not given."""

    puzzle: str
    metric: str = ""
    moves: tuple[str, ...] = ()


class Member(NamedTuple):
    family: str
    sizes: tuple[int, ...]


def choice(name: str) -> Choice:
    """`3x3x3` is `cube_3:htm`."""
    found = Choice(name)
    if suffix := SUFFIX.search(name):
        moves = re.findall(r"(?:\[[^][]*\]|[^,\s])+", suffix[2] or "")
        found = Choice(name[: suffix.start()], suffix[1].lower(), tuple(moves))
    if cube := CUBERS.fullmatch(found.puzzle):
        return Choice(f"cube_{cube[1]}", found.metric or "htm", found.moves)
    return found


def is_cubers(name: str) -> bool:
    """Whether it is a cube's name as cubers write it."""
    return CUBERS.fullmatch(name.partition(":")[0]) is not None


def is_sizeless(name: str) -> bool:
    """As those of the twisty puzzles that are no cubes are."""
    return choice(name).puzzle.strip().isalpha()


def member(name: str) -> Member:
    """The family that a name claims, or an empty one. Only the daemon knows whether it exists."""
    return _member(name if len(name) <= LONGEST else choice(name).puzzle.strip()[: LONGEST + 1])


@lru_cache(64)
def _member(name: str) -> Member:
    name = choice(name).puzzle.strip().lower()
    if len(name) > LONGEST or not (parts := MEMBER.fullmatch(name)):
        return Member("", ())
    return Member(re.sub("[ -]", "_", parts[1]), tuple(map(int, re.findall("[0-9]+", parts[2]))))
