"""The ways in which a call fails. Giving up and being unreachable are outcomes, not errors."""


class CayleyError(Exception):
    """The message is one line for people. `reason` is a name from `errors.proto`, or empty."""

    def __init__(self, message: str, reason: str = "") -> None:
        super().__init__(message)
        self.reason = reason


class BadInput(CayleyError, ValueError):
    """The request or a file is wrong, is past a limit, or asks for a device that is not there."""


class ScorerFailed(BadInput):
    """A scorer raised, fell silent, or gave what are no scores. What it raised is the cause."""


class Exhausted(CayleyError):
    """Time or memory ran out in work that has no partial outcome."""


class ServerError(CayleyError):
    """The daemon cannot be started or reached, or it failed."""


class Disconnected(ServerError):
    """The daemon cannot be reached, or is stopping."""

    connected = True
    """False where the call is known not to have reached it."""


class Busy(ServerError):
    """The daemon or the user has all the jobs that are admitted, or memory is taken for now."""

    retry_seconds = 1.0


class Denied(ServerError):
    """The token is missing, unknown or revoked, or the call is for admins."""
