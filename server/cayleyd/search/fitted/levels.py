"""The levels of fitting. Each trains candidates afresh, and tries them against the best so far."""

from typing import NamedTuple

from cayleyd.puzzles.phases import Phases

TRIAL_SHARE = 0.4
"""Of a candidate's training, what its trial takes besides."""


class Level(NamedTuple):
    work: float
    """To train one candidate."""
    candidates: int
    runs: int
    """Of the trial, for each candidate."""

    @property
    def cost(self) -> float:
        """With the trial of the last level's winner."""
        return self.work * (self.candidates * (1 + TRIAL_SHARE) + TRIAL_SHARE)


LEVELS = (
    Level(0.7, 1, 6),
    Level(2, 4, 10),
    Level(10, 3, 32),
    Level(10, 10, 64),
    Level(50, 2, 64),
    Level(200, 1, 96),
    Level(1000, 1, 128),
)
CHAINS_LEVEL, BEAMS_LEVEL, VARIANTS_LEVEL = 1, 2, 3
"""Where each is tried: chains of phases, training on the beam's own states, and other tuples."""


class Candidate(NamedTuple):
    level: int
    phases: Phases
    """None at all stands for the pattern tables."""
    by_beams: bool = False
    variant: int = 0


class Result(NamedTuple):
    candidate: Candidate
    length: float
