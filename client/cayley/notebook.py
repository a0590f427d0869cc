"""How states and results show themselves in a notebook."""

from collections.abc import Iterable
from importlib.util import find_spec
from typing import TYPE_CHECKING

from cayley.formats.text import plain
from cayley.puzzles import Definition

if TYPE_CHECKING:
    from cayley.events import Result

MOVES_SHOWN = 2000


class State(list[str]):
    """A list of labels that knows its puzzle, and so can draw itself."""

    def __init__(self, labels: Iterable[str] = (), puzzle: str | Definition = "") -> None:
        super().__init__(labels)
        self.puzzle = puzzle

    def _repr_png_(self) -> bytes | None:
        if not self or not find_spec("matplotlib"):
            return None
        from cayley.plots import state

        return state(self.puzzle, self)._repr_png_()


def result_html(result: "Result") -> str:
    import html  # kept off the start-up path

    facts = {
        "outcome": result.outcome.value,
        "reason": result.reason,
        "length": "" if result.length is None else f"{result.length:,}",
        "lower bound": f"{result.lower_bound:,}",
        "moves": " ".join((result.moves or [])[:MOVES_SHOWN])
        + " ..." * ((result.length or 0) > MOVES_SHOWN),
        "method": f"{result.method}, on {result.device}",
        "seconds": f"{result.seconds:.3f}",
    }
    # MathJax leaves `code` alone, so a `$` in a name stays a dollar sign.
    cell = '<tr><th>{}</th><td style="text-align:left"><code>{}</code></td></tr>'
    rows = (cell.format(name, html.escape(plain(text))) for name, text in facts.items() if text)
    return f'<table class="tex2jax_ignore mathjax_ignore">{"".join(rows)}</table>'
