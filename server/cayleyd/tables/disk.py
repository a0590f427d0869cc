"""The cache of tables on disk.

A file is named by the SHA-256 of its table's identity, and holds, little-endian:

    8 bytes   the magic `CAYLEYTB`
    4 bytes   the format version
    8 bytes   the length of the contents
    8 bytes   the XXH3 checksum of the name and the contents
    ...       the contents

The contents are plain bytes or, for a table of several arrays, those in numpy's `npz` format.

A file that fails any of these checks counts as missing, so its table is built again. The cache is
an aid: when it cannot be written, solving goes on without it.
"""

import hashlib
import io
import logging
import os
import struct
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import xxhash
from numpy.typing import NDArray

from cayley.version import __version__
from cayleyd.errors import OutOfMemory
from cayleyd.native.budget import Budget

MAGIC = b"CAYLEYTB"
VERSION = 1
HEADER = struct.Struct("<8sIQQ")
SLICE = 32 << 20
"""Bytes moved between looks at the clock."""
DEFAULT_LIMIT = 16 << 30
LEAST_SECONDS = 0.01
"""Arrays that are made sooner are not worth a file."""

Arrays: TypeAlias = Sequence[NDArray[Any]]

log = logging.getLogger(__name__)


class Disk:
    """With no directory, nothing is kept. Past `limit` bytes, the least recently used files go."""

    def __init__(self, directory: Path | None, limit: int = DEFAULT_LIMIT) -> None:
        self._directory = directory
        self._limit = limit

    def load(self, identity: bytes, contents: memoryview, budget: Budget) -> bool:
        """Fills `contents`, and says whether what it now holds is the sound table."""
        if self._directory is None:
            return False
        path = self._directory / _name(identity)
        checksum = xxhash.xxh3_64(path.name.encode())
        try:
            with path.open("rb") as file:
                header = file.read(HEADER.size)
                for part in _slices(contents):
                    budget.check()
                    if file.readinto(part) != len(part):
                        return False
                    checksum.update(part)
        except OSError:
            return False
        with suppress(OSError):
            os.utime(path)
        return header == HEADER.pack(MAGIC, VERSION, len(contents), checksum.intdigest())

    def save(self, identity: bytes, contents: memoryview, budget: Budget) -> None:
        if self._directory is None or len(contents) > self._limit:
            return
        name = _name(identity)
        checksum = xxhash.xxh3_64(name.encode())
        try:
            self._directory.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self._directory) as scratch:
                with Path(scratch, name).open("wb") as file:
                    file.seek(HEADER.size)
                    for part in _slices(contents):
                        if budget.expired:
                            return
                        checksum.update(part)
                        file.write(part)
                    file.seek(0)
                    file.write(HEADER.pack(MAGIC, VERSION, len(contents), checksum.intdigest()))
                Path(scratch, name).replace(self._directory / name)
            self._trim(self._directory)
        except OSError as error:
            log.warning("a table could not be cached: %s", error)

    def arrays(
        self,
        identity: str,
        make: Callable[[], Arrays],
        budget: Budget,
        lasting: Callable[[], bool] = lambda: True,
    ) -> Arrays:
        """Those on disk, or else new ones, which are saved if they are then called `lasting`.

        They come from searches that any release may tune, so each release has files of its own.
        """
        if (found := self.stored(identity, budget)) is not None:
            return found
        began, made = budget.elapsed, make()
        if budget.elapsed - began >= LEAST_SECONDS and lasting():
            self.store(identity, made, budget)
        return made

    def store(self, identity: str, arrays: Arrays, budget: Budget) -> None:
        if self._directory is not None:
            with suppress(OutOfMemory), budget.memory.lease(sum(it.nbytes for it in arrays)):
                np.savez(contents := io.BytesIO(), *arrays)
                self.save(of_release(identity), contents.getbuffer(), budget)

    def holds(self, identity: str) -> bool:
        """Whether `stored` is likely to find it."""
        return bool(self._directory and (self._directory / _name(of_release(identity))).exists())

    def scratch(self) -> Path:
        """A folder for large files that last no longer than a request."""
        if self._directory:
            with suppress(OSError):
                self._directory.mkdir(parents=True, exist_ok=True)
                return self._directory
        return Path(tempfile.gettempdir())

    def stored(self, identity: str, budget: Budget) -> Arrays | None:
        """What `store` has saved, if it has."""
        if self._directory is None:
            return None
        key = of_release(identity)
        with suppress(OSError, OutOfMemory):
            size = max(0, (self._directory / _name(key)).stat().st_size - HEADER.size)
            with budget.memory.lease(3 * size):
                if self.load(key, contents := memoryview(bytearray(size)), budget):
                    with np.load(io.BytesIO(contents)) as arrays:
                        return list(arrays.values())
        return None

    def _trim(self, directory: Path) -> None:
        files = [(path.stat(), path) for path in directory.rglob("*.table")]
        excess = sum(status.st_size for status, _ in files) - self._limit
        for status, path in sorted(files, key=lambda file: file[0].st_mtime):
            if excess <= 0:
                return
            path.unlink(missing_ok=True)
            excess -= status.st_size


def of_release(identity: str) -> bytes:
    return f"{__version__} {identity}".encode()


def _name(identity: bytes) -> str:
    return f"{hashlib.sha256(identity).hexdigest()}.table"


def _slices(contents: memoryview) -> list[memoryview]:
    return [contents[at : at + SLICE] for at in range(0, len(contents), SLICE)]
