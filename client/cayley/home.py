"""Where a user's daemon keeps its files, and where it listens."""

import ipaddress
import os
import socket
import stat
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote

from cayley import hosts
from cayley.errors import ServerError
from cayley.locks import is_held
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
        self.settings = self.state / "cayley.toml"
        self.tokens = self.state / "tokens.json"
        self.owner_token = self.state / "owner.json"

    def host(self) -> "HostFolder":
        return HostFolder(hosts.folder(self.state))

    def held_address(self, address: str) -> str | None:
        """Of the addresses that this one stands for, one that a daemon of this home holds now."""
        host, _, port = address.removeprefix("dns:///").rpartition(":")
        with suppress(OSError, UnicodeError):
            locks = (f"{folder}/*-{port}.lock" for folder in ("ports", "hosts/*/ports"))
            if port.isdecimal() and any(any(self.state.glob(it)) for it in locks):
                for held in (with_port(ip, int(port)) for ip in resolved(host)):
                    if is_held(self.host().port_lock(held)):
                        return held
        return None


class HostFolder:
    """The part of a home that only this host uses."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.log = path / "daemon.log"
        self.private_socket = self._socket("daemon", "")
        self.server_socket = self._socket("server", "-server")
        """Where the owner finds a daemon that was given another address to listen on."""

    def port_lock(self, address: str) -> Path:
        """A daemon locks this file for as long as it listens there."""
        return self.path / "ports" / f"{'-'.join(address.rsplit(':', 1))}.lock"

    def _socket(self, name: str, suffix: str) -> Path:
        """In the folder or, if that path is too long for a socket, in the user's part of /tmp."""
        if len(bytes(path := self.path / f"{name}.sock")) <= SOCKET_PATH_BYTES:
            return path
        import hashlib

        folder = Path(f"/tmp/cayley-{os.getuid()}")  # not TMPDIR, which may be long and may vary
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
        if status.st_uid != os.getuid() or status.st_mode & (stat.S_IRWXG | stat.S_IRWXO):
            raise ServerError(f"{folder} is open to other users: choose a shorter CAYLEY_HOME")
        return folder / f"{hashlib.sha256(bytes(self.path)).hexdigest()[:32]}{suffix}.sock"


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


def resolved(host: str) -> list[str]:
    """The IP addresses that a host stands for. `localhost` has both, whatever the system says."""
    if host.lower().rstrip(".") == "localhost":
        return ["127.0.0.1", "::1"]
    found = socket.getaddrinfo(host.strip("[]"), None, type=socket.SOCK_STREAM)
    return [str(address[0]).removeprefix("::ffff:") for *_, address in found]


def with_port(ip: str, port: int) -> str:
    return f"[{ip}]:{port}" if ":" in ip else f"{ip}:{port}"


def socket_path(address: str) -> Path:
    return Path("/" + address[7:] if address.startswith("unix://") else address[5:]).resolve()


def listening(path: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        try:
            probe.connect(bytes(path))
        except OSError:
            return False
    return True


def build() -> str | None:
    """Tells one installation of the daemon from another, without importing it."""
    spec = find_spec("cayleyd")
    if spec is None or spec.origin is None:
        return None
    return f"{__version__} {Path(spec.origin).stat().st_mtime_ns}"
