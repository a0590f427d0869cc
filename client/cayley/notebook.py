"""How a state shows itself in a notebook."""

from collections.abc import Iterable
from importlib.util import find_spec

from cayley.puzzles import Definition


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
