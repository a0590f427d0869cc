"""Finds a family from a name, or from a puzzle's generators."""

import re
from contextlib import suppress
from difflib import get_close_matches
from itertools import islice

from cayley.notation.names import LONGEST
from cayleyd.errors import BadInput
from cayleyd.families import plain, twisty
from cayleyd.families.cube import CUBES
from cayleyd.families.family import Family
from cayleyd.families.globe import GLOBES
from cayleyd.families.guessing import Generators
from cayleyd.families.members import Form, require
from cayleyd.families.model import Model, confirmed
from cayleyd.families.ring import BELTS, ONE_WAY_RINGS, RINGS
from cayleyd.families.sorts import SORTS
from cayleyd.families.stack import STACKS
from cayleyd.families.transposon import TRANSPOSITIONS
from cayleyd.families.wreath import WREATHS
from cayleyd.puzzles.parts import action
from cayleyd.puzzles.pieces import essential_cells
from cayleyd.puzzles.puzzle import Puzzle, per_puzzle

FAMILIES = ONE_WAY_RINGS, RINGS, BELTS, STACKS, TRANSPOSITIONS, CUBES, WREATHS, GLOBES, *SORTS
"""Of two that a user's puzzle is, the first counts."""
UNKNOWN = Family()
FORMS = [*(form for family in FAMILIES for form in family.forms), *plain.FORMS, *twisty.FORMS]
BY_BUILD = {form.build.__name__: form for form in reversed(FORMS)}
OWNERS = {form.build.__name__: family for family in FAMILIES for form in family.forms}
SIZE = "[0-9]{1,30}"
OPEN = "n(?:/n)*"
"""In place of the first size, it leaves that to a state."""
LEAST_CELLS = 5
"""A smaller puzzle is a member of many families at once, and gains by none."""
MOST_GUESSES = 8


def named(name: str, cells: int = 0) -> Puzzle:
    """The family member with a name such as `topspin_20/4` or `cube_3`, in any letter case.

    Given its `cells`, the first size may be `n`, or may be left out if it is the only one.
    """
    if (found := _parsed(name)) is None:
        near = get_close_matches(name[:80].lower(), [it.name for it in FORMS], n=1, cutoff=0.5)
        hint = "".join(f", such as {it}" for it in FORMS if [it.name] == near)
        raise BadInput(f"unknown puzzle {name[:80]!r}; `cayley families` lists the names{hint}")
    form, sizes, is_open = found
    try:
        require(bool(cells) or not is_open, f"give its size: the form is {form}")
        return form.member(*[form.first_size(cells, sizes)] if is_open else [], *sizes)
    except BadInput as refusal:
        raise type(refusal)(f"{name.strip().lower()}: {refusal}") from None


def is_named(name: str) -> bool:
    """Whether it has the form of a member's name."""
    return (found := _parsed(name)) is not None and not found[2]


def _parsed(name: str) -> tuple[Form, list[int], bool] | None:
    """The form, the sizes that are given, and whether the first is left open."""
    text = re.sub("[ -]", "_", name.strip().lower()) if len(name) < LONGEST else ""
    found = []
    for form in (it for it in FORMS if text.startswith(it.name)):
        rest = rf"(?:_?({SIZE})|_{OPEN})((?:[/x_,]{SIZE})*)|"
        if match := re.fullmatch(rest, text.removeprefix(form.name)):
            found.append(
                (
                    form,
                    list(map(int, re.findall(SIZE, match[0]))),
                    bool(form.sizes) and not match[1],
                )
            )
    return max(found, key=lambda it: it[0].takes([1] * it[2] + it[1]), default=None)


def family_of(puzzle: Puzzle) -> Family:
    """Of a member. Other generators reach a family through their model."""
    return OWNERS.get(puzzle.family, UNKNOWN)


def model_of(puzzle: Puzzle) -> Model | None:
    """None for a member of a family with methods, which needs none."""
    return None if puzzle.family in OWNERS else _recognised(puzzle)


def member_name(puzzle: Puzzle) -> str:
    """Of the member that the puzzle is recognised as, or is. Empty if there is none."""
    model = model_of(puzzle)
    member = model.member if model and (model.whole or not puzzle.family) else puzzle
    return member.family and BY_BUILD[member.family].spelled(member.sizes)


@per_puzzle
def _recognised(puzzle: Puzzle) -> Model | None:
    """The first model that has all of the user's moves, or else the one that has most."""
    if len(cells := essential_cells(puzzle)) < LEAST_CELLS:
        return None
    generators, best = Generators(action(puzzle, cells)), None
    for family in FAMILIES:
        with suppress(BadInput):  # the member would pass a limit
            for guess in islice(family.guesses(generators), MOST_GUESSES):
                if best and len(guess.moves) <= best[0]:
                    continue
                if model := confirmed(puzzle, guess, family.spelling):
                    if model.whole:
                        return model
                    best = len(guess.moves), model
    return best and best[1]
