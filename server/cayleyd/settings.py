"""The daemon's settings: a TOML file, under the environment, under flags."""

import math
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from cayley.home import Home
from cayleyd.errors import BadInput

VERSION = 1
"""Of the TOML file. One that states none is of version 1, in every release."""
UNITS = {"k": 10, "m": 20, "g": 30, "t": 40}
FILES = "tls_cert", "tls_key", "database"
"""In the TOML file, these are relative to its folder."""
PRIVATE = "memory", "threads", "keep_days", "log_level"
"""All that a private daemon takes from the file and the environment."""
SYNONYMS = {
    "log_level": {"trace": "debug", "warn": "warning", "critical": "error", "fatal": "error"},
    "allow_insecure": {"yes": "true", "on": "true", "no": "false", "off": "false"},
}


class ServerSettings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """`cayley serve --help` describes each."""

    listen: str = ""
    tls_cert: str = ""
    tls_key: str = ""
    allow_insecure: bool = False
    memory: str = ""
    threads: Annotated[int, msgspec.Meta(ge=1, le=1024)] | None = None
    cluster: str = ""
    user_running: Annotated[int, msgspec.Meta(ge=1)] = 16
    user_queued: Annotated[int, msgspec.Meta(ge=0)] = 64
    user_seconds: Annotated[float, msgspec.Meta(gt=0)] = math.inf
    database: str = ""
    keep_days: Annotated[float, msgspec.Meta(gt=0)] = 7.0
    drain_seconds: Annotated[float, msgspec.Meta(ge=0, le=86_400)] = 2.0
    metrics: str = ""
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @property
    def memory_bytes(self) -> int | None:
        if not self.memory:
            return None
        parts = re.fullmatch(
            r" *([0-9]{1,6}(?:\.[0-9]+)?) *([kmgt])(?:i?b)? *", self.memory.lower()
        )
        if not parts or not float(parts[1]):
            raise BadInput(f"memory is a size like 512M or 8G, not {self.memory!r}")
        return math.ceil(float(parts[1]) * (1 << UNITS[parts[2]]))


NAMES = ServerSettings.__struct_fields__


def read(
    config: str | None, environment: Mapping[str, str], flags: Mapping[str, str], private: bool
) -> ServerSettings:
    named = config or environment.get("CAYLEY_CONFIG")
    path = Path(named) if named else Home().settings
    variables = {name: environment.get(f"CAYLEY_{name.upper()}") for name in NAMES}
    layers = (
        (str(path), _file(path) if named or path.exists() else {}),
        ("the environment", {name: value for name, value in variables.items() if value}),
    )
    chosen: dict[str, object] = {}
    for source, values in layers:
        kept = {name: it for name, it in values.items() if name in PRIVATE or not private}
        _converted(kept, source)
        chosen |= kept
    return _converted(chosen | dict(flags), "the flags")


def _file(path: Path) -> dict[str, object]:
    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    except ValueError as error:
        raise BadInput(f"{path} is not TOML: {error}") from None
    values = {name.lower().replace("-", "_"): value for name, value in table.items()}
    if (version := values.pop("version", 1)) != VERSION:
        raise BadInput(f"{path} has version {version!r}, and this release reads {VERSION}")
    for name, value in values.items():
        if name not in NAMES:
            raise BadInput(f"{path}: there is no setting {name!r}; choose from {', '.join(NAMES)}")
        if name in FILES and isinstance(value, str) and value:
            values[name] = str(path.parent / Path(value).expanduser())
    return values


def _spelled(name: str, value: object) -> object:
    """Words are taken in any case, and as other programs spell them."""
    if name in SYNONYMS and isinstance(value, str):
        word = value.strip().lower()
        return SYNONYMS[name].get(word, word)
    return value


def _converted(values: Mapping[str, object], source: str) -> ServerSettings:
    spelled = {name: _spelled(name, value) for name, value in values.items()}
    try:
        return msgspec.convert(spelled, ServerSettings, strict=False)
    except msgspec.ValidationError as error:
        raise BadInput(f"{source}: {str(error).replace(' - at `$.', ' for `')}") from None
