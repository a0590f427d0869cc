"""What the print-outs of Python, R, Mathematica, GAP and Sage share: words, quotes and brackets.

Text becomes a tree of these, which the readers of labels and of permutations then interpret.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from cayley.errors import BadInput

CLOSERS = {"(": ")", "[": "]", "{": "}"}
QUOTES = "\"'`\u2018\u2019\u201c\u201d"
STRING = (
    r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
    "|\u2018[^\u2018\u2019\n]*\u2019|\u201c[^\u201c\u201d\n]*\u201d"
)
ESCAPE = re.compile(r"\\(x[0-9a-f]{2}|u[0-9a-f]{4}|U000[0-9a-f]{5}|U0010[0-9a-f]{4}|.)")
MOST_DEPTH = 32

PROMPT = re.compile(r"[ \t]*(?:gap>|sage:|>>>|In ?\[[0-9]+\]:=?|>(?= ))")
CONTINUATION = re.compile(r"[ \t]*(?:\.{3,4}:|\.\.\.(?= )|[>+](?!\S))")
OUTPUT_MARK = re.compile(r"^[ \t]*(?:Out\[[0-9]+\][:=]|#[#>](?= +\[[0-9]))", re.MULTILINE)
ASSIGNMENT = re.compile(r"[ \t]*\w+[ \t]*:?=")
LOOKALIKES = {0x2212: "-", 0x200B: " ", 0x2060: " ", 0xFEFF: " "}


class Quoted(NamedTuple):
    text: str


class Bracket(NamedTuple):
    opener: str
    items: "list[Node]"
    line: int


Node: TypeAlias = str | Quoted | Bracket
"""A `str` is a word or a punctuation mark."""


class Transcript(NamedTuple):
    typed: str
    """Without prompts. Each line keeps its number."""
    printed: str
    """The last answer, if the text shows a prompt and answers."""


def transcript(text: str) -> Transcript:
    """Parts what was typed at a prompt from what came back. Text without prompts is all typed."""
    text = re.sub(r"\r\n?", "\n", text).translate(LOOKALIKES)
    lines = text.replace("\\\n", "").split("\n")
    if not any(map(PROMPT.match, lines)):
        return Transcript(OUTPUT_MARK.sub("", "\n".join(lines)), "")
    typed: list[str] = []
    printed: list[str] = []
    depth, answering = 0, True
    for line in lines:
        if prompt := PROMPT.match(line) or (not answering and CONTINUATION.match(line)):
            line = line[prompt.end() :]
        elif depth <= 0 and line.strip() and not ASSIGNMENT.match(line):
            if not answering:
                printed, answering = [], True
            printed.append(line)
            typed.append("")
            continue
        answering = answering and not line.strip()
        depth += sum(line.count(opener) - line.count(it) for opener, it in CLOSERS.items())
        typed.append(line)
    return Transcript("\n".join(typed), OUTPUT_MARK.sub("", "\n".join(printed)))


def nest(tokens: Iterable[str]) -> list[Node]:
    """Pairs the brackets and reads the strings. A token that begins a line starts with `\\n`."""
    line = 1
    stack = [Bracket("", [], line)]
    items = stack[-1].items
    for token in tokens:
        if token in CLOSERS:
            if len(stack) > MOST_DEPTH:
                raise BadInput(f"line {line}: brackets nest past the limit of {MOST_DEPTH}")
            items.append(bracket := Bracket(token, [], line))
            stack.append(bracket)
            items = bracket.items
        elif token in ")]}":
            if CLOSERS.get(stack.pop().opener) != token:
                raise BadInput(f"line {line}: stray {token!r}, which closes no bracket of its kind")
            items = stack[-1].items
        elif token[0] in QUOTES:
            if len(token) == 1:
                raise BadInput(f"line {line}: stray quote {token}")
            items.append(Quoted(ESCAPE.sub(_unescaped, token[1:-1])))
        elif token[0] == "\n":
            line += 1
            if len(stack) == 1:
                items.append(token)
        else:
            items.append(token)
    if len(stack) > 1:
        raise BadInput(f"line {stack[-1].line}: stray {stack[-1].opener!r}, which is never closed")
    return items


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if code[1:] else {"n": "\n", "r": "\r", "t": "\t"}.get(code, code)


def parted(items: Iterable[Node], marks: Sequence[str] = (",",)) -> list[list[Node]]:
    """The runs between marks, but for empty ones."""
    runs: list[list[Node]] = [[]]
    for item in items:
        if isinstance(item, str) and item in marks:
            runs.append([])
        else:
            runs[-1].append(item)
    return [run for run in runs if run]


def arguments(call: Bracket) -> tuple[list[Node], dict[str, list[Node]]]:
    """What precedes the first keyword, commas included, and the value of each keyword."""
    items = call.items
    first = max(0, items.index("=") - 1) if "=" in items else len(items)
    return items[:first], {shown(run[:1]): run[2:] for run in parted(items[first:])}


def shown(items: Sequence[Node]) -> str:
    """The start of a text, for a message."""
    text = ""
    for token in flattened(items):
        text += " " * (text[-1:].isalnum() and token[:1].isalnum()) + token
        if len(text) > 40:
            return text[:40] + "..."
    return text


def flattened(items: Sequence[Node]) -> Iterator[str]:
    for item in items:
        if isinstance(item, Bracket):
            yield item.opener
            yield from flattened(item.items)
            yield CLOSERS[item.opener]
        else:
            yield f'"{item.text}"' if isinstance(item, Quoted) else item.strip()
