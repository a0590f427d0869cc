"""The record of jobs and their events, in SQLite.

Every commit survives the death of the process. One that is `synced` also survives a power cut.
Nothing here ever repairs, replaces or removes a database that it cannot read.
"""

import logging
import secrets
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, fields, replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from cayley.locks import lock_path, try_lock
from cayley.v1 import errors_pb2, jobs_pb2
from cayleyd.wire.refusals import StorageError

VERSION = 1
APPLICATION = int.from_bytes(b"Cayl")
SCHEMA = f"""
BEGIN;
CREATE TABLE jobs (
    number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, user TEXT NOT NULL,
    kind TEXT NOT NULL, digest BLOB NOT NULL, created REAL NOT NULL, subject TEXT NOT NULL,
    rows INTEGER NOT NULL, seconds REAL NOT NULL, state INTEGER NOT NULL, spent REAL NOT NULL,
    solved INTEGER NOT NULL, length INTEGER NOT NULL, sequence INTEGER NOT NULL,
    crashes INTEGER NOT NULL, reason INTEGER NOT NULL, error TEXT NOT NULL, expires REAL
);
CREATE INDEX expiry ON jobs (expires);
CREATE TABLE requests (job INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE, data BLOB);
CREATE TABLE notes (job INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE, data BLOB);
CREATE TABLE events (
    job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE, sequence INTEGER NOT NULL,
    topic INTEGER, data BLOB NOT NULL, PRIMARY KEY (job, sequence)
);
CREATE UNIQUE INDEX topics ON events (job, topic) WHERE topic IS NOT NULL;
PRAGMA application_id = {APPLICATION};
PRAGMA user_version = {VERSION};
COMMIT;
"""
CHECKED_BYTES = 64 << 20
"""Checking a larger database would delay the start. Its damage is reported where it is met."""
PAGE_BYTES = 1 << 20
"""A reader takes about this much at a time, and holds nothing else."""
EXPIRED_AT_ONCE, INSERTED_AT_ONCE = 500, 256
PROBE_BYTES = 1 << 16

log = logging.getLogger(__name__)


@dataclass
class Entry:
    """A row of the table `jobs`."""

    id: str
    user: str
    kind: str
    digest: bytes
    """Of the request, which tells a retry from another use of the id."""
    created: float
    subject: str = ""
    rows: int = 0
    seconds: float = 0.0
    state: jobs_pb2.JobState.ValueType = jobs_pb2.JOB_STATE_QUEUED
    spent: float = 0.0
    solved: int = 0
    length: int = 0
    sequence: int = 1
    """Of its last event. The first, `job`, is implied."""
    crashes: int = 0
    reason: errors_pb2.Reason.ValueType = errors_pb2.REASON_UNSPECIFIED
    error: str = ""
    expires: float | None = None
    """None until it has ended."""
    number: int | None = None
    """None until it is stored."""


class Stored(NamedTuple):
    """An encoded report. It replaces the job's earlier one with its topic, if it has a topic."""

    sequence: int
    topic: int | None
    data: bytes


NAMES = [field.name for field in fields(Entry)]
CHANGING = NAMES[NAMES.index("state") : NAMES.index("number")]
SELECT = f"SELECT {', '.join(NAMES)} FROM jobs"
INSERT = f"INSERT INTO jobs ({', '.join(NAMES)}) VALUES ({', '.join(f':{it}' for it in NAMES)})"
UPDATE = f"UPDATE jobs SET {', '.join(f'{it} = :{it}' for it in CHANGING)} WHERE number = :number"


class JobStore:
    """One process has it open, whose threads share it. Any method may raise `StorageError`."""

    def __init__(self, path: Path, remedy: str = "give each a --database") -> None:
        """`remedy` is what to say if a daemon has it."""
        self.failing = True
        """Whether it has failed since it was last opened or probed."""
        self._path, self._lock, self._synced = path, threading.Lock(), False
        self._damage_seen = False
        with ExitStack() as opened, self._using():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not try_lock(opened.enter_context(lock_path(path).open("ab"))):
                raise StorageError(f"{path} is in use by another daemon: {remedy}")
            if not path.exists():
                path.touch(mode=0o600)
            self._database = sqlite3.connect(path, timeout=1, check_same_thread=False)
            opened.callback(self._database.close)
            self._prepare()
            self._opened, self.failing = opened.pop_all(), False

    def _prepare(self) -> None:
        def read(pragma: str) -> object:
            return self._database.execute(f"PRAGMA {pragma}").fetchone()[0]

        fresh, version = not read("schema_version"), read("user_version")
        if not fresh and read("application_id") != APPLICATION:
            raise StorageError(f"{self._path} is not a database of jobs: name another --database")
        if not fresh and version != VERSION:
            raise StorageError(
                f"{self._path} has schema version {version}, and this release reads {VERSION}: "
                "install the newer release that wrote it, or name another --database"
            )
        if self._path.stat().st_size <= CHECKED_BYTES and read("quick_check(1)") != "ok":
            raise self._damaged("it fails SQLite's check")
        self._database.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;"
            "PRAGMA journal_size_limit = 16777216; PRAGMA secure_delete = FAST;"
            + (SCHEMA if fresh else "")
        )

    def close(self) -> None:
        with self._lock:
            self._opened.close()

    def save(
        self,
        entry: Entry,
        events: Sequence[Stored] = (),
        *,
        synced: bool,
        request: bytes | None = None,
        note: bytes = b"",
    ) -> int:
        """One transaction. Gives the job's number. The request is kept until the job ends."""
        with self._writing(synced) as run:
            if (number := entry.number) is None:
                number = run.execute(INSERT, vars(entry)).lastrowid or 0
                if request is not None:
                    run.execute("INSERT INTO requests VALUES (?, ?)", (number, request))
                if note:
                    run.execute("INSERT INTO notes VALUES (?, ?)", (number, note))
            else:
                run.execute(UPDATE, vars(entry))
                if entry.expires is not None:
                    run.execute("DELETE FROM requests WHERE job = ?", (number,))
            for first in range(0, len(events), INSERTED_AT_ONCE):
                some = events[first : first + INSERTED_AT_ONCE]
                rows = ", ".join([f"({number:d}, ?, ?, ?)"] * len(some))
                run.execute(f"INSERT OR REPLACE INTO events VALUES {rows}", [*chain(*some)])
        return number

    def absorb(self, path: Path) -> None:
        """Takes over the jobs of another database, and then removes it."""
        with closing(JobStore(path)) as other:
            self.merge(other)
        path.unlink()

    def merge(self, other: "JobStore", renewed: bool = False) -> tuple[int, int]:
        """Adds the jobs that it lacks, and says how many it added and how many it had.

        If `renewed`, an ended job is kept as long from now as it was to be from its creation.
        """
        entries = other._entries("ORDER BY number")
        for entry in (lacking := [it for it in entries if self.find(it.id) is None]):
            events = [event for page in other.pages(entry, 0) for event in page]
            request, note = other.request(entry) or None, other.note(entry)
            moved = replace(entry, number=None)
            if renewed and entry.expires is not None:
                moved.expires = time.time() + entry.expires - entry.created
            self.save(moved, events, synced=entry is lacking[-1], request=request, note=note)
        added, jobs = (sum(bool(it.kind) for it in some) for some in (lacking, entries))
        return added, jobs - added

    def find(self, id: str) -> Entry | None:
        return next(iter(self._entries("WHERE id = ?", id)), None)

    def unfinished(self) -> list[Entry]:
        return self._entries("WHERE expires IS NULL ORDER BY number")

    def latest(self, user: str | None, count: int) -> list[Entry]:
        """Ended jobs, newest first, of one user or of all."""
        where = "WHERE +expires IS NOT NULL AND user = coalesce(?, user)"
        return self._entries(f"{where} ORDER BY number DESC LIMIT ?", user, count)

    def request(self, entry: Entry) -> bytes:
        return self._blob("SELECT data FROM requests WHERE job = ?", entry)

    def note(self, entry: Entry) -> bytes:
        return self._blob("SELECT data FROM notes WHERE job = ?", entry)

    def pages(self, entry: Entry, after: int) -> Iterator[list[Stored]]:
        """The events up to the entry's last, less those that are replaced before they are read."""
        query = "SELECT sequence, topic, data FROM events WHERE job = ? AND sequence > ? ORDER BY 1"
        while after < entry.sequence:
            page, size = [], 0
            with self._using(), closing(self._database.cursor()) as cursor:
                for row in cursor.execute(query, (entry.number, after)):
                    page.append(Stored(*row))
                    if (size := size + len(page[-1].data)) >= PAGE_BYTES:
                        break
            if not page:
                return
            after = page[-1].sequence
            yield page

    def expire(self) -> None:
        """Removes some of the jobs whose time is up: few enough that nobody waits long."""
        with self._using():
            query = "SELECT number FROM jobs WHERE expires < ? LIMIT ?"
            numbers = self._database.execute(query, (time.time(), EXPIRED_AT_ONCE)).fetchall()
        if numbers:
            with self._writing(synced=False) as run:
                run.executemany("DELETE FROM jobs WHERE number = ?", numbers)

    def probe(self) -> None:
        """Finds out whether a job could be stored now, by storing one that has expired."""
        if self._damage_seen:
            return
        with suppress(StorageError), self._using():
            self._database.execute("PRAGMA wal_checkpoint")  # so that the log's room is reused
        with suppress(StorageError):
            trial = Entry(secrets.token_hex(), "", "", bytes(PROBE_BYTES), 0, expires=0)
            self.save(trial, synced=True)
            self.failing = False

    def _entries(self, clause: str, *values: object) -> list[Entry]:
        with self._using():
            return [Entry(*row) for row in self._database.execute(f"{SELECT} {clause}", values)]

    def _blob(self, query: str, entry: Entry) -> bytes:
        with self._using():
            row = self._database.execute(query, (entry.number,)).fetchone()
        return row[0] if row else b""

    @contextmanager
    def _writing(self, synced: bool) -> Iterator[sqlite3.Connection]:
        with self._using():
            if synced != self._synced:
                self._database.execute(f"PRAGMA synchronous = {'FULL' if synced else 'NORMAL'}")
                self._synced = synced
            with self._database:
                yield self._database

    @contextmanager
    def _using(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except (sqlite3.Error, OSError) as error:
                if not self.failing:
                    log.error("storage failed", extra={"cause": str(error)})
                self.failing = True
                if type(error) is sqlite3.DatabaseError:
                    raise self._damaged(str(error)) from None
                cause = error.strerror if isinstance(error, OSError) else error
                raise StorageError(f"cannot keep jobs in {self._path}: {cause}") from None

    def _damaged(self, sign: str) -> StorageError:
        self._damage_seen = True
        return StorageError(
            f"{self._path} is damaged ({sign}): restore it, or move it aside to start with no jobs"
        )
