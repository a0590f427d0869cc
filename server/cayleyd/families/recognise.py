"""Finds a family from a name, or from a puzzle's generators."""

import re
from contextlib import suppress
from itertools import islice

from cayleyd.errors import BadInput
from cayleyd.families.cube import CUBES
from cayleyd.families.family import Family
from cayleyd.families.globe import GLOBES
from cayleyd.families.guessing import Generators
from cayleyd.families.model import Model, confirmed
from cayleyd.families.ring import RINGS
from cayleyd.families.stack import STACKS
from cayleyd.families.wreath import WREATHS
from cayleyd.puzzles.parts import action
from cayleyd.puzzles.pieces import essential_cells
from cayleyd.puzzles.puzzle import Puzzle, per_puzzle

FAMILIES = RINGS, STACKS, CUBES, WREATHS, GLOBES
UNKNOWN = Family()
FORMS = {form.name: form for family in FAMILIES for form in family.forms}
BY_FORM = {form.name: family for family in FAMILIES for form in family.forms}
NAME = re.compile(r"([a-z][a-z_ -]*?)[_ -]?([0-9]{1,30}(?:[/x_,][0-9]{1,30})*)")
LEAST_CELLS = 5
"""A smaller puzzle is a member of many families at once, and gains by none."""
MOST_GUESSES = 8


def named(name: str) -> Puzzle:
    """The family member with a name such as `topspin_20/4` or `cube_3`, in any letter case."""
    match = NAME.fullmatch(name.strip().lower()) if len(name) < 200 else None
    if not match or (form := FORMS.get(re.sub("[ -]", "_", match[1]))) is None:
        forms = ", ".join(map(str, FORMS.values()))
        raise BadInput(f"unknown puzzle {name[:80]!r}; the families are {forms}")
    try:
        return form.member(*map(int, re.findall("[0-9]+", match[2])))
    except BadInput as refusal:
        raise type(refusal)(f"{match[0]}: {refusal}") from None


def family_of(puzzle: Puzzle) -> Family:
    """Of a member. A user's own generators reach a family through their model."""
    return BY_FORM.get(puzzle.family, UNKNOWN)


def model_of(puzzle: Puzzle) -> Model | None:
    """None for a member, which needs none."""
    return None if puzzle.family else _recognised(puzzle)


def member_name(puzzle: Puzzle) -> str:
    """Of the member that the puzzle is, or is recognised as. Empty if there is none."""
    member = model.member if (model := model_of(puzzle)) else puzzle
    return member.family and f"{member.family}_{'/'.join(map(str, member.sizes))}"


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
