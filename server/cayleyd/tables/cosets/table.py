"""A coset table: built or loaded, checked, and seen through its views."""

import hashlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import State
from cayleyd.descriptions import Description
from cayleyd.native.budget import Budget
from cayleyd.native.coset_tables import Bounds, census
from cayleyd.native.permutations import Mixer
from cayleyd.puzzles.symmetry import Symmetry
from cayleyd.tables.cosets.design import Design, first_layers
from cayleyd.tables.cosets.labellings import Labelling, Labellings, least_cells
from cayleyd.tables.cosets.layers import InMemory, Search
from cayleyd.tables.cosets.space import Space
from cayleyd.tables.disk import Disk, of_release

FORMAT = "coset table 1"
"""On disk: the table's words, and in another file its depths and its layers' sizes."""
REACHED = {2: 0.04, 4: 0.3}
"""By the bits, the part of the states after which the search stops. Later layers prune little."""
LEAST_VIEWS = 8
CHECKED_STATES, WALKS, WALK_STEPS = 3000, 24, 64
WORTH_SAVING = 1 << 22


class WrongTable(RuntimeError):
    """A table that was just built failed its check. This is a fault."""


@dataclass(frozen=True, eq=False)
class CosetTable:
    labellings: Labellings
    design: Design
    space: Space
    words: NDArray[np.uint64]
    depths: list[int]
    """For each code, the least distance of its states."""
    bounds: Bounds

    @property
    def nbytes(self) -> int:
        return self.words.nbytes + self.space.cosets.nbytes

    @property
    def description(self) -> Description:
        facts = f"{self.space.states:,} states at {self.design.bits} bits"
        return Description(f"coset table of {{}}: {facts}", self.labellings.puzzle.name)

    def least_distances(self, states: State, view: int = 0) -> NDArray[np.int64]:
        """A state outside the space gets 0."""
        bits = self.design.bits
        places = self.bounds.places(states.astype(np.uint8), view)
        words, shifts = np.divmod(places.clip(0) * bits, 64)
        codes = self.words.reshape(-1)[words] >> shifts.astype(np.uint64) & np.uint64(2**bits - 1)
        return np.where(places < 0, 0, np.take(self.depths, codes.astype(np.int64)))


def identity(labellings: Labellings, design: Design, sources: State) -> str:
    split, digest = design.split, hashlib.sha256(sources.tobytes())
    for array in split.pattern, split.base, labellings.images[split.group]:
        digest.update(array.tobytes())
    return f"{FORMAT} {labellings.puzzle.digest} {design.bits} {digest.hexdigest()}"


def build(
    labellings: Labellings, design: Design, sources: State, disk: Disk, budget: Budget
) -> CosetTable:
    """`sources` has the goal, and then any other states that count as solved."""
    space = Space(labellings, design.split, False, budget)
    name = identity(labellings, design, sources)
    rows, key = InMemory(space.shape(design.bits), budget), of_release(f"{name} words")

    def checked(depths: list[int], sizes: list[int]) -> CosetTable | None:
        bounds = Bounds(space.cosets, rows.table, design.bits, depths, labellings.puzzle.cells)
        _add_views(labellings, design, space, bounds, len(sources) == 1)
        table = CosetTable(labellings, design, space, rows.table, depths, bounds)
        return table if _is_sound(table, sizes, sources, budget) else None

    table, contents = None, rows.table.reshape(-1).view(np.uint8).data
    if facts := disk.stored(name, budget):
        if disk.load(key, contents, budget):
            table = checked(facts[0].tolist(), facts[1].tolist())
        if table is None:
            rows.table[:] = 0
    if table is None:
        search = Search(space, design.bits, rows, sources, budget)
        for _ in search.layers():
            if sum(search.sizes) >= REACHED[design.bits] * space.states or len(search.sizes) > 250:
                break
        if (table := checked(search.depths, search.sizes)) is None:
            raise WrongTable(f"a coset table of {labellings.puzzle.name} failed its check")
        if rows.table.nbytes >= WORTH_SAVING:
            disk.save(key, contents, budget)
            disk.store(name, [np.array(search.depths), np.array(search.sizes)], budget)
    space.cosets.forget_edges()
    return table


def _add_views(
    labellings: Labellings, design: Design, space: Space, bounds: Bounds, one_goal: bool
) -> None:
    """For different images of the pattern, and as many of the inverse state. A view is looked at
    only if the earlier ones pass, so it pays to have about one for each child of a state."""
    puzzle, pattern, generators = labellings.puzzle, design.split.pattern, labellings.generators
    inverts = puzzle.undirected and np.array_equal(labellings.goal, np.arange(puzzle.cells))
    most = max(LEAST_VIEWS, len(generators))
    views = _apart(labellings, pattern, most // (1 + inverts))
    for inverse in [False, True][: 1 + inverts]:
        for symmetry in views:
            seen = pattern[symmetry.cells.argsort()]
            stirs = (seen[generators] != seen).any(axis=1)
            told = one_goal and len(stirs) <= 64
            stirring = sum(1 << it for it in np.flatnonzero(stirs).tolist()) if told else 2**64 - 1
            space.add_view(bounds, symmetry, inverse, stirring)


def _apart(labellings: Labellings, pattern: Labelling, count: int) -> list[Symmetry]:
    """The identity, and then each time the image that has least in common with those so far."""
    images: dict[bytes, tuple[Symmetry, NDArray[np.float64]]] = {}
    for symmetry in labellings.symmetries:
        image = least_cells(pattern[symmetry.cells.argsort()])
        images.setdefault(image.tobytes(), (symmetry, 1 / np.bincount(image)[image]))
    left, chosen, told = list(images.values()), list[Symmetry](), np.zeros(len(pattern))
    while left and len(chosen) < count:
        symmetry, tells = left.pop(int(np.argmin([(told @ it).round(9) for _, it in left])))
        chosen.append(symmetry)
        told += tells
    return chosen


def _is_sound(table: CosetTable, sizes: list[int], sources: State, budget: Budget) -> bool:
    """Its codes are as many as its layers say, and those begin as a plain search's do. And as the
    look-ups see it, the goals are at 0, and no move on some walks from them gains more than one."""
    labellings, space, depths, bits = table.labellings, table.space, table.depths, table.design.bits
    weights, step = space.cosets.base.class_sizes, max(1, (1 << 20) // table.words.shape[1])
    blocks = [slice(it, it + step) for it in range(0, len(weights), step)]
    counts = np.zeros((len(blocks), 1 << bits), np.int64)

    def count(number: int) -> None:
        if not budget.expired:
            counts[number] = census(table.words[blocks[number]], bits, weights[blocks[number]])

    budget.call_each(count, len(blocks))
    budget.check()
    ends = [*depths[2:], depths[-1] + 1]
    if counts.sum(0)[1:].tolist() != [
        sum(sizes[a:b]) for a, b in zip(depths[1:], ends, strict=True)
    ]:
        return False
    if len(sources) == 1:
        plain = first_layers(labellings, table.design.split.pattern, CHECKED_STATES, budget).sizes
        if plain[: len(sizes)] != sizes[: len(plain)]:
            return False
    return not table.least_distances(sources).any() and _is_consistent(table)


def _is_consistent(table: CosetTable) -> bool:
    labellings, random = table.labellings, np.random.default_rng(0)
    generators, cells = labellings.generators, labellings.puzzle.cells
    backward, mixer = generators.argsort(), Mixer(generators, seed=0)
    states = np.tile(labellings.goal, (WALKS, 1))
    states[: WALKS // 4] = labellings.goal[np.stack([mixer.next(60) for _ in range(WALKS // 4)])]
    held = table.least_distances(states)
    for _ in range(WALK_STEPS):
        states = np.take_along_axis(states, backward[random.integers(len(backward), size=WALKS)], 1)
        nearer, held = held, table.least_distances(states.reshape(-1, cells))
        if (held > np.where(nearer, nearer + 1, table.depths[2])).any():
            return False
    return True
