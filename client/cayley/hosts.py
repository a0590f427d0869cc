"""Gives each host that shares a home a folder for its sockets, locks, log and databases.

SQLite's log works only within one host, and a socket only on the host that made it. The first host
has the home itself, and is named in its file `host`. Each other one has `hosts/NAME`.

A container has a new name at each start, and must still find its jobs. So where an unknown name is
likely to be the same machine, it takes over the folders that no daemon is using.
"""

import fcntl
import os
import re
import socket
from pathlib import Path

from cayley.locks import is_held

LOCAL_FILE_SYSTEMS = r"ext[234]|xfs|btrfs|zfs|f2fs|bcachefs|ecryptfs|tmpfs|overlay"
CONTAINER_SIGNS = "/.dockerenv", "/run/.containerenv", "/run/secrets/kubernetes.io"
MOUNTS = Path("/proc/self/mounts")


def name() -> str:
    return re.sub(r"^\.|[^\w.-]", "_", socket.gethostname().lower()) or "_"


def folder(home: Path) -> Path:
    """This host's, which is made if it has none."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    host = name()
    own = home / "hosts" / host
    with (home / "host").open("a+", errors="replace") as record:
        fcntl.flock(record, fcntl.LOCK_EX)
        record.seek(0)
        if (first := record.read()) == host:
            return home
        if first and (own.exists() or _in_use(home) or not _may_be_renamed(home)):
            own.parent.mkdir(mode=0o700, exist_ok=True)
            own.mkdir(mode=0o700, exist_ok=True)
            return own
        for other in home.glob("hosts/*") if first else ():
            if not _in_use(other):
                (home / "inherited").mkdir(mode=0o700, exist_ok=True)
                other.rename(home / "inherited" / os.urandom(8).hex())
        record.truncate(0)
        record.write(host)
    return home


def inherited(database: Path) -> list[Path]:
    """The databases of that name in the folders that were taken over, whose jobs it must take."""
    return sorted(database.parent.glob(f"inherited/*/{database.name}"))


def follow_renaming(folder: Path, old: str) -> str:
    """Keeps a running daemon's home with a laptop that takes its name from each network."""
    if (new := name()) != old and (folder / "host").exists():
        with (folder / "host").open("a") as record:
            fcntl.flock(record, fcntl.LOCK_EX)
            record.truncate(0)
            record.write(new)
    return new


def _in_use(folder: Path) -> bool:
    return any(map(is_held, folder.glob("*.lock")))


def _may_be_renamed(home: Path) -> bool:
    """Whether this is a container, or the home is on a disk of this machine."""
    if any(Path(sign).exists() for sign in CONTAINER_SIGNS) or not MOUNTS.exists():
        return True
    mounts = re.findall(r"^\S+ (\S+) (\S+)", os.fsdecode(MOUNTS.read_bytes()), re.M)
    kinds = {Path(point.replace(r"\040", " ")): kind for point, kind in mounts}
    real = home.resolve()
    kind = next((kinds[it] for it in (real, *real.parents) if it in kinds), "")
    return bool(re.fullmatch(LOCAL_FILE_SYSTEMS, kind))
