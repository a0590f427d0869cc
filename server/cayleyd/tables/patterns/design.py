"""A design for the pattern tables of one goal, and the tables that are built to it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cayleyd.compute import Compute
from cayleyd.compute.beams import PhaseScoring, Scoring, View
from cayleyd.descriptions import Description
from cayleyd.native.budget import Budget
from cayleyd.native.moves import MoveSet
from cayleyd.native.scorer import Scorer
from cayleyd.puzzles.pieces import companions
from cayleyd.tables.disk import Disk
from cayleyd.tables.patterns import table
from cayleyd.tables.patterns.choice import Pattern
from cayleyd.tables.patterns.tokens import Tokens

WORK_A_BYTE = 5e-9
FAR = 255
MOST_SCORE = 65_535


@dataclass(frozen=True, eq=False)
class PatternTables:
    design: "Design"
    scorer: Scorer
    views: list[View]
    values: NDArray[np.uint8]
    """What an entry holds for each distance. It never falls as the distance rises."""
    deepest: int
    """About the greatest distance."""

    @property
    def nbytes(self) -> int:
        return self.design.nbytes

    @property
    def description(self) -> Description:
        design = self.design
        facts = f"{len(design.patterns)} for {len(self.views)} sets of {design.size} tokens"
        return Description(f"pattern tables of {{}}: {facts}", design.tokens.puzzle.name)

    @cached_property
    def scoring(self) -> Scoring:
        tokens = self.design.tokens
        problem = tokens.puzzle.digest, tokens.goal.tobytes()
        barred = np.append(tokens.undoing, -1)[:, None] == np.arange(len(tokens.moves))
        return Scoring(
            self.description,
            problem,
            tokens.goal,
            tokens.generators.argsort().astype(np.uint16),
            companions(tokens.puzzle),
            [PhaseScoring(self.views, barred, tokens.goal)],
            ordered=len(tokens.first_numbers) < len(tokens.goal),
            identity=(problem, self.design.size),
        )


@dataclass(frozen=True, eq=False)
class Design:
    tokens: Tokens
    size: int
    patterns: list[Pattern]

    @cached_property
    def nbytes(self) -> int:
        placements = sum(math.prod(table.radices(self.tokens, p.homes)) for p in self.patterns)
        return placements * table.entry_bytes(len(self.tokens.moves))

    @property
    def work(self) -> float:
        return self.nbytes * WORK_A_BYTE

    def build(self, disk: Disk, compute: Compute, budget: Budget) -> PatternTables:
        tokens = self.tokens
        measured = [table.distances(tokens, p.homes, disk, compute, budget) for p in self.patterns]
        deepest = max(map(_deepest, measured))
        values = self._values(deepest)
        moves = MoveSet(tokens.generators, len(tokens.first_numbers))
        scorer = Scorer(moves, tokens.places, tokens.first_numbers)
        views: list[View] = []
        for pattern in self.patterns:
            entries = table.entries(tokens, pattern.homes, measured.pop(0), values, budget)
            for numbers, radices, digits, lanes in self.views(pattern):
                scorer.add_view(entries, numbers, radices, digits, lanes)
                homes = tokens.numbers.argsort()[numbers].tolist()
                views.append(View(entries, homes, radices, digits[:, tokens.places], lanes))
        return PatternTables(self, scorer, views, values, deepest)

    def _values(self, deepest: int) -> NDArray[np.uint8]:
        """A power of the distance, scaled to fill a byte."""
        power = _power(self.size / len(self.tokens.tracked), deepest)
        top = min(FAR - 1, MOST_SCORE // sum(len(pattern.images) for pattern in self.patterns))
        distances = np.arange(FAR + 1)
        values = np.maximum(distances, top * (distances / max(deepest, 1)) ** power)
        return np.minimum(values.round(), FAR).astype(np.uint8)

    def views(
        self, pattern: Pattern
    ) -> Iterator[tuple[list[int], list[int], NDArray[np.uint8], list[int]]]:
        """The arguments of `Scorer.add_view` that follow the entries."""
        tokens, homes = self.tokens, pattern.homes
        radices = table.radices(tokens, homes)
        for symmetry in pattern.images:
            digits = np.zeros((len(homes), 256), np.uint8)
            for row, orbit in zip(digits, map(tokens.orbit, homes.tolist()), strict=True):
                row[tokens.places[symmetry.cells[orbit]]] = np.arange(len(orbit))
            numbers, lanes = tokens.image(homes, symmetry), symmetry.moves.argsort()
            yield (numbers.tolist(), radices, digits, lanes.tolist())


def _power(coverage: float, deepest: int) -> float:
    """Under a plain sum, a beam solves some sets and neglects others. A power makes the worst sets
    weigh more. That pays where a set covers much of the puzzle and its distances are few and
    coarse: 3 suits a 3x3x3 cube, and 1 a megaminx or a ring."""
    return 1 + max(0.0, min(2, 16 * (coverage - 0.06), 2 * (8 / max(deepest, 1)) ** 2))


def _deepest(distances: NDArray[np.uint8]) -> int:
    """About the greatest distance short of `FAR`, from a sample. The stride is a prime."""
    sample = distances[:: 1 if len(distances) < 1 << 20 else 257]
    return int(sample[sample < FAR].max(initial=0))
