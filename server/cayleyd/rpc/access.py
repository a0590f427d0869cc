"""Who is calling."""

import secrets
from typing import NamedTuple

from cayley import tokens
from cayley.errors import BadInput
from cayley.home import Home
from cayley.v1 import errors_pb2
from cayleyd.wire.refusals import Refusal, StorageError


class User(NamedTuple):
    name: str
    admin: bool

    def may_see(self, owner: str) -> bool:
        return self.admin or self.name == owner


OWNER = User(tokens.OWNER, admin=True)
"""The user who runs the daemon, or whoever calls an insecure one."""


class Access:
    """Follows the file of tokens, so that a change to it holds from the next call.

    Until there is such a file, only the owner gets in: by a socket, which its permissions guard, or
    with the owner's token. Once tokens have been seen they are asked for, even if the file is
    emptied or removed, and only the sockets in the home let the owner in.
    """

    def __init__(self, home: Home, private_socket: bool, insecure: bool) -> None:
        self.guarded = False
        """Whether users have tokens of their own."""
        self._path, self._private_socket, self._insecure = home.tokens, private_socket, insecure
        self._owner_token = home.owner_token
        self._known: tuple[object, dict[str, User]] = None, {}
        self._users()

    def user(self, authorization: str, by_socket: bool) -> User:
        if self._private_socket and not authorization:
            return OWNER
        scheme, _, token = authorization.partition(" ")
        digest = tokens.digest(token.strip()) if scheme.lower() == "bearer" else ""
        if user := self._users().get(digest):
            return user
        if not self.guarded and (by_socket or self._insecure):
            return OWNER
        if digest and (by_socket or not self.guarded) and self._is_owners(digest):
            return OWNER
        cause = "the token is unknown or revoked" if authorization else "a token is needed"
        source = "get one from the daemon's admin"
        if not self.guarded:
            source = "have the daemon's owner run `cayley token show`"
        raise Refusal(
            errors_pb2.REASON_UNAUTHENTICATED, f"{cause}: {source}, and set CAYLEY_TOKEN to it"
        )

    def _is_owners(self, digest: str) -> bool:
        try:
            return secrets.compare_digest(digest, tokens.digest(tokens.owners(self._owner_token)))
        except (BadInput, OSError) as error:
            raise StorageError(f"no token can be checked: {error}") from None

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
