"""What the benchmarks of cycle intersection share: cayleyR's settings, and a timed solve."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from cayley import Client, Row
from cayley.events import Result, Round
from cayley.formats.problems import read_problems

CAYLEYR_HUB: dict[str, object] = {
    "levels": 200,
    "hubs": 7,
    "random_hubs": 3,
    "word_length": 25,
    "samples": 400,
    "top": 100,
    "ranking": "longest,most_unique",
    "distance": "manhattan",
    "steering": "bridges",
    "closest": 1,
    "rounds": 150,
    "ptr": 3,
    "opd": True,
    "cycle_limit": 1_000_000,
    "hop_depth": 8,
}
"""The settings of cayleyR's own benchmarks."""


@dataclass(frozen=True)
class Trial:
    moves: list[str] | None
    rounds: int
    seconds: float
    """As the client waits, until the call ends."""

    @property
    def length(self) -> int | str:
        return "no path" if self.moves is None else len(self.moves)


def topspin_rows(data: Path, ids: str) -> list[Row]:
    return read_problems(data / "topspin" / "puzzles.csv").select(ids)


def trial(
    client: Client,
    row: Row,
    method: str,
    options: Mapping[str, object],
    seconds: float = 30,
    seed: int = 0,
    device: str = "cpu",
) -> Trial:
    began = time.perf_counter()
    *events, result = client.solve_stream(
        row.puzzle,
        row.state,
        goal=row.goal,
        method=method,
        time=seconds,
        seed=seed,
        device=device,
        options=options,
    )
    waited = time.perf_counter() - began
    assert isinstance(result, Result)
    return Trial(result.moves, sum(isinstance(event, Round) for event in events), waited)


def solved(trials: list[Trial]) -> str:
    return f"{len(lengths(trials))} of {len(trials)}"


def lengths(trials: list[Trial]) -> list[int]:
    return [len(one.moves) for one in trials if one.moves is not None]


def mean_length(trials: list[Trial]) -> float | str:
    found = lengths(trials)
    return sum(found) / len(found) if found else ""
