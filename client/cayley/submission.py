"""Submissions that only get better: their rows are judged, merged and saved as they improve."""

import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

from cayley.client import Client
from cayley.errors import BadInput
from cayley.formats.problems import ProblemSet, state_key
from cayley.formats.submissions import Entry, write_submission

SHORTEST_PAUSE = 0.5
SAVING_SHARE = 0.02
"""The part of the time that may go into rewriting the file. Less puts more at stake in a crash."""


def faults(client: Client, problems: ProblemSet, entries: Sequence[Entry]) -> list[str | None]:
    """For each entry why it is wrong, or None if it is right or is marked as unsolved."""
    found: list[str | None] = [None] * len(entries)
    played = {}
    for index, entry in enumerate(entries):
        if (row := problems.by_key.get(entry.key)) is None:
            found[index] = f"{problems.path} has no such row"
        elif entry.state and state_key(entry.state) != state_key(row.state):
            found[index] = f"its state is not the one in {problems.path}"
        elif entry.path is not None:
            played[index] = replace(row, moves=entry)
    for index, fault in zip(played, client.verify(played.values()), strict=True):
        found[index] = fault
    return found


def shortest(entries: Iterable[Entry]) -> dict[str, Entry]:
    """The first of the shortest entries for each key."""
    best: dict[str, Entry] = {}
    for entry in entries:
        if entry.beats(best.get(entry.key)):
            best[entry.key] = entry
    return best


class Saver:
    """Keeps the best entries, and any file up to date with them at a small and bounded cost."""

    def __init__(
        self, path: Path | None, problems: ProblemSet, entries: Mapping[str, Entry]
    ) -> None:
        self.entries = dict(entries)
        self.path, self._problems = path, problems
        self._saved: Mapping[str, Entry] | None = None
        self._changed, self._closed = threading.Event(), threading.Event()
        self._failure: BadInput | None = None
        self._thread = threading.Thread(target=self._keep_saving, name="saver", daemon=True)

    def offer(self, entry: Entry) -> None:
        if self._failure:
            raise self._failure
        if entry.beats(self.entries.get(entry.key)):
            self.entries[entry.key] = entry
            self._changed.set()

    def __enter__(self) -> Self:
        """Saves at once, so that a file that cannot be written costs no search."""
        self._save()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._thread.join()
        self._save()

    def _save(self) -> None:
        if self.path and (entries := self.entries.copy()) != self._saved:
            write_submission(self.path, self._problems, entries)
            self._saved = entries

    def _keep_saving(self) -> None:
        pause = SHORTEST_PAUSE
        while not self._closed.wait(pause):
            if self._changed.is_set():
                self._changed.clear()
                began = time.thread_time()
                try:
                    self._save()
                except BadInput as failure:
                    self._failure = failure
                    return
                pause = max(SHORTEST_PAUSE, (time.thread_time() - began) / SAVING_SHARE)
