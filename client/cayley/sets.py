"""Problem sets as jobs: what `cayley batch --detach` and `cayley watch -o` do, for programs."""

import os
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from cayley.client import Client
from cayley.formats.notes import read_note, write_note
from cayley.formats.problems import read_problems
from cayley.formats.submissions import Entry
from cayley.notation.families import asking
from cayley.puzzles import Puzzle, Row
from cayley.submission import Submission


def submit(
    client: Client, file: str | os.PathLike[str], puzzle: Puzzle | None = None, **settings: Any
) -> str:
    """Begins a batch of all its rows, with the keywords of `batch`, and gives the job's id."""
    with asking(client.directory):
        problems = read_problems(Path(file), puzzle)
        form = problems.sample or problems.dialect.form
        note = write_note(problems, range(len(problems.rows)), form)
    return client.batch_detached(problems.rows, note=note, **settings)


class SetJob:
    """The batch of a problem set, whoever began it."""

    def __init__(self, client: Client, job: str) -> None:
        info, self._client = client.job(job), client
        self._problems, self._places, self.replayable = read_note(info.note, info.id, info.rows)
        self.rows: list[Row] = [self._problems.rows[place] for place in self._places]
        """In the order of its results. Unless it is `replayable`, they have only their ids."""

    def save(self, output: str | os.PathLike[str], paths: Mapping[int, Iterable[str]]) -> None:
        """Writes the job's paths, by the index of their rows, where they beat the file's."""
        keys = [self._problems.keys[place] for place in self._places]
        judge = self._client if self.replayable else None
        submission = Submission(Path(output), self._problems, keys, judge, warnings.warn)
        submission.read()
        for index, moves in paths.items():
            submission.offer(Entry(keys[index], ".".join(moves)))
        submission.save()
