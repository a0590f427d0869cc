"""The plan for any puzzle that has short 3-cycles, derived from its generators alone."""

import math

import numpy as np

from cayleyd.arrays import Indices, State, Word
from cayleyd.errors import Exhausted
from cayleyd.native.budget import Budget
from cayleyd.native.words import orders
from cayleyd.puzzles.parts import movers, part
from cayleyd.puzzles.pieces import orbit_numbers, pieces, ranks
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.puzzle import Puzzle
from cayleyd.schedule.task import Search, unheard
from cayleyd.schedule.work import Allowance
from cayleyd.search.insertion.greedy import Prefix
from cayleyd.search.insertion.inserter import word_table
from cayleyd.search.insertion.plan import Kind, Layout, Orbit
from cayleyd.search.marking import MOST_ENTRIES, mark
from cayleyd.search.subsolve import subsolve
from cayleyd.tables.commutators import cycle_seeds

MOST_CELLS, MOST_MOVES, MOST_PLACES = 4096, MOST_ENTRIES // 4096, 256
"""The last is for one orbit, whose places are counted in bytes."""
CORE_CELLS = 54
"""Pieces that twist are left to the beam while they have no more cells than this."""
ENDLESS_ORDER = 1 << 30
NARROWEST, WIDEST, WIDTH_A_SECOND = 1000, 200_000, 3000
"""Of the beam that solves what 3-cycles cannot change."""
WORK_A_SECOND, LEAST_WORK, MOST_WORK = 1 << 27, 1 << 18, 1 << 30
"""Cells that the greedy prefix compares for each of its moves."""
MOST_SKELETONS = 256
DETOUR = 3
"""Random moves that make each skeleton differ from the others."""


class GeneralPlan:
    """A skeleton settles the *held* cells: parity, twists, and the orbits with no 3-cycles.

    A piece that twists is followed by one *leading* sticker, and its others count as blank. Once
    leading stickers end in leading cells, cycling three of them leaves the blanks as they were.
    """

    price, reinserts = 4.3, True
    share = 0.7

    def __init__(self, search: Search) -> None:
        puzzle, marked = search.problem.puzzle, mark(search.problem, search.budget)
        self._search = search
        self._moves = Layout(_axes(puzzle, search.budget), _orders(puzzle), ())
        ends = np.stack([marked.problem.start, marked.problem.goal]).astype(np.int64) + 1
        labels, held = ends[:, : puzzle.cells].copy(), np.ones(ends.shape[1], np.bool_)
        orbits, slack = [], marked.slack
        for kind in _candidates(puzzle, marked.problem.goal):
            if (orbit := self._orbit(kind)) is None:
                continue
            orbits.append(orbit)
            if orbit.kind.cycles == 1:
                held[kind] = False
                continue
            leading = ends[:, kind] == ends[:, kind].min(axis=2, keepdims=True)
            labels[:, kind] *= leading
            ends[:, kind] = leading * ends[:, kind].min()
            slack = 0  # a wrong blank would go uncounted
        if not orbits:
            raise Exhausted("no short words were found that cycle any three pieces of an orbit")
        self._held = np.flatnonzero(held)
        self._problem = Problem(marked.problem.puzzle, *_ranked(ends))
        guide = Problem(puzzle, *_ranked(labels), slack)
        self._layout = Layout(self._moves.axes, self._moves.orders, orbits, guide)

    @staticmethod
    def objection(puzzle: Puzzle) -> str | None:
        if not puzzle.undirected:
            lacking = puzzle.move_names[int(puzzle.inverses.argmin())]
            return f"it needs the inverse of every move, and no move undoes {lacking}"
        if puzzle.cells > MOST_CELLS or puzzle.moves > MOST_MOVES:
            return f"its limits are {MOST_CELLS:,} cells and {MOST_MOVES:,} moves"
        return None

    @property
    def layout(self) -> Layout:
        return self._layout

    def _orbit(self, kind: Indices) -> Orbit | None:
        """None unless words are found for all of its 3-cycles."""
        search, puzzle = self._search, self._search.problem.puzzle
        words = cycle_seeds(puzzle, kind, search.tables, search.budget).words
        if not words:
            return None
        moves, undo = movers(puzzle, kind.ravel()), puzzle.inverses
        layers = moves[(moves <= undo[moves]) | (undo[undo[moves]] != moves)]
        turns = {int(undo[move]): (layer, -1) for layer, move in enumerate(layers)}
        turns |= {int(move): (layer, 1) for layer, move in enumerate(layers)}
        twists = _twists(puzzle, kind)
        orbit = Orbit(
            Kind(
                (puzzle.digest, int(kind[0, 0])),
                lambda: ([turns[move] for move in word] for word in words),
                twists,
            ),
            kind if twists == 1 else kind[:, :twists].reshape(-1, 1),
            layers,
        )
        complete = math.perm(len(kind), 3) * twists**3
        return orbit if word_table(search, self._moves, orbit).cycles_known == complete else None

    def skeletons(self, allowance: Allowance, price: float) -> list[Word]:
        count = int(np.clip(math.sqrt(16 * allowance.size), 1, MOST_SKELETONS))
        skeletons = [self._skeleton(allowance.size / count)]
        while len(skeletons) < count and allowance.done < 1 - 1 / count:
            skeletons.append(self._skeleton(allowance.size / count))
        return skeletons

    def _skeleton(self, effort: float) -> Word:
        search, problem = self._search, self._problem
        detour = DETOUR if effort else 0
        word: Word = search.random.integers(problem.puzzle.moves, size=detour, dtype=np.int32)
        word = np.concatenate([word, self._settling(self._after(word), effort)])
        if not effort:
            return word
        work = int(np.clip(WORK_A_SECOND * effort, LEAST_WORK, MOST_WORK))
        prefix = Prefix(self._after(word), self._held, None, search, work)
        return np.concatenate([word, unheard(prefix.run("prefix"))])

    def _after(self, word: Word) -> Problem:
        puzzle = self._problem.puzzle
        return Problem(puzzle, puzzle.play(self._problem.start, word), self._problem.goal)

    def _settling(self, problem: Problem, effort: float) -> Word:
        """A word that puts the held cells right."""
        ends = np.stack([problem.start[self._held], problem.goal[self._held]]).astype(np.int64)
        if np.array_equal(ends[0], ends[1]):
            return np.empty(0, np.int32)
        puzzle, moves = part(problem.puzzle, self._held)
        width = int(np.clip(WIDTH_A_SECOND * effort, NARROWEST, WIDEST))
        return moves[subsolve(self._search, Problem(puzzle, *_ranked(ends)), width)]


def has_plain_orbit(puzzle: Puzzle) -> bool:
    """Whether some orbit of pieces that cannot twist is of a size that word tables serve."""
    return any(3 <= len(k) <= MOST_PLACES and _twists(puzzle, k) == 1 for k in pieces(puzzle))


def _candidates(puzzle: Puzzle, goal: State) -> list[Indices]:
    """The orbits of pieces in which 3-cycles are looked for."""
    plain, twisting = [], []
    for kind in pieces(puzzle):
        twists = _twists(puzzle, kind)
        if len(kind) < 3 or len(kind) * twists > MOST_PLACES:
            continue
        if twists == 1:
            plain.append(kind)
        elif len(np.unique(goal[kind])) == kind.size:
            twisting.append(kind)
    is_core = plain and sum(kind.size for kind in twisting) <= CORE_CELLS
    return plain if is_core else plain + twisting


def _twists(puzzle: Puzzle, kind: Indices) -> int:
    """In how many ways a piece can lie in one place, as its first sticker shows."""
    orbit_of = orbit_numbers(puzzle)[kind[0]]
    return int(np.sum(orbit_of == orbit_of[0]))


def _axes(puzzle: Puzzle, budget: Budget) -> Word:
    """Each move joins the first axis with all of whose moves it commutes."""
    axes = np.zeros(puzzle.moves, np.int32)
    for move, generator in enumerate(puzzle.generators):
        budget.check()
        earlier = puzzle.generators[:move]
        clashes = (earlier[:, generator] != generator[earlier]).any(axis=1)
        axes[move] = np.setdiff1d(np.arange(move + 1), axes[:move][clashes])[0]
    return axes


def _orders(puzzle: Puzzle) -> Word:
    return np.minimum(orders(puzzle.generators), ENDLESS_ORDER).astype(np.int32)


def _ranked(ends: Indices) -> tuple[State, State]:
    start, goal = ranks(ends.ravel()).reshape(ends.shape).astype(np.uint16)
    return start, goal
