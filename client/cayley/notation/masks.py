"""Which of a goal's cells are ignored: a mask, or a named stage of a cube."""

from collections.abc import Callable

from cayley.errors import BadInput
from cayley.notation.cube import FACELET_FACES, FACES
from cayley.notation.reading import layers_of
from cayley.puzzles import Definition

IGNORED = "x-.?"


def _cross(face: str, row: int, column: int, last: int) -> bool:
    inner_row, inner_column = 0 < row < last, 0 < column < last
    if face == "D":
        return inner_row or inner_column
    return inner_column and (inner_row or (row == last and face != "U"))


STAGES: dict[str, Callable[[str, int, int, int], bool]] = {
    "cross": _cross,
    "f2l": lambda face, row, *_: face == "D" or (face != "U" and row > 0),
    "oll": lambda face, row, *_: face in "UD" or row > 0,
}
"""Whether a sticker counts, by its face, its row and column on the net, and the last of those."""


def ignored(puzzle: str | Definition, mask: str) -> list[bool]:
    """For each cell. A cube's mask is in the order of a facelet string."""
    size, letters = layers_of(puzzle), "".join(mask.lower().split())
    if stage := STAGES.get(letters):
        if size < 2 + (letters == "cross"):
            raise BadInput(f"the stage {letters} needs a cube that has its pieces")
        places = [divmod(cell, size) for cell in range(size * size)]
        return [not stage(face, *place, size - 1) for face in FACES for place in places]
    if not any(marks := [letter in IGNORED for letter in letters]):
        raise BadInput(
            f"a mask is one of {', '.join(STAGES)}, or has a letter for each cell and an x for "
            f"each that is ignored: {mask[:40]!r} is neither"
        )
    if len(marks) != 6 * (area := size * size):
        return marks
    starts = (FACELET_FACES.index(face) * area for face in FACES)
    return [mark for start in starts for mark in marks[start : start + area]]
