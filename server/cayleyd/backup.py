"""`cayley backup` and `cayley restore`, which work on a home's files and need no daemon.

A backup is a ZIP file. `backup.json` has its version, and the other members are named as in a home.
"""

import argparse
import json
import os
import shutil
import sqlite3
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing
from itertools import count
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from cayley.errors import CayleyError
from cayley.formats.text import plain
from cayley.home import Home
from cayleyd import settings
from cayleyd.errors import BadInput
from cayleyd.jobs.store import JobStore
from cayleyd.wire.refusals import StorageError

VERSION = 1
MANIFEST, PRIVATE, SERVED = "backup.json", "jobs.db", "server.db"


class Places:
    """Where a daemon with these settings keeps what a backup holds."""

    def __init__(self, config: str | None, database: str | None) -> None:
        home, self._config = Home(), config or os.environ.get("CAYLEY_CONFIG")
        self._folder, self._database = home.host().path, database
        self.files = {
            "cayley.toml": Path(self._config or home.settings),
            "tokens.json": home.tokens,
            "owner.json": home.owner_token,
        }

    def databases(self) -> dict[str, Path]:
        named = self._database or settings.read(self._config, os.environ, {}, False).database
        return {PRIVATE: self._folder / PRIVATE, SERVED: Path(named or self._folder / SERVED)}


def back_up(places: Places, output: Path) -> Iterator[str]:
    """Each database is copied as it stands at one moment, while its daemon goes on."""
    files = {name: path for name, path in places.files.items() if path.exists()}
    databases = {name: path for name, path in places.databases().items() if path.exists()}
    if not files and not databases:
        raise BadInput(f"there are no jobs, tokens or settings in {Home().state}")
    if output.exists() and not _is_backup(output):
        raise BadInput(f"{output} is there already, and is no backup: give -o another name")
    if not output.parent.is_dir():
        raise BadInput(f"cannot write {output}: there is no folder {output.parent}")
    jobs = 0
    with tempfile.TemporaryDirectory(prefix=".cayley-", dir=output.parent) as scratch:
        (draft := Path(scratch, "draft")).touch(mode=0o600)
        with draft.open("wb") as file:
            with ZipFile(
                file, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
            ) as backup:
                backup.writestr(MANIFEST, json.dumps({"version": VERSION}))
                for name, path in databases.items():
                    jobs += _copy(path, copy := Path(scratch, name))
                    backup.write(copy, name)
                for name, path in files.items():
                    backup.write(path, name)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(output.resolve())
    yield ", ".join([f"{output} holds {jobs} job{'s' * (jobs != 1)}", *files])


def _copy(path: Path, copy: Path) -> int:
    try:
        with (
            closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=rw", uri=True)) as source,
            closing(sqlite3.connect(copy)) as target,
        ):
            source.backup(target)
            if target.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
                raise sqlite3.DatabaseError("it fails SQLite's check")
            return int(target.execute("SELECT count(*) FROM jobs WHERE kind != ''").fetchone()[0])
    except sqlite3.Error as error:
        raise StorageError(f"cannot copy {path}: {error}") from None


def _is_backup(path: Path) -> bool:
    try:
        with ZipFile(path) as backup:
            return MANIFEST in backup.namelist()
    except (BadZipFile, IsADirectoryError):
        return False


def restore(places: Places, file: Path) -> Iterator[str]:
    """Adds the jobs that are missing. A file that is there stays, and so does a revocation."""
    (home := Home().state).mkdir(mode=0o700, parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(prefix=".restoring-", dir=home) as scratch,
        ExitStack() as held,
    ):
        found = _unpacked(file, Path(scratch), [*places.files, PRIVATE, SERVED])
        saved = {
            it: held.enter_context(closing(JobStore(found[it])))
            for it in (PRIVATE, SERVED)
            if it in found
        }
        for name, path in places.files.items():
            if name in found:
                yield _put(found[name].read_bytes(), path)
        for name, path in places.databases().items():
            if name in saved:
                with closing(JobStore(path, "stop it first, with `cayley stop`")) as store:
                    added, there = store.merge(saved[name], renewed=True)
                yield f"{path}: {added} job{'s' * (added != 1)} added, and {there} there already"


def _unpacked(file: Path, folder: Path, names: list[str]) -> dict[str, Path]:
    """Only members with these names are read, so none can say where it goes."""
    try:
        with ZipFile(file) as backup:
            if (version := json.loads(backup.read(MANIFEST))["version"]) != VERSION:
                raise BadInput(f"{file} has version {version!r}, and this release reads {VERSION}")
            found = {name: folder / name for name in names if name in backup.namelist()}
            for name, path in found.items():
                with backup.open(name) as source, path.open("xb") as target:
                    shutil.copyfileobj(source, target)
    except (BadZipFile, EOFError, KeyError, TypeError, json.JSONDecodeError, zlib.error) as error:
        raise BadInput(f"{file} is no backup, or is damaged: {error}") from None
    return found


def _put(content: bytes, path: Path) -> str:
    beside = (path.with_name(f"{path.name}.{number}.restored") for number in count(1))
    free = (it for it in beside if not it.exists() or it.read_bytes() == content)
    target = path if not path.exists() or path.read_bytes() == content else next(free)
    if not target.exists():
        with open(target, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(content)
    return f"{path}: restored" if target == path else f"{path} is kept: the backup's is in {target}"


def main() -> int:
    parser = argparse.ArgumentParser("python -m cayleyd.backup", description=__doc__)
    parser.add_argument("action", choices=["backup", "restore"])
    parser.add_argument("file", type=Path)
    parser.add_argument("--config")
    parser.add_argument("--database")
    asked = parser.parse_args()
    act = back_up if asked.action == "backup" else restore
    try:
        for line in act(Places(asked.config, asked.database), asked.file):
            print(plain(line))
    except (BadInput, CayleyError, StorageError, OSError) as refusal:
        print(plain(f"error: {refusal}"), file=sys.stderr)
        return 4 if isinstance(refusal, StorageError) else 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
