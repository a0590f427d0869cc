"""Parses with Lark, which is loaded only once a text needs it."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from cayley.errors import BadInput

if TYPE_CHECKING:
    from lark import Lark


def parse(grammar: str, text: str, rules: Mapping[str, Callable[..., Any]]) -> Any:
    """Builds a value from the leaves up: each rule's function is given its children's values.

    Nothing recurses, so a text may nest as deep as it likes.
    """
    from lark import Tree, UnexpectedInput

    text = re.sub(r"\r\n?", "\n", text)
    try:
        tree = _parser(grammar).parse(text)
    except UnexpectedInput as error:
        if getattr(getattr(error, "token", None), "type", "") == "$END":
            raise BadInput(f"line {error.line}: the text ends too soon") from None
        found = text[error.pos_in_stream :][:20].partition("\n")[0].strip()
        raise BadInput(f"line {error.line}, column {error.column}: cannot read {found!r}") from None
    values: dict[int, Any] = {}
    for node in tree.iter_subtrees():
        children = (values.pop(id(it)) if isinstance(it, Tree) else it for it in node.children)
        values[id(node)] = rules[node.data](*children)
    return values[id(tree)]


@cache
def _parser(grammar: str) -> "Lark":
    from lark import Lark

    return Lark(grammar, parser="lalr")
