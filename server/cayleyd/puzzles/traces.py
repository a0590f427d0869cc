"""Words up to the order of commuting moves. Each class is known by its earliest word."""

import itertools
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import State, Word
from cayleyd.native.budget import Budget
from cayleyd.puzzles.automata import Automaton
from cayleyd.puzzles.puzzle import Puzzle

AT_ONCE = 1024


class Traces:
    """A search takes the `different` moves, and its words are then spelled in all the moves."""

    def __init__(self, puzzle: Puzzle, different: Word) -> None:
        self._puzzle, self._different, generators = puzzle, different, puzzle.generators
        self._commute = np.stack(
            [(it[generators] == generators[:, it]).all(1) for it in generators]
        )
        firsts = puzzle.moves_like(generators)
        self._alike = [np.flatnonzero(firsts == it).tolist() for it in different]
        order = np.argsort(firsts, kind="stable").argsort()
        self._earlier = order < order[:, None]

    @property
    def automaton(self) -> Automaton:
        """It looks only at the last move, so it leaves some words for `earliest` to drop. It also
        forbids undoing a move where no other could be put between the two."""
        moves = self._different
        commute, undoes = (
            self._commute[np.ix_(moves, moves)],
            self._puzzle.inverses[moves, None] == moves,
        )
        alone = ~(commute & ~undoes & (moves[:, None] != moves)).any(axis=1, keepdims=True)
        barred = (commute & (moves < moves[:, None])) | (undoes & alone)
        onward = np.arange(1, len(moves) + 1, dtype=np.int32)
        return np.vstack([onward, np.where(barred, -1, onward)])

    def earliest(self, words: Word) -> Iterator[Word]:
        """Of all the ways to spell these, those that are the earliest of their classes."""
        if all(len(it) == 1 for it in self._alike):
            yield self._only_earliest(self._different[words])
            return
        spelled = (
            way
            for word in words.tolist()
            for way in itertools.product(*map(self._alike.__getitem__, word))
        )
        while some := list(itertools.islice(spelled, AT_ONCE)):
            yield self._only_earliest(np.array(some, np.int32))

    def _only_earliest(self, words: Word) -> Word:
        barred: NDArray[np.bool_] = np.zeros((len(words), self._puzzle.moves), np.bool_)
        kept = np.ones(len(words), np.bool_)
        for moves in words.T:
            kept &= ~barred[np.arange(len(words)), moves]
            barred = self._commute[moves] & (barred | self._earlier[moves])
        return words[kept]

    def without_repeats(self, start: State, word: Word, budget: Budget) -> Word | None:
        """The first order of its commuting moves in which it visits no state twice, if any."""
        generators, taken, seen = self._puzzle.generators, list[int](), {start.tobytes()}
        stack = [(start, self._first_moves(word.tolist()))]
        while stack:
            state, choices = stack[-1]
            for move, rest in choices:
                if (child := state[generators[move]]).tobytes() not in seen:
                    taken.append(move)
                    if not rest:
                        return np.array(taken, np.int32)
                    seen.add(child.tobytes())
                    stack.append((child, self._first_moves(rest)))
                    break
            else:
                budget.check()
                seen.remove(stack.pop()[0].tobytes())
                del taken[-1:]
        return None

    def _first_moves(self, word: list[int]) -> Iterator[tuple[int, list[int]]]:
        """Each that can be brought to the front, with what is left."""
        free = np.ones(self._puzzle.moves, np.bool_)
        for at, move in enumerate(word):
            if free[move]:
                yield move, word[:at] + word[at + 1 :]
            free &= self._commute[move]
            free[move] = False
            if not free.any():
                return
