"""The contest among a goal's guides: level by level, candidates are trained and then tried.

Its outcome follows from the generators, the goal and the memory budget alone. On disk, a level is
its ranking, and a network is the tokens and the weights of each table.
"""

import json
import logging
import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from cayleyd.compute import Compute, Cpu
from cayleyd.descriptions import Description
from cayleyd.native.budget import Budget
from cayleyd.puzzles.group import WAIT_SLICE, group_of
from cayleyd.puzzles.phases import Phases, chains
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.subgroups import Lattice, Moves
from cayleyd.schedule.incumbent import Incumbent
from cayleyd.schedule.task import Search
from cayleyd.search.beam import patterns
from cayleyd.search.exact.goal_ball import GoalBall
from cayleyd.search.fitted.guide import FittedGuide
from cayleyd.search.fitted.levels import (
    BEAMS_LEVEL,
    CHAINS_LEVEL,
    LEVELS,
    TRIAL_SHARE,
    VARIANTS_LEVEL,
    Candidate,
    Result,
)
from cayleyd.search.fitted.training import Training
from cayleyd.search.fitted.trial import Configure, Trial
from cayleyd.tables.cache import Key, Tables
from cayleyd.tables.disk import Arrays
from cayleyd.tables.fitted import tuples
from cayleyd.tables.fitted.network import Layout, Network
from cayleyd.tables.fitted.phase import Phase
from cayleyd.tables.patterns.design import WORK_A_BYTE

FORMAT = "fitted guide 1"
LEAST_NATS, MOST_DEPTH = 36.0, 150.0
"""Exact methods serve a smaller puzzle, and a beam loses its way in a deeper one."""
MEMORY_SHARE = 0.1
"""Of the budget, about the most for one guide."""
BALL_SHARE = 0.05
"""Of a candidate's training, the work of the goal ball in which its trial ends."""
AMPLE_MEMORY = 16 << 30
"""Budgets count as a power of two up to this, so that like ones share what is on disk."""

log = logging.getLogger(__name__)


@dataclass(eq=False)
class Contest:
    """Any request may take it up where another's time ran out."""

    lattice: Lattice
    memory: int
    rankings: list[list[Result]] = field(default_factory=list)
    """One for each level that is decided, the winner first."""
    _lock: "threading.RLock" = field(default_factory=threading.RLock)
    _phases: dict[tuple[Moves, Moves], Phase] = field(default_factory=dict)
    _trainings: dict[str, Training] = field(default_factory=dict)
    _weights: dict[str, Arrays] = field(default_factory=dict)
    _trials: dict[Candidate, Trial] = field(default_factory=dict)
    _lengths: dict[Candidate, float] = field(default_factory=dict)
    _chains: list[Phases] = field(default_factory=list)
    _compute: Compute = field(default_factory=Cpu)
    """That of the request which has the turn."""

    @property
    def nbytes(self) -> int:
        return 0

    @property
    def description(self) -> Description:
        return Description("trials of the guides of {}", self.lattice.puzzle.name)

    @cached_property
    def name(self) -> str:
        return f"{FORMAT} {self.lattice.puzzle.digest} {self.lattice.goal.tolist()} {self.memory}"

    @property
    def over(self) -> bool:
        """Whether no level is left, or fitting has had its chance and lost."""
        lost = len(self.rankings) > BEAMS_LEVEL and not self.rankings[-1][0].candidate.phases
        return lost or len(self.rankings) == len(LEVELS)

    def suits(self, budget: Budget) -> bool:
        whole = self._whole(budget)
        return whole.source.nats - whole.target.nats >= LEAST_NATS and whole.depth <= MOST_DEPTH

    def recall(self, tables: Tables, budget: Budget) -> None:
        """Takes over the levels that are on disk, unless it is being decided."""
        if self._lock.acquire(blocking=False):
            try:
                while found := tables.disk.stored(self._next_ranking, budget):
                    self._conclude(found)
            finally:
                self._lock.release()

    def winner(
        self, level: int, tables: Tables, compute: Compute, budget: Budget
    ) -> FittedGuide | None:
        """Decides the levels up to that one. None if the pattern tables won."""
        while len(self.rankings) <= level and not self.over:
            with self._turn(budget):
                if len(self.rankings) <= level and not self.over:
                    self._compute = compute
                    rank = partial(self._rank, tables, budget)
                    self._conclude(tables.disk.arrays(self._next_ranking, rank, budget))
        best, length = self.rankings[: level + 1][-1][0]
        return FittedGuide(self._networks(best, tables, budget), length) if best.phases else None

    @property
    def _next_ranking(self) -> str:
        return f"{self.name} {len(self.rankings)}"

    @contextmanager
    def _turn(self, budget: Budget) -> Iterator[None]:
        while not self._lock.acquire(timeout=WAIT_SLICE):
            budget.check()
        try:
            yield
        finally:
            self._lock.release()

    def _conclude(self, stored: Arrays) -> None:
        ranking = [
            Result(Candidate(level, tuple(map(tuple, phases)), *rest), length)
            for (level, phases, *rest), length in json.loads(stored[0].item())
        ]
        self.rankings.append(ranking)
        self._trials.clear()
        self._lengths.clear()

    def _rank(self, tables: Tables, budget: Budget) -> Arrays:
        level, whole = LEVELS[len(self.rankings)], self._whole(budget)
        group, random = group_of(self.lattice.puzzle, budget), np.random.default_rng(0)
        states = np.stack([self.lattice.goal[group.sample(random)] for _ in range(level.runs)])
        entrants = self._entrants(budget)
        for it in entrants:
            if it not in self._lengths:
                trial = self._trials.setdefault(
                    it, Trial(states, whole.depth, TRIAL_SHARE * level.work)
                )
                self._lengths[it] = trial.finish(self._configure(it, tables, budget), budget)
        ranking = sorted(((it, self._lengths[it]) for it in entrants), key=lambda it: it[1])
        log.debug("a trial of guides ended", extra={"ranking": ranking})
        return [np.array(json.dumps(ranking))]

    def _entrants(self, budget: Budget) -> list[Candidate]:
        """The guide to beat comes first, and so wins a tie."""
        level, plain = len(self.rankings), (self.lattice.every_move,)
        holder = self.rankings[-1][0].candidate if level else Candidate(0, ())
        holder = holder if holder.phases else Candidate(level, ())
        if level <= CHAINS_LEVEL:
            if level == CHAINS_LEVEL:
                self._chains = self._chains or chains(self.lattice, budget)
            entrants = [Candidate(level, it) for it in (plain, *self._chains)]
        else:
            entrants = [it._replace(level=level) for it, _ in self.rankings[-1] if it.phases]
        if level == BEAMS_LEVEL:
            entrants.insert(1, Candidate(level, plain, by_beams=True))
        elif level == VARIANTS_LEVEL:
            entrants = [
                entrants[0]._replace(variant=1 + it) for it in range(LEVELS[level].candidates)
            ]
        return [holder, *list(dict.fromkeys(entrants))[: LEVELS[level].candidates]]

    def _configure(self, candidate: Candidate, tables: Tables, budget: Budget) -> Configure:
        problem = Problem(self.lattice.puzzle, self.lattice.goal, self.lattice.goal)
        random = np.random.default_rng(0)
        search = Search(problem, budget, random, tables, Cpu(), Incumbent(), repeatable=True)
        most = MEMORY_SHARE * self.memory * WORK_A_BYTE
        ball = GoalBall(problem, search).filled(
            BALL_SHARE * min(LEVELS[len(self.rankings)].work, most)
        )
        if not candidate.phases:
            return patterns.for_any_state(search, min(LEVELS[candidate.level].work, most), ball)
        guide = FittedGuide(self._networks(candidate, tables, budget))
        level = LEVELS[len(self.rankings)]
        a_run = TRIAL_SHARE * level.work / level.runs
        return partial(guide.config, ball=ball, budget=budget, work=a_run)

    def _networks(self, candidate: Candidate, tables: Tables, budget: Budget) -> list[Network]:
        networks = []
        for source, target in pairwise([*candidate.phases, ()]):
            phase = self._phase(source, target, budget)
            name = f"{self.name} {tuple(candidate)} {source}"
            if name not in self._weights:
                train = partial(self._train, name, phase, candidate, budget)
                self._weights[name] = tables.disk.arrays(name, train, budget)
            homes, weights = self._weights[name][::2], self._weights[name][1::2]
            layout = Layout(phase, [tuples.pattern(phase, it) for it in homes])
            networks.append(Network(layout, budget).fill(weights, budget))
        return networks

    def _train(self, name: str, phase: Phase, candidate: Candidate, budget: Budget) -> Arrays:
        level, share = LEVELS[candidate.level], len(candidate.phases)
        with self._turn(budget):
            if name not in self._trainings:
                room = MEMORY_SHARE * self.memory / share
                layout = Layout(phase, tuples.choose(phase, room, candidate.variant, budget))
                self._trainings[name] = Training(
                    layout, level.work / share, candidate.by_beams, budget
                )
            weights = self._trainings[name].finish(budget, self._compute)
            training = self._trainings.pop(name)
        tables = zip(training.layout.patterns, weights, strict=True)
        return [it for pattern, table in tables for it in (pattern.homes, table)]

    def _whole(self, budget: Budget) -> Phase:
        return self._phase(self.lattice.every_move, (), budget)

    def _phase(self, source: Moves, target: Moves, budget: Budget) -> Phase:
        if (source, target) not in self._phases:
            groups = (self.lattice.subgroup(moves, budget) for moves in (source, target))
            self._phases[source, target] = Phase(self.lattice, *groups)
        return self._phases[source, target]


def contest_of(problem: Problem, tables: Tables, budget: Budget) -> Contest:
    """That of a refined problem's goal."""
    memory = 2 ** int(math.log2(min(tables.memory.limit, AMPLE_MEMORY)))
    key = Key(Contest, (problem.puzzle.digest, problem.goal.tobytes()))
    return tables.get(key, lambda _: Contest(Lattice(problem.puzzle, problem.goal), memory), budget)
