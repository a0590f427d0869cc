"""Lists of labels, as programs print them and hold them. docs/formats.md has the grammar."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from itertools import islice
from typing import Any, TypeAlias

from cayley.errors import BadInput
from cayley.notation import syntax
from cayley.notation.permutations import MOST_CELLS, check_size
from cayley.notation.syntax import QUOTES, STRING, Bracket, Node, Quoted, shown

Label: TypeAlias = str | Quoted

MARKS = rf"\s,;=()\[\]{{}}<>\\{QUOTES}"
WORD = f"[^{MARKS}]+"
TOKEN = re.compile(rf"{WORD}|(?<![^\s,;=:(\[{{])(?:{STRING})(?![^\s,;:)\]}}])|\n|\S")
"""A quote opens a string only at the start of a label, and closes it only at the end."""
BARE = re.compile(r"""[^()\[\]{}<>\\"'`]*""")
NAMED = re.compile(r"\s*[A-Za-z_][\w.]*\s*(?::?=|<-)(?=[^=]*$|\s*[\w.]*[(\[{])")
NUMBER = re.compile(r"[+-]?(?:[0-9]{1,25}\.?[0-9]{0,25}|\.[0-9]{1,25})(?:[eE][+-]?[0-9]{1,3})?")
INTEGER = re.compile("[+-]?[0-9]+")
ELISION = re.compile("\\.\\.|\u2026")
GAP_RANGE = re.compile(r"(-?[0-9]{1,9})(?:,(-?[0-9]{1,9}))?\.\.(-?[0-9]{1,9})")
R_RANGE = re.compile("(-?[0-9]{1,9})L?:(-?[0-9]{1,9})L?")

FUNCTION = re.compile(r"[^\W\d]")
LIST_CALL = re.compile(
    r"(?:\w+\.)*(?:c|(?:as)?array|\w*tensor|matrix|vector|list|tuple|integer)", re.IGNORECASE
)
SCALAR_CALL = re.compile(r"(?:\w+\.)*(?:u?int[0-9c]*|float[0-9]*|u?longlong|str_|Integer|tensor)")
KEYWORDS = {"dtype", "device", "requires_grad", "grad_fn", "shape"}
"""Those that say nothing about the order of the items."""
PAST_LIMIT = f"the state is past the limit of {MOST_CELLS:,} cells"


def parse(text: str) -> list[Node]:
    """The tree of a state's text, without prompts, a variable's name, or quotes around it all."""
    typed, printed = syntax.transcript(text)
    text = printed or typed
    if named := NAMED.match(text):
        text = text[named.end() :]
    if is_bare(text):
        return list(text.replace(";", ",").replace(",", " , ").split())
    items = [it for it in syntax.nest(TOKEN.findall(text)) if it not in ("\n", ";")]
    while items[-1:] == [","]:  # a spreadsheet's empty columns
        items.pop()
    match items:
        case [Quoted(inner)] if inner.strip()[:1] not in QUOTES:
            return parse(inner)
    return items


def is_bare(text: str) -> bool:
    """Whether it is free of brackets, quotes and backslashes."""
    return BARE.fullmatch(text) is not None and not _foreign_mark(text)


def _foreign_mark(text: str) -> str:
    """A bracket or a quote from beyond ASCII."""
    if text.isascii():
        return ""
    return next((it for it in text if unicodedata.category(it) in ("Ps", "Pe", "Pi", "Pf")), "")


def read(items: Sequence[Node]) -> list[str]:
    return _spelled(_values(_without_r_indices(items)))


def rows(items: Sequence[Node]) -> list[list[str]]:
    """Those of an array of two dimensions or more. A flat list is one row."""
    values = _values(_without_r_indices(items))
    while len(values) == 1 and isinstance(values[0], list):
        values = values[0]
    if values and all(isinstance(it, list) for it in values):
        found = []
        for row in values:
            found.append(_spelled(row))
            check_size(len(found[-1]), len(found))
        return found
    return [_spelled(values)]


def _without_r_indices(items: Sequence[Node]) -> Sequence[Node]:
    """R begins each line with the place of its first item, as in `[1] 3 1 2`."""
    match items[:2]:
        case [Bracket("[", ["1"]), str() | Quoted() as first] if first != ",":
            kept: list[Node] = []
            for item in items:
                if not isinstance(item, Bracket):
                    kept.append(item)
                elif item.items != [str(len(kept) + 1)]:
                    raise BadInput(
                        f"line {item.line}: R's {shown([item])!r} follows {len(kept):,} labels, "
                        "so some are missing or repeated"
                    )
            return kept
    return items


def _values(items: Sequence[Node]) -> list[Any]:
    """Labels, and lists of values."""
    values: list[Any] = []
    for place, item in enumerate(items):
        if isinstance(item, Bracket):
            head = items[place - 1] if place else ","
            if isinstance(head, str) and FUNCTION.match(head):
                values[-1] = _called(head, item)
            else:
                values.append(_listed(item))
        elif isinstance(item, Quoted) or item not in ",;":
            values.append(item)
    return values


def _listed(bracket: Bracket) -> list[Any]:
    words = [it for it in bracket.items if isinstance(it, str)]
    if len(words) == len(bracket.items) <= 5 and (ends := GAP_RANGE.fullmatch("".join(words))):
        first, last = int(ends[1]), int(ends[3])
        return _range(first, last, (int(ends[2]) - first if ends[2] else 0) or 1)
    if bracket.opener == "{" and any(":" in word for word in words):
        raise BadInput(f"{shown([bracket])!r} is a mapping: list the labels, cell by cell")
    return _values(bracket.items)


def _range(first: int, last: int, step: int) -> list[range]:
    """Spelled out only by `_flat`, so that a short text of many ranges fills no memory."""
    check_size(len(numbers := range(first, last + (1 if step > 0 else -1), step)))
    return [numbers]


def _called(function: str, call: Bracket) -> Any:
    given, keywords = syntax.arguments(call)
    scalar, listing = SCALAR_CALL.fullmatch(function), LIST_CALL.fullmatch(function)
    if not (scalar or listing):
        raise BadInput(_stray(call.opener, shown([function, call])))
    if unknown := keywords.keys() - KEYWORDS:
        raise BadInput(f"cannot read {min(unknown)!r} in {shown([function, call])!r}")
    values = _values(given)
    if function == "c":
        vector: list[Any] = []
        for value in values:
            vector += _r_items(value)
        return vector
    return values[0] if len(values) == 1 and (scalar or isinstance(values[0], list)) else values


def _r_items(value: Any) -> list[Any]:
    if not isinstance(value, str):
        return value if isinstance(value, list) else [value]
    if ends := R_RANGE.fullmatch(value):
        first, last = int(ends[1]), int(ends[2])
        return _range(first, last, 1 if first <= last else -1)
    return [value[:-1] if value[-1] == "L" and INTEGER.fullmatch(value[:-1]) else value]


def _flat(values: list[Any]) -> Iterator[Label]:
    """Row by row."""
    labels = [it for it in values if not isinstance(it, list)]
    _check_words([it for it in labels if isinstance(it, str)])
    if 0 < len(labels) < len(values):
        beside = labels[0].text if isinstance(labels[0], Quoted) else str(labels[0])
        raise BadInput(f"stray bracket beside {beside[:40]!r}: put labels in one list, or in rows")
    for label in labels:
        yield from map(str, label) if isinstance(label, range) else [label]
    for row in [] if labels else values:
        yield from _flat(row)


def _check_words(words: list[str]) -> None:
    text = " ".join(words)
    if ELISION.search(text):
        raise BadInput(
            "'...' stands for labels that the print-out left out: print them all, as with "
            "state.tolist()"
        )
    if mark := _foreign_mark(text) or next((it for it in "<>\\" if it in text), ""):
        raise BadInput(_stray(mark, next(word for word in words if mark in word)[:40]))
    if "=" in words:
        raise BadInput(_stray("=", "="))


def _stray(mark: str, text: str) -> str:
    where = f" in {text!r}" * (text != mark)
    return f"stray {mark!r}{where}: a label that holds one goes in double quotes"


def _spelled(values: list[Any]) -> list[str]:
    """Whole numbers that were held as floats lose their `.0`. Any other label stays as it is."""
    if len(labels := list(islice(_flat(values), MOST_CELLS + 1))) > MOST_CELLS:
        raise BadInput(PAST_LIMIT)
    words = [it if isinstance(it, str) else it.text for it in labels]
    if words == labels and all(map(NUMBER.fullmatch, words)):
        floats = {word: float(word) for word in words if not INTEGER.fullmatch(word)}
        if all(_is_whole(it) and (it or not word.strip("+-0.e")) for word, it in floats.items()):
            return [str(int(floats[word])) if word in floats else word for word in words]
    return encodable(words)


def _is_whole(number: object) -> bool:
    return isinstance(number, float) and number.is_integer() and abs(number) < 2**53


def encodable(labels: list[str]) -> list[str]:
    try:
        "".join(labels).encode()
    except UnicodeEncodeError:
        raise BadInput("a label holds bytes that are not utf-8") from None
    return labels


def unwrapped(value: Any) -> Any:
    """The Python lists or the number inside an array, a tensor or a data frame."""
    if hasattr(value, "to_numpy"):
        value = value.to_numpy()
    return value.tolist() if hasattr(value, "tolist") else value


def of_object(state: object, depth: int = 0) -> list[str]:
    """The labels of any iterable, whose rows are joined. Text in it is taken as it stands."""
    state = unwrapped(state)
    if isinstance(state, Mapping | Set) or not isinstance(state, Iterable):
        raise BadInput(
            f"a state lists its labels in order, as a list, an array or a string does: "
            f"{type(state).__name__} will not do"
        )
    if depth > syntax.MOST_DEPTH:
        raise BadInput(f"lists nest past the limit of {syntax.MOST_DEPTH}")
    labels: list[str] = []
    for item in map(unwrapped, state):
        if isinstance(item, str) or not isinstance(item, Iterable):
            labels.append(str(int(item) if _is_whole(item) else item))
        else:
            labels += of_object(item, depth + 1)
        if len(labels) > MOST_CELLS:
            raise BadInput(PAST_LIMIT)
    return encodable(labels)


def quoted(label: str) -> str:
    plain = label.replace("\\", "\\\\").replace('"', '\\"')
    escaped = (
        it if it.isprintable() and ord(it) not in syntax.LOOKALIKES else ascii(it)[1:-1]
        for it in plain
    )
    return f'"{"".join(escaped)}"'
