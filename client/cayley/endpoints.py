"""Where a call goes, and with which credentials."""

import os
from pathlib import Path
from typing import NamedTuple

from cayley import tokens
from cayley.errors import BadInput
from cayley.home import Home, is_local


class Endpoint(NamedTuple):
    address: str
    token: str = ""
    roots: bytes | None = None
    """The certificates to trust: None without TLS, and empty for gRPC's public ones."""
    name: str = ""
    """The host in the certificate, where it is not the one in the address."""

    def __repr__(self) -> str:
        return f"Endpoint({self.address!r})"


def named(
    address: str, token: str | None, ca: str | os.PathLike[str] | None, plaintext: bool
) -> Endpoint:
    """The environment supplies what the caller leaves out."""
    if address.lower().startswith(("http://", "https://")):
        raise BadInput(f"an address is host:port or unix:PATH, not a URL such as {address}")
    plaintext = plaintext or os.environ.get("CAYLEY_PLAINTEXT", "").lower() in ("1", "true")
    token = checked(token or os.environ.get("CAYLEY_TOKEN"))
    return Endpoint(address, token, None if plaintext else _roots(address, ca))


def checked(token: str | None) -> str:
    token = (token or "").strip()
    if not (token.isascii() and token.isprintable()):
        raise BadInput("the token has characters that no token has")
    return token


def as_owner(endpoint: Endpoint, home: Home) -> Endpoint:
    """Adds the owner's token to an endpoint with none, if a daemon of this home listens there now.

    The call then goes to the very address that the daemon holds: `localhost` also stands for
    others, on which any user may listen.
    """
    if endpoint.token or not (held := home.held_address(endpoint.address)):
        return endpoint
    if home.tokens.exists():
        return endpoint
    host = endpoint.address.rpartition(":")[0].strip("[]")
    return Endpoint(held, tokens.owners(home.owner_token), endpoint.roots or None, host)


def _roots(address: str, ca: str | os.PathLike[str] | None) -> bytes | None:
    if not ca and not address.startswith("unix:"):
        ca = os.environ.get("CAYLEY_CA")
    if not ca:
        return None if is_local(address) else b""
    try:
        roots = Path(ca).expanduser().read_bytes()
    except OSError as error:
        raise BadInput(f"cannot read {ca}: {error.strerror}") from None
    if b"BEGIN CERTIFICATE" not in roots:
        raise BadInput(f"{ca} holds no PEM certificate")
    return roots
