"""Orders the orbits' words so that most moves cancel at the joins: an asymmetric salesman's tour.

Most joins cancel nothing. So HiGHS chooses among the few that do, at most one into and one out of
each word. The cycles that this may leave are patched into one tour, after Karp, and then forbidden.
"""

import numpy as np

from cayleyd.arrays import Indices
from cayleyd.native.budget import Budget

ARCS = 12
"""The best joins that are tried from each word: trades the solver's time for the last few moves."""
MOST_NODES = 50
"""Of one branch and bound."""
SOLVE_WORK, ARC_WORK = 2e-3, 2e-5
MOST_SOLVES = 30


def tour(savings: Indices, effort: float, budget: Budget) -> tuple[list[int], float]:
    """An order that begins with word 0, and the work that it took, which is at most about `effort`.

    `savings[i, j]` moves cancel when j follows i.
    """
    import highspy  # slow to load, so only on demand

    savings, best, work = savings.copy(), list(range(len(savings))), 0.0
    savings[:, 0] = 0  # the join that closes the tour is never played
    arcs = [(i, j) for i in best for j in _best_followers(savings, i)]
    if not arcs:
        return best, work
    tails, heads = np.array(arcs).T
    solver = highspy.Highs()  # type: ignore[no-untyped-call]
    for option, value in ("output_flag", False), ("threads", 1), ("mip_max_nodes", MOST_NODES):
        solver.setOptionValue(option, value)
    solver.cbMipInterrupt.subscribe(lambda event: event.interrupt(budget.expired))
    solver.addBinaries(len(arcs), obj=(-savings[tails, heads]).tolist())

    def allow(most: int, among: Indices) -> None:
        solver.addRow(0, most, len(among), among.astype(np.int32), np.ones(len(among)))

    for word in best:
        budget.check()
        allow(1, np.flatnonzero(tails == word))
        allow(1, np.flatnonzero(heads == word))
    for _ in range(MOST_SOLVES):
        solver.run()
        budget.check()
        work += SOLVE_WORK + ARC_WORK * len(arcs)
        chosen = np.array(solver.getSolution().col_value) > 0.5
        following = np.full(len(savings), -1)
        following[tails[chosen]] = heads[chosen]
        following[following < 0] = np.setdiff1d(best, heads[chosen])
        cycles = _cycles(following)
        best = max(best, _patched(savings, following), key=lambda order: saved(savings, order))
        if saved(savings, best) >= savings[tails[chosen], heads[chosen]].sum() or work >= effort:
            break
        for cycle in cycles:
            allow(len(cycle) - 1, np.flatnonzero(np.isin(tails, cycle) & np.isin(heads, cycle)))
    return best, work


def saved(savings: Indices, order: list[int]) -> int:
    return int(savings[order[:-1], order[1:]].sum())


def _cycles(following: Indices) -> list[list[int]]:
    """The first begins with word 0."""
    cycles, waiting = [], dict(enumerate(following.tolist()))
    while waiting:
        cycles.append(cycle := [next(iter(waiting))])
        while (word := waiting.pop(cycle[-1])) in waiting:
            cycle.append(word)
    return cycles


def _patched(savings: Indices, following: Indices) -> list[int]:
    """Joins the smallest cycle to another, by the exchange of two followers that loses least."""
    while len(cycles := _cycles(following)) > 1:
        inside = np.array(min(cycles, key=len))
        outside = np.setdiff1d(following, inside)
        own = savings[np.arange(len(savings)), following]
        gains = savings[np.ix_(inside, following[outside])] - own[inside, None]
        gains += savings[np.ix_(outside, following[inside])].T - own[outside]
        row, column = np.unravel_index(gains.argmax(), gains.shape)
        pair = [inside[row], outside[column]]
        following[pair] = following[pair[::-1]]
    return cycles[0]


def _best_followers(savings: Indices, word: int) -> list[int]:
    """Ties go to the words just after, so that not all words ask for the same few."""
    others = np.roll(np.arange(len(savings)), -word)[1:]
    others = others[savings[word, others] > 0]
    best: list[int] = others[np.argsort(-savings[word, others], kind="stable")[:ARCS]].tolist()
    return best
