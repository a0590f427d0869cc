"""Who is calling."""

import logging
from pathlib import Path
from typing import NamedTuple

from cayley import tokens
from cayley.errors import BadInput
from cayley.v1 import errors_pb2
from cayleyd.wire.refusals import Refusal, StorageError

log = logging.getLogger(__name__)


class User(NamedTuple):
    name: str
    admin: bool

    def may_see(self, owner: str) -> bool:
        return self.admin or self.name == owner


OWNER = User(tokens.OWNER, admin=True)
"""Whoever calls a daemon that asks for no token."""


class Access:
    """Follows the file of tokens, so that a change to it holds from the next call.

    Once tokens have been seen they are asked for, even if the file is emptied or removed. Only the
    private socket, which its permissions guard, lets the owner in without one.
    """

    def __init__(self, path: Path, private_socket: bool) -> None:
        self.guarded = False
        self._path, self._private_socket = path, private_socket
        self._known: tuple[object, dict[str, User]] = None, {}
        self._users()

    def user(self, authorization: str) -> User:
        if self._private_socket and not authorization:
            return OWNER
        users = self._users()
        if not self.guarded:
            return OWNER
        scheme, _, token = authorization.partition(" ")
        if scheme.lower() == "bearer" and (user := users.get(tokens.digest(token.strip()))):
            return user
        cause = "the token is unknown or revoked" if authorization else "a token is needed"
        raise Refusal(
            errors_pb2.REASON_UNAUTHENTICATED,
            f"{cause}: get one from the daemon's admin, and set CAYLEY_TOKEN to it",
        )

    def _users(self) -> dict[str, User]:
        """By the hash of their token."""
        try:
            status = self._path.stat()
            if (version := (status.st_ino, status.st_ctime_ns, status.st_size)) != self._known[0]:
                self.guarded = True
                listed = tokens.read(self._path)
                self._known = version, {it.digest: User(it.user, it.admin) for it in listed}
        except FileNotFoundError:
            return {}
        except (BadInput, OSError) as error:
            raise StorageError(f"no token can be checked: {error}") from None
        return self._known[1]
