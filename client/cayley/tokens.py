"""A server's file of tokens, which holds only their hashes.

A token has 256 random bits, so one fast hash is enough: there is nothing to guess.
"""

import fcntl
import hashlib
import json
import os
import re
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from cayley.errors import BadInput
from cayley.home import lock_path

VERSION = 1
OWNER = "owner"
"""The user of a daemon that asks for no token."""


class Token(NamedTuple):
    user: str
    admin: bool
    digest: str
    created: float


def digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def read(path: Path) -> list[Token]:
    try:
        content = json.loads(path.read_bytes())
        if (version := content["version"]) == VERSION:
            return [Token(**fields) for fields in content["tokens"]]
    except FileNotFoundError:
        return []
    except (ValueError, KeyError, TypeError):
        raise BadInput(f"{path} is damaged: restore it, or remove it and make new tokens") from None
    raise BadInput(f"{path} has version {version!r}, and this release reads {VERSION}")


def create(path: Path, user: str, admin: bool = False) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.@-]{0,63}", user):
        raise BadInput(f"a user's name is up to 64 letters, digits and _.@-, not {user!r}")
    if user == OWNER and not admin:
        raise BadInput(f"{OWNER} has the jobs that were made with no token, so it needs --admin")
    token = f"cayley_{secrets.token_urlsafe(32)}"
    with _changing(path) as listed:
        if any(it.user == user for it in listed):
            raise BadInput(f"{user} has a token: revoke it first")
        listed.append(Token(user, admin, digest(token), time.time()))
    return token


def revoke(path: Path, user: str) -> None:
    with _changing(path) as listed:
        if all(it.user != user for it in listed):
            raise BadInput(f"{user!r} has no token in {path}")
        listed[:] = [it for it in listed if it.user != user]


@contextmanager
def _changing(path: Path) -> Iterator[list[Token]]:
    """Replaces the file in one step, one process at a time."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with lock_path(path).open("ab") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield (listed := read(path))
        (draft := path.with_suffix(".draft")).touch(mode=0o600)
        with draft.open("w") as file:
            json.dump(
                {"version": VERSION, "tokens": [it._asdict() for it in listed]}, file, indent=1
            )
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
