"""Submissions that only get better: their rows are replayed, merged and saved as they improve."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Self

from cayley.client import Client
from cayley.encoding import past_most_moves
from cayley.errors import BadInput, CayleyError, ServerError
from cayley.formats.cells import from_cell
from cayley.formats.dialects import STATE_COLUMNS, Form
from cayley.formats.problems import ProblemSet, state_key
from cayley.formats.submissions import Entry, Layout, Sheet, parse_submission
from cayley.formats.text import decoded
from cayley.formats.writing import Output
from cayley.puzzles import Row

SHORTEST_PAUSE = 0.5
SAVING_SHARE = 0.02
"""The part of the time that may go into rewriting the file. Less puts more at stake in a crash."""
NOT_REPLAYED = "it cannot be replayed"


def faults(client: Client | None, problems: ProblemSet, sheet: Sheet) -> dict[int, str]:
    """Why each wrong row is wrong, by its place. One that is marked as unsolved is not wrong."""
    found = {it.row: f"{problems.path} has no such row" for it in sheet.entries if it.key is None}
    found |= _other_states(problems, sheet)
    return found | _replay(client, problems, [it for it in sheet.entries if it.row not in found])


def _other_states(problems: ProblemSet, sheet: Sheet) -> dict[int, str]:
    """The rows that repeat a state, and not their problem's."""
    if not (states := sheet.column(problems.dialect.state)) or sheet.form.key in STATE_COLUMNS:
        return {}
    return {
        entry.row: f"its state is not the one in {problems.path}"
        for entry, state in zip(sheet.entries, states, strict=True)
        if state and entry.key is not None
        if (own := problems.states[problems.places[entry.key]]) not in ("", state)
        if state_key(own) != state_key(from_cell(state))
    }


def _replay(
    client: Client | None, problems: ProblemSet, entries: Iterable[Entry]
) -> dict[int, str]:
    found, played = {}, {}
    for entry in entries:
        if entry.key is None or entry.length is None:
            continue
        if fault := past_most_moves(entry.length) if client else NOT_REPLAYED:
            found[entry.row] = fault
        else:
            played[entry.row] = with_path(problems.rows[problems.places[entry.key]], entry)
    verdicts = client.verify(played.values()) if client and played else []
    return found | {row: fault for row, fault in zip(played, verdicts, strict=True) if fault}


def with_path(row: Row, entry: Entry) -> Row:
    if entry.path is None:
        return row
    return Row(row.puzzle, row.state, row.goal, row.wildcards, entry, row.id)


def shortest(entries: Iterable[Entry]) -> dict[str, Entry]:
    """The first of the shortest entries for each key."""
    best: dict[str, Entry] = {}
    for entry in entries:
        if entry.key is not None and entry.beats(best.get(entry.key)):
            best[entry.key] = entry
    return best


class Submission:
    """The best valid paths for some problems, and a file that others may be writing too.

    Each save reads the file again. Its rows for these problems are replayed before they are
    trusted, and its other rows are carried over as they are. Before a row is dropped for being
    wrong the file is copied, since it may be right for another puzzle.
    """

    def __init__(
        self,
        path: Path | None,
        problems: ProblemSet,
        keys: Iterable[str],
        client: Client | None,
        warn: Callable[[str], None],
        keeps_strangers: bool = True,
    ) -> None:
        """With no `client` no row can be replayed, and only the offered paths are trusted.

        Strangers are the file's rows that name none of the problems.
        """
        self._output = Output(path) if path else None
        self.best = {key: Entry(key, None) for key in keys}
        self.rejected = 0
        self.changed = True
        """Whether a save would have something of its own to add."""
        self._problems, self._client, self._warn = problems, client, warn
        self._keeps_strangers = keeps_strangers
        self._offering = threading.Lock()
        self._content = b""
        """What the file held when it was last read or written."""
        self._loses_text = False
        """Whether a save would drop something of the file's, and so would first copy it."""
        self._take(self._parse(b""))

    @property
    def form(self) -> Form:
        return self._layout.form

    def offer(self, entry: Entry, wins_ties: bool = False) -> None:
        """Takes a valid path, if it is the shortest so far."""
        assert entry.key is not None
        with self._offering:
            best = self.best[entry.key]
            if not best.beats(entry) if wins_ties else entry.beats(best):
                self.best[entry.key], self.changed = entry, True

    def read(self) -> None:
        """Takes the file's valid rows. A file that is no submission is refused."""
        if self._output:
            sheet = self._parse(content := self._output.read())
            if self._client:  # or else the rows are judged by the paths that are still to come
                self._take(sheet)
                self._content = content

    def add(self, sheet: Sheet) -> None:
        """Takes the valid paths of another file."""
        wrong = faults(self._client, self._problems, sheet)
        self._reject(sheet, wrong)
        for entry in sheet.entries:
            if entry.row not in wrong:
                self.offer(entry)

    def save(self) -> None:
        if not self._output:
            return
        self._catch_up(self._output)  # most of the replaying, while others need not wait
        if not self.changed:
            return
        with self._output.locked():
            self._catch_up(self._output)
            with self._offering:
                best, self.changed = self._others | self.best, False
            try:
                self._write(
                    self._output, self._layout.encoded(best, self._sources, self._strangers)
                )
            except BaseException:
                self.changed = True
                raise

    def save_last(self) -> None:
        """Saves even if the daemon is gone, or is too busy to replay what others have written."""
        try:
            self.save()
        except ServerError:
            self._client = None
            self.save()

    def _write(self, output: Output, content: bytes) -> None:
        if content != self._content:
            if self._loses_text:
                self._warn(f"{output.path} is kept as it was in {output.back_up()}")
            output.replace(content)
            self._content, self._loses_text = content, False

    def _parse(self, content: bytes) -> Sheet:
        problems, path = self._problems, self._output.path if self._output else Path()
        if content and (text := decoded(content, path)).strip():
            return parse_submission(path, text, problems)
        return Sheet(path, problems.sample or problems.dialect.form)

    def _catch_up(self, output: Output) -> None:
        if (content := output.read()) != self._content:
            try:
                sheet, readable = self._parse(content), True
            except BadInput as error:
                self._warn(str(error))
                sheet, readable = self._parse(b""), False
            self._take(sheet)
            self._content, self.changed = content, True
            self._loses_text |= not readable

    def _reject(self, sheet: Sheet, wrong: dict[int, str]) -> None:
        self.rejected += len(wrong)
        if doubted := [row for row in wrong if wrong[row] is NOT_REPLAYED]:
            self._warn(f"{len(doubted):,} of the rows in {sheet.path} cannot be replayed")
        for row in sorted(wrong.keys() - doubted):
            self._warn(f"rejected {sheet.place(sheet.entries[row])}: {wrong[row]}")

    def _take(self, sheet: Sheet) -> None:
        self._reject(sheet, wrong := self._judge(sheet))
        right = [entry for entry in sheet.entries if entry.row not in wrong]
        valid = shortest(right)
        for key, entry in valid.items():
            if key in self.best:
                self.offer(entry, wins_ties=True)
        self._others = {key: entry for key, entry in valid.items() if key not in self.best}
        self._strangers = [entry for entry in right if entry.key is None]
        self._sources = shortest(sheet.entries) | valid
        self._layout = layout = Layout(self._problems, sheet)
        self._loses_text = (
            bool(wrong)
            or sheet.titled
            or any(
                layout.remarks(entry) != layout.remarks(source)
                for entry in right
                if entry.key is not None and (source := self._sources[entry.key]) is not entry
            )
        )

    def _judge(self, sheet: Sheet) -> dict[int, str]:
        """As `faults`, for the rows that compete: with one of `best`, or with each other."""
        problems = self._problems
        repeats = Counter(entry.key for entry in sheet.entries)
        strangers, wrong = repeats.pop(None, 0), _other_states(problems, sheet)
        of_another_set = 0 < len(wrong) == len(sheet.entries) - strangers
        if of_another_set or not self._keeps_strangers:
            lacking = f"{problems.path} has no such row"
            wrong |= {entry.row: lacking for entry in sheet.entries if entry.key is None}
        competing = (
            entry
            for entry in sheet.entries
            if entry.key is not None and entry.row not in wrong
            if (
                entry.path != self.best[entry.key].path
                if entry.key in self.best
                else repeats[entry.key] > 1
            )
        )
        return wrong | _replay(self._client, problems, competing)


class Saver:
    """Keeps a submission's file up to date at a small and bounded cost."""

    def __init__(self, submission: Submission, meanwhile: bool = True) -> None:
        """It saves at its end, and also `meanwhile`."""
        self.submission, self._meanwhile = submission, meanwhile
        self._closed = threading.Event()
        self._failure: CayleyError | None = None
        self._thread = threading.Thread(target=self._keep_saving, name="saver", daemon=True)

    def offer(self, entry: Entry) -> None:
        if self._failure:
            raise self._failure
        self.submission.offer(entry)

    def __enter__(self) -> Self:
        """Saves at once, so that a file that cannot be written costs no search."""
        if self._meanwhile:
            self._save()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._thread.join()
        self.submission.save_last()

    def _save(self) -> None:
        began = time.thread_time()
        with suppress(ServerError):  # the next save may find the daemon again
            self.submission.save()
        self._pause = max(SHORTEST_PAUSE, (time.thread_time() - began) / SAVING_SHARE)

    def _keep_saving(self) -> None:
        try:
            while self._meanwhile and not self._closed.wait(self._pause):
                if self.submission.changed:
                    self._save()
        except CayleyError as failure:
            self._failure = failure
