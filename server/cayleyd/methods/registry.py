"""The methods that a request can name."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import msgspec

from cayleyd.errors import BadInput
from cayleyd.methods import (
    auto,
    beam,
    chain,
    commutator,
    constructive,
    exact,
    hub,
    ici,
    insertion,
    orbits,
    shorten,
    staged,
    wreath,
)
from cayleyd.methods.method import Method, Options

METHODS: dict[str, Method[Any]] = {
    method.name: method
    for method in (
        auto.METHOD,
        beam.METHOD,
        auto.OPTIMAL,
        shorten.METHOD,
        chain.METHOD,
        constructive.METHOD,
        exact.BFS,
        exact.BIDIRECTIONAL,
        ici.METHOD,
        hub.METHOD,
        staged.METHOD,
        commutator.METHOD,
        orbits.METHOD,
        insertion.METHOD,
        wreath.METHOD,
    )
}


@dataclass(frozen=True)
class OptionInfo:
    name: str
    default: str
    description: str


@dataclass(frozen=True)
class MethodInfo:
    name: str
    summary: str
    options: tuple[OptionInfo, ...]


def named(name: str) -> Method[Any]:
    try:
        return METHODS[name.lower()]
    except KeyError:
        raise BadInput(f"unknown method {name!r}; choose from {', '.join(METHODS)}") from None


def read_options(method: Method[Any], texts: Mapping[str, str]) -> Options:
    known = method.options.__struct_fields__
    texts = {name.lower().replace("-", "_"): text for name, text in texts.items()}
    for name in texts:
        if name not in known:
            choices = f"its options are {', '.join(known)}" if known else "it has none"
            raise BadInput(f"method {method.name} has no option {name!r}; {choices}")
    try:
        options: Options = msgspec.convert(texts, method.options, strict=False)
    except msgspec.ValidationError as error:
        cause = str(error).replace(" - at `$.", " for option `")
        raise BadInput(f"method {method.name}: {cause}") from None
    return options


def describe(method: Method[Any]) -> MethodInfo:
    schema = msgspec.json.schema(method.options)["$defs"][method.options.__name__]
    options = tuple(
        OptionInfo(name, _as_typed(field.get("default")), field.get("description", ""))
        for name, field in schema["properties"].items()
    )
    return MethodInfo(method.name, method.summary, options)


def _as_typed(value: object) -> str:
    if value is None:
        return ""
    return str(value).lower() if isinstance(value, bool) else str(value)
