"""Finds a family from a name, or from a puzzle's generators."""

import re

from cayleyd.errors import BadInput
from cayleyd.families.cube import CUBES
from cayleyd.families.family import Family
from cayleyd.families.globe import GLOBES
from cayleyd.families.ring import RINGS
from cayleyd.families.stack import STACKS
from cayleyd.families.wreath import WREATHS
from cayleyd.puzzles.puzzle import Puzzle

FAMILIES = RINGS, STACKS, CUBES, WREATHS, GLOBES
UNKNOWN = Family()
FORMS = {form.name: form for family in FAMILIES for form in family.forms}
BY_FORM = {form.name: family for family in FAMILIES for form in family.forms}
NAME = re.compile(r"([a-z][a-z_ -]*?)[_ -]?([0-9]{1,30}(?:[/x_,][0-9]{1,30})*)")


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
    if puzzle.family:
        return BY_FORM[puzzle.family]
    return next((family for family in FAMILIES if family.recognises(puzzle)), UNKNOWN)
