"""The one writer of users' files: under a lock, in one step, and never over an input."""

import fcntl
import os
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from cayley.errors import BadInput
from cayley.formats.text import input_at


class Output:
    """A file to be written. It is refused if it is one that the command has read so far."""

    def __init__(self, path: Path) -> None:
        self.path, self._target = path, Path(os.path.realpath(path))
        if source := input_at(path):
            raise BadInput(f"cannot write {path}: it is the input {source}. Give -o another name")
        with self._failing():
            if self._target.exists() and not self._target.is_file():
                raise BadInput(f"cannot write {path}: it is not a plain file")
            if not self._target.parent.is_dir():
                raise BadInput(f"cannot write {path}: there is no folder {self._target.parent}")

    def read(self) -> bytes:
        """What it holds now: nothing, if it is not there."""
        with self._failing(), suppress(FileNotFoundError):
            return self._target.read_bytes()
        return b""

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps other writers out, until `replace` has been called or the block ends.

        The lock is on the file itself or, while there is none, on its folder, so that nothing is
        left behind. Whoever waited for a file that has since been replaced tries again.
        """
        while True:
            with self._failing():
                held = self._lockable()
                # NFS locks only what is open for writing.
                writable = held.is_file() and os.access(held, os.W_OK)
                descriptor = os.open(held, os.O_RDWR if writable else os.O_RDONLY)
            try:
                with self._failing():
                    fcntl.flock(descriptor, fcntl.LOCK_EX)
                    current = os.path.samestat(os.fstat(descriptor), self._lockable().stat())
                if current:
                    yield
                    return
            finally:
                os.close(descriptor)

    def replace(self, content: bytes) -> None:
        """Call it under the lock. A crash or a full disk leaves the old file whole."""
        with self._failing():
            self._write(self._target, content)

    def back_up(self) -> Path:
        """Under the lock, copies it to the first free one of `NAME.1.bak`, `NAME.2.bak` and on."""
        names = (self.path.with_name(f"{self.path.name}.{number}.bak") for number in count(1))
        copy = next(name for name in names if not os.path.lexists(name))
        with self._failing():
            self._write(copy, self.read())
        return copy

    def _lockable(self) -> Path:
        return self._target if self._target.exists() else self._target.parent

    def _write(self, final: Path, content: bytes) -> None:
        # A writer's drafts have one name, so its next one clears away what a kill left behind.
        writer = os.fsencode(f"{os.uname().nodename}/{os.getuid()}/{self._target.name}")
        draft = final.with_name(f".{zlib.crc32(writer):08x}.draft")
        draft.unlink(missing_ok=True)
        try:
            with draft.open("xb") as file:
                self._share_access(file.fileno())
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(final)
        except BaseException:
            draft.unlink(missing_ok=True)
            raise

    def _share_access(self, descriptor: int) -> None:
        with suppress(FileNotFoundError):
            status = self._target.stat()
            with suppress(OSError):  # only root gives a file away, and only members to a group
                os.fchown(descriptor, -1, status.st_gid)
                os.fchown(descriptor, status.st_uid, -1)
            os.fchmod(descriptor, stat.S_IMODE(status.st_mode))

    @contextmanager
    def _failing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise BadInput(f"cannot write {self.path}: {error.strerror}") from None


def replace_file(path: Path, content: bytes) -> None:
    """For an output that takes nothing from the file before it."""
    output = Output(path)
    with output.locked():
        output.replace(content)
