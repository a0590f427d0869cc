"""The beam's guide through a chain of phases, each with its fitted tables."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, State, Word
from cayleyd.compute.beams import Beam, Scoring, TableLayout
from cayleyd.descriptions import Description
from cayleyd.native.budget import Budget
from cayleyd.native.layers import Layers
from cayleyd.puzzles.group import matching
from cayleyd.puzzles.pieces import companions
from cayleyd.puzzles.subgroups import Lattice
from cayleyd.search.beam.config import BeamConfig
from cayleyd.search.reduce import reduce
from cayleyd.tables.fitted.network import Network, guide

LEAST_PATIENCE = 16
BALL_SHARE = 0.3
STATES_A_COPY = 1000
"""Of the width. More copies of a coset give a phase more ends, and fill its false minima sooner."""


@dataclass(frozen=True, eq=False)
class FittedGuide:
    networks: Sequence[Network]
    length: float = 0
    """The mean of its paths in its last trial."""
    _ball_scores: dict[int, int] = field(default_factory=dict)

    @property
    def nbytes(self) -> int:
        return sum(it.layout.nbytes for it in self.networks)

    @property
    def description(self) -> Description:
        layouts = [it.layout for it in self.networks]
        phases = ", then ".join(
            f"{len(it.views)} sets for {len(it.phase.actions)} moves" for it in layouts
        )
        return Description(f"fitted tables of {{}}: {phases}", self._lattice.puzzle.name)

    @property
    def excess(self) -> float:
        """Its length over the least that a random state can take."""
        return self.length / self._depth

    def config(
        self,
        start: State,
        ball: Layers,
        budget: Budget,
        work: float = 0,
        copy: int = 0,
        inverse: bool = False,
    ) -> BeamConfig:
        """For a state in refined labels, by way of a symmetric copy of it, or of its inverse.

        `work` is about what the run will take.
        """
        lattice, puzzle = self._lattice, self._lattice.puzzle
        inverted = inverse and puzzle.undirected and lattice.goal.max() + 1 == puzzle.cells
        places = matching(start, lattice.goal)
        places = places.argsort() if inverted else places
        symmetry = lattice.symmetries[copy % len(lattice.symmetries)]
        copies = 1 + int(work / self._state_work / self._depth / STATES_A_COPY)
        led, ball_score = guide(self.networks, copies), self._ball_score(ball.depth, budget)
        led.finish_in(ball, lattice.goal, ball_score)
        (row,) = led.rows(symmetry.cells.argsort()[places[symmetry.cells]][None])
        layout = TableLayout(led, self._scoring, self._places, ball, ball_score, copies)

        def spell(beam: Beam) -> Word | None:
            if beam.remaining < 0:
                return None
            firsts = puzzle.moves_like(puzzle.generators[layout.finish(beam)])
            rest = lattice.moves.searchsorted(firsts)
            path = lattice.moves[symmetry.moves[np.concatenate([beam.actions(), rest])]]
            path = puzzle.inverses[path[::-1]] if inverted else path
            return reduce(puzzle, path) if len(self.networks) > 1 else path

        steps = max(0, round(self.length) - ball.depth)
        return BeamConfig(
            led,
            row,
            spell,
            self._patience,
            self._state_work,
            reach=ball.depth,
            steps=steps,
            layout=layout,
        )

    @cached_property
    def _scoring(self) -> Scoring:
        lattice, puzzle = self._lattice, self._lattice.puzzle
        return Scoring(
            self.description,
            (puzzle.digest, lattice.goal.tobytes()),
            lattice.goal,
            lattice.generators.argsort().astype(np.uint16),
            companions(puzzle),
            [it.scoring() for it in self.networks],
        )

    def _places(self, row: NDArray[np.uint8]) -> tuple[Indices, int]:
        return row[: len(self._lattice.goal)].astype(np.int64), int(row[-2])

    def _ball_score(self, depth: int, budget: Budget) -> int:
        """What the best states at a ball's edge score within. A look into it costs a cache miss,
        and a state that is passed over is caught a step later."""
        if depth not in self._ball_scores:
            self._ball_scores[depth] = self.networks[-1].score_at(depth, BALL_SHARE, budget)
        return self._ball_scores[depth]

    @property
    def _lattice(self) -> Lattice:
        return self.networks[0].layout.phase.lattice

    @cached_property
    def _depth(self) -> float:
        return sum(it.layout.phase.depth for it in self.networks)

    @cached_property
    def _patience(self) -> int:
        return max(LEAST_PATIENCE, *(int(it.layout.phase.depth / 2) for it in self.networks))

    @cached_property
    def _state_work(self) -> float:
        layouts = [it.layout for it in self.networks]
        work = sum(it.state_work * it.phase.depth for it in layouts)
        return work / self._depth
