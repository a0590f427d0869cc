"""Skeletons for one stage of any puzzle: turns are annealed, and sparse words inserted."""

from functools import cached_property
from typing import NamedTuple

from cayleyd.arrays import Indices, Word
from cayleyd.native.skeletons import Skeleton
from cayleyd.native.sparse import SparseWords
from cayleyd.puzzles.parts import part_problem
from cayleyd.schedule.task import Search
from cayleyd.schedule.work import Allowance
from cayleyd.search.annealing import Population, Stage
from cayleyd.search.insertion.anatomy import anatomy_of
from cayleyd.search.insertion.turns import Turns

FIRST_TOLL, LAST_TOLL = 4.8, 4.6
"""The price of a move over the heat. Less frees the search, until idle turns pile up."""
FIRST_GAIN, LAST_GAIN = 4.0, 16.0
"""That of a wrong piece. Below this range nothing settles, and above it nothing moves."""
REHEATED = 0.3
HELD, SOLVED = 0.25, 100.0
"""The weights of a held cell at first, and of a piece that an earlier stage has solved."""
SETTLING_WORK = 1e-5
"""Times the square of the pieces: about the least in which one word settles."""
PAIRS_SHARE = 0.2
"""Of the work, where there are sparse words. Pairs of turns then move too much to do any good."""
PIECES_A_WORD, DEAREST = 4, 0.9
"""The work is spread as if a sparse word solved so many, for that part of what 3-cycles take."""


class Parameters(NamedTuple):
    last_price: float
    credit: float
    """The wrong pieces that wildcards cover."""
    span: int = 5
    """How many later gaps are tried for taking a turn back."""
    rate: float = 2.0
    """Layers that are proposed in a gap, beside the one that turns next."""
    stiffening: float = 1.1
    """How much dearer held cells get with each sweep that leaves one wrong."""
    reach: float = 5.0
    """A change that puts more right pieces at risk is not weighed."""


class Skeletons:
    def __init__(
        self,
        search: Search,
        turns: Turns,
        ends: Indices,
        orbits: tuple[list[int], list[int]],
        sparse: list[Word],
        parameters: Parameters,
    ) -> None:
        """`ends` has the labels of the marked puzzle, and `orbits` the stage's and the earlier."""
        anatomy, (own, earlier) = anatomy_of(turns.puzzle), orbits
        self._search, self._sparse, self._parameters = search, sparse, parameters
        self._problem = part_problem(anatomy.marked, anatomy.cells(own + earlier), ends)
        self._turns = turns.on(self._problem.puzzle.generators, search.budget)
        self._piece_of = anatomy.piece_of(own + earlier)
        self._weights = 1 / anatomy.twists(own + earlier)
        first, last = (len(anatomy.cells(it)) - len(anatomy.held) for it in (own, own + earlier))
        self._weights[first:last] *= -SOLVED
        self._weights[last:] *= -HELD

    def make(self, word: Word, allowance: Allowance) -> list[Word]:
        """They do to the held cells and to the earlier orbits what `word` does."""
        if not allowance.size:
            return [word]
        if not self._sparse:
            return self._annealed(word, allowance)
        word = self._annealed(word, allowance.part(PAIRS_SHARE))[0]
        return [self._with_sparse_words(word, allowance)]

    def _annealed(self, word: Word, allowance: Allowance) -> list[Word]:
        problem, parameters, weights = self._problem, self._parameters, self._weights

        def new_chain() -> Skeleton:
            start, goal, seed = problem.start, problem.goal, self._seed()
            return Skeleton(self._turns, start, goal, weights, word, parameters, seed)

        def stage(done: float) -> Stage:
            heat = 1 / (FIRST_TOLL * (1 - done) + LAST_TOLL * done)
            price = heat * FIRST_GAIN ** (1 - done) * LAST_GAIN**done
            return Stage(heat, price, parameters.last_price)

        work = SETTLING_WORK * weights.clip(0).sum() ** 2
        population = Population(self._search, new_chain, stage, REHEATED, work)
        chains = dict.fromkeys(chain for cycle in population.round(allowance) for chain in cycle)
        return [chain.word for chain in sorted(chains, key=lambda chain: chain.least)]

    def _with_sparse_words(self, word: Word, allowance: Allowance) -> Word:
        problem, search = self._problem, self._search
        dearest = DEAREST * self._parameters.last_price
        while allowance.left:
            state = problem.puzzle.play(problem.start, word)
            wrong = self._weights.clip(0) @ (state != problem.goal)
            if wrong <= self._parameters.credit:
                break
            work = allowance.left / max(1, wrong / PIECES_A_WORD - 1)
            longer, work = self._library.insert(
                problem.start, problem.goal, word, dearest, work, self._seed(), search.budget
            )
            search.work.spend(work)
            if longer is None:
                break
            word = longer
        return word

    @cached_property
    def _library(self) -> SparseWords:
        return SparseWords(self._turns, self._sparse, self._piece_of, self._search.budget)

    def _seed(self) -> int:
        return int(self._search.random.integers(2**63))
