"""Where a user's daemon keeps its files, and the locks that make it the only one."""

import fcntl
import ipaddress
import os
import socket
import stat
from importlib.util import find_spec
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote

from cayley.errors import ServerError
from cayley.version import __version__

SOCKET_PATH_BYTES = 103
"""The most that every platform's `sockaddr_un` holds."""


class Home:
    """The folder that is named, or `CAYLEY_HOME`, or else the platform's user directories."""

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        folder = folder or os.environ.get("CAYLEY_HOME")
        self.named = bool(folder)
        if folder:
            self.state = Path(folder).expanduser().resolve()
            self.tables = self.state / "tables"
        else:
            import platformdirs  # kept off the start-up path

            self.state = platformdirs.user_state_path("cayley")
            self.tables = platformdirs.user_cache_path("cayley") / "tables"
        self.log = self.state / "daemon.log"
        self.settings = self.state / "cayley.toml"
        self.tokens = self.state / "tokens.json"

    def socket(self) -> Path:
        """In the home or, if that path is too long for a socket, in the user's part of /tmp."""
        self.state.mkdir(mode=0o700, parents=True, exist_ok=True)
        if len(bytes(path := self.state / "daemon.sock")) <= SOCKET_PATH_BYTES:
            return path
        import hashlib

        folder = Path(f"/tmp/cayley-{os.getuid()}")  # not TMPDIR, which may be long and may vary
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
        if status.st_uid != os.getuid() or status.st_mode & (stat.S_IRWXG | stat.S_IRWXO):
            raise ServerError(f"{folder} is open to other users: choose a shorter CAYLEY_HOME")
        return folder / f"{hashlib.sha256(bytes(self.state)).hexdigest()[:32]}.sock"


def target(address: str) -> str:
    """An address as gRPC wants it, which reads the path of a socket as a URI."""
    if not address.startswith("unix:"):
        return address
    return f"unix:{quote(os.fsencode(socket_path(address)))}"


def is_local(address: str) -> bool:
    """Whether it is a Unix socket or on loopback, so that its traffic stays on this machine."""
    host = address.rpartition(":")[0].strip("[]").lower()
    if address.startswith("unix:") or host == "localhost":
        return True
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def socket_path(address: str) -> Path:
    return Path("/" + address[7:] if address.startswith("unix://") else address[5:]).resolve()


def listening(path: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        try:
            probe.connect(bytes(path))
        except OSError:
            return False
    return True


def lock_path(path: Path) -> Path:
    """A daemon locks this file while it lives. A private one writes its `build` there."""
    return path.with_name(f"{path.name}.lock")


def try_lock(file: BinaryIO) -> bool:
    """Takes the lock until the file is closed, unless another holds it."""
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def build() -> str | None:
    """Tells one installation of the daemon from another, without importing it."""
    spec = find_spec("cayleyd")
    if spec is None or spec.origin is None:
        return None
    return f"{__version__} {Path(spec.origin).stat().st_mtime_ns}"
