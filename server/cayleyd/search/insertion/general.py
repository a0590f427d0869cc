"""The plan for any puzzle that has 3-cycles, derived from its generators alone."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from cayleyd.arrays import Indices, Word
from cayleyd.errors import Exhausted
from cayleyd.puzzles.group import group_of
from cayleyd.puzzles.parts import movers, part_problem
from cayleyd.puzzles.pieces import views
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.puzzle import Puzzle
from cayleyd.puzzles.wildcards import goal_within_reach
from cayleyd.schedule.task import Search
from cayleyd.schedule.work import Allowance
from cayleyd.search.insertion.anatomy import anatomy_of
from cayleyd.search.insertion.finishing import BEAM_PART, finisher
from cayleyd.search.insertion.phase import Phase
from cayleyd.search.insertion.plan import Kind, Layout, NoPlan, Orbit, Turn
from cayleyd.search.insertion.skeleton import Parameters, Skeletons
from cayleyd.search.insertion.stages import Words, stages_of
from cayleyd.search.insertion.turns import Turns, too_many_turns

MOST_CELLS = 4096
CANCELLED = 3.7
"""About how many moves of a seed cancel where it is inserted. Set-ups cost about half."""
ALL_NODES, FEWEST_NODES = 600_000, 60_000
"""In the tries of a puzzle's word tables, and of one: trade their time for cancellations."""


class Stage(NamedTuple):
    layout: Layout
    skeletons: Skeletons
    price: float
    size: float
    """About the moves that it would take with no skeleton."""
    phase: Phase
    """Another way to where it ends."""


class GeneralPlan:
    """A short word settles the held cells. Each stage then anneals, and inserts its 3-cycles.

    The skeletons are those of the last stage, and solve all the others.
    """

    share = 0.7

    def __init__(self, search: Search) -> None:
        problem, self._turns = search.problem, Turns(search.problem.puzzle, search.budget)
        self._anatomy, found = anatomy_of(self._turns.puzzle), stages_of(self._turns, search)
        if (last := found.numbers.max(initial=-1)) < 0:
            raise NoPlan("no short words were found that cycle any three pieces of an orbit")
        aim = goal_within_reach(problem, search.budget)
        self._search = replace(search, problem=Problem(self._turns.puzzle, problem.start, aim))
        self._ends = self._labels()
        earlier = np.flatnonzero(found.numbers < 0).tolist()
        self._held = self._phase(earlier)
        self._stages = []
        for later in range(last, -1, -1):
            own = {it: found.words[it] for it in np.flatnonzero(found.numbers == later).tolist()}
            spare = 0 if later else problem.wildcards - np.count_nonzero(aim != problem.goal)
            self._stages.append(self._stage(own, earlier, int(spare)))
            earlier = [*earlier, *own]
        self.price, self.reinserts = self._stages[-1].price, not self.layout.wide

    @staticmethod
    def objection(puzzle: Puzzle) -> str | None:
        if puzzle.cells > MOST_CELLS:
            return f"{puzzle.cells:,} cells are past its limit of {MOST_CELLS:,}"
        return too_many_turns(puzzle)

    @property
    def layout(self) -> Layout:
        return self._stages[-1].layout

    def _labels(self) -> Indices:
        """Of the start and the goal, in the marked puzzle."""
        problem, budget, orbits = self._search.problem, self._search.budget, self._anatomy.orbits
        ends = np.stack(views(problem))
        if not np.array_equal(*np.sort(ends)):
            raise Exhausted("the start and the goal have different pieces")
        # A piece that looks the same when twisted could take up another's twist, so it is marked.
        if mixed := [it for it in orbits if np.ptp(it.periods(ends[1]))]:
            if (element := group_of(problem.puzzle, budget).carry(problem, budget)) is None:
                raise Exhausted("the goal is out of reach")
            cells = np.concatenate([it.stickers.ravel() for it in mixed])
            ends[:, cells] = ends.max() + 1 + np.stack([cells, element[cells]])
        return np.hstack([ends, *(flags.labels(*ends) for flags in orbits)])

    def _stage(self, own: dict[int, Words], earlier: list[int], wildcards: int) -> Stage:
        turns, anatomy = self._turns, self._anatomy
        labels = self._ends[:, : turns.puzzle.cells] + 1
        for later in set(range(len(anatomy.orbits))).difference(own, earlier):
            labels[:, anatomy.orbits[later].stickers] = 0
        guide = part_problem(turns.puzzle, np.arange(turns.puzzle.cells), labels)
        orbits = [self._orbit(number, words.seeds) for number, words in own.items()]
        axes, orders = (it.repeat(2).astype(np.int32) for it in (turns.axes, turns.orders))
        layout = Layout(axes, orders, orbits, replace(guide, wildcards=wildcards), turns)

        length = float(np.mean([len(words.seeds[0]) for words in own.values()]))
        typical = finisher(self._search, layout).mean_length
        price = max(length - CANCELLED, typical / 2) * (turns.metric.scale if turns.metric else 1)
        parameters = Parameters(price / 2, wildcards / max(it.cells.shape[1] for it in orbits))
        sparse = [word for words in own.values() for word in words.sparse]
        skeletons = Skeletons(
            self._search, turns, self._ends, ([*own], earlier), sparse, parameters
        )
        size = price * sum(anatomy.orbits[it].pieces for it in own)
        return Stage(layout, skeletons, price, size, self._phase([*earlier, *own]))

    def _phase(self, orbits: list[int]) -> Phase:
        return Phase(self._search, self._anatomy.marked, self._anatomy.cells(orbits), self._ends)

    def _orbit(self, number: int, seeds: list[Word]) -> Orbit:
        puzzle, flags = self._turns.puzzle, self._anatomy.orbits[number]
        layers = np.unique(np.concatenate([movers(puzzle, flags.cells.ravel()), *seeds]) // 2)
        local = {layer: at for at, layer in enumerate(layers.tolist())}

        def turns_of(seed: Word) -> list[Turn]:
            runs = ((move, len(list(same))) for move, same in groupby(seed.tolist()))
            return [(local[move // 2], -count if move % 2 else count) for move, count in runs]

        def all_turns() -> Iterator[list[Turn]]:
            room = max(FEWEST_NODES, ALL_NODES // len(self._anatomy.orbits))
            for seed in seeds:
                yield (turns := turns_of(seed))
                halves = sum(2 < orders[layer] == 2 * abs(amount) for layer, amount in turns)
                if (room := room - (len(seed) ** 2 << halves)) < 0:
                    return

        orders = self._turns.orders[layers].tolist()
        name = puzzle.digest, number, self._turns.digest
        return Orbit(Kind(name, all_turns, flags.twists), flags.stickers, 2 * layers)

    def skeletons(self, allowance: Allowance, price: float) -> list[Word]:
        word, (*earlier, last) = self._held.surely(allowance.size), self._stages
        effort = allowance.size
        for number, stage in enumerate(earlier):
            rival = stage.phase.if_worthwhile(effort)
            if rival is None or not stage.phase.leads:
                rest = sum(it.size for it in self._stages[number:])
                word = self._solved(stage, word, allowance.part(stage.size / rest))
            if rival is not None:
                cost = finisher(self._search, stage.layout).axes.cost
                stage.phase.leads = stage.phase.leads or cost(rival) < cost(word)
            if rival is not None and stage.phase.leads:
                word = rival
            else:
                effort = 0  # a later phase is harder still
        return last.skeletons.make(word, allowance.part(1))

    def _solved(self, stage: Stage, word: Word, allowance: Allowance) -> Word:
        inserter = finisher(self._search, stage.layout)
        skeletons = stage.skeletons.make(word, allowance.part(self.share))
        ranked = inserter.ranked(skeletons, stage.price)
        if not (paths := list(inserter.paths(ranked, allowance.part(BEAM_PART), stage.price))):
            raise Exhausted("an orbit has 3-cycles for which no word is short enough")
        path = min(paths, key=inserter.axes.cost)
        return [path, *inserter.reinserted(path, allowance, stage.price)][-1]
