"""A server's file of tokens, which holds only their hashes, and the token of a daemon's owner.

A token has 256 random bits, so one fast hash is enough: there is nothing to guess.
"""

import fcntl
import hashlib
import json
import os
import re
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from cayley.errors import BadInput
from cayley.locks import lock_path

VERSION = 1
OWNER = "owner"
"""The one user of a daemon that has no file of tokens."""

Content = TypeVar("Content")


class Token(NamedTuple):
    user: str
    admin: bool
    digest: str
    created: float


def digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def read(path: Path) -> list[Token]:
    return _read(path, lambda content: [Token(**fields) for fields in content["tokens"]]) or []


def owners(path: Path) -> str:
    """The owner's token. It is made once, so that it outlasts restarts."""

    def stored() -> str | None:
        return _read(path, lambda content: str(content["token"]))

    if token := stored():
        return token
    with _locked(path):
        if not (token := stored()):
            _write(path, token=(token := _drawn()))
    return token


def _drawn() -> str:
    return f"cayley_{secrets.token_urlsafe(32)}"


def _read(path: Path, take: Callable[[Any], Content]) -> Content | None:
    try:
        content = json.loads(path.read_bytes())
        if (version := content["version"]) == VERSION:
            return take(content)
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError):
        raise BadInput(f"{path} is damaged: restore it, or remove it and make new tokens") from None
    raise BadInput(f"{path} has version {version!r}, and this release reads {VERSION}")


def create(path: Path, user: str, admin: bool = False) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.@-]{0,63}", user):
        raise BadInput(f"a user's name is up to 64 letters, digits and _.@-, not {user!r}")
    if user == OWNER and not admin:
        raise BadInput(f"{OWNER} has the jobs that were made with no token, so it needs --admin")
    token = _drawn()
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
    with _locked(path):
        yield (listed := read(path))
        _write(path, tokens=[it._asdict() for it in listed])


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with lock_path(path).open("ab") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _write(path: Path, **content: object) -> None:
    """Replaces the file in one step."""
    (draft := path.with_suffix(".draft")).touch(mode=0o600)
    with draft.open("w") as file:
        json.dump({"version": VERSION, **content}, file, indent=1)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
