"""ksolve's ignored pieces and orientations, as a state and a goal in which some labels are alike.

ksolve leaves the marked *slots* unchecked at the end. That is the same as making the pieces that
belong there identical, so long as no other slot needs such a piece. Other marks are refused,
since a search toward those labels would prove the wrong thing.
"""

from collections import Counter
from collections.abc import Sequence, Set
from typing import NamedTuple

from cayley.errors import BadInput
from cayley.formats.pieces import Slots

UNKNOWN = -1
"""A piece or an orientation written as a bare `?`."""


class Marks(NamedTuple):
    """The slots of one set whose piece, and those whose orientation, does not matter."""

    pieces: Set[int] = frozenset()
    twists: Set[int] = frozenset()


def ignore(name: str, state: Slots, solved: Slots, marks: Marks) -> tuple[Slots, Slots]:
    """The state and the goal of one set."""
    pieces, wanted, homes = _identified(name, state.pieces, solved.pieces, marks.pieces)
    twists = [max(0, it) for it in state.twists]
    if any(solved.shown):  # twsearch's own `?`, which travels with its piece
        shown = [int(slot in marks.twists) for slot in range(len(pieces))]
        return Slots(pieces, twists, shown), solved._replace(pieces=wanted)
    loose = {wanted[slot] for slot in marks.twists}
    agreed = True
    if any(state.twists[slot] == UNKNOWN for slot in marks.twists):
        carried = {pieces[slot] for slot in marks.twists}
        agreed, loose = carried == loose or homes != marks.pieces, carried
    if not agreed or sum(piece in loose for piece in wanted) != len(marks.twists):
        raise BadInput(
            f"cannot tell whose orientations in {name} to ignore: mark the slots where those "
            "pieces belong, with hints such as ?1, and mark all identical pieces or none"
        )
    return (
        Slots(pieces, twists, [int(piece in loose) for piece in pieces]),
        Slots(wanted, solved.twists, [int(piece in loose) for piece in wanted]),
    )


def _identified(
    name: str, pieces: Sequence[int], solved: Sequence[int], marked: Set[int]
) -> tuple[list[int], list[int], Set[int]]:
    """The pieces of the state and of the goal, and the slots where the ignored ones belong."""
    missing = Counter(solved) - Counter(pieces)
    unhinted = all(pieces[slot] == UNKNOWN for slot in marked)
    homes = marked
    if marked and unhinted and missing != Counter(solved[slot] for slot in marked):
        homes = {slot for slot, piece in enumerate(solved) if piece in missing}
    kinds = {solved[slot] for slot in homes}
    whole = sum(piece in kinds for piece in solved) == len(homes)
    if len(homes) != len(marked) or not (unhinted or (whole and missing.keys() <= kinds)):
        raise BadInput(
            f"cannot tell which pieces of {name} to ignore: mark the slots where they belong, "
            "list each other piece, and mark all identical pieces or none"
        )
    blank = min(kinds, default=0) if whole else max(solved) + 1
    return (
        [blank if it == UNKNOWN or (whole and it in kinds) else it for it in pieces],
        [blank if slot in homes else piece for slot, piece in enumerate(solved)],
        homes,
    )
