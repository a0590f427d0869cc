"""Orders the orbits' words so that most moves cancel at the joins: an asymmetric salesman's tour.

Most joins cancel nothing. So the tour is posed as routes from a depot over the few arcs that do,
and the routes are then played one after another.
"""

from concurrent.futures import ThreadPoolExecutor, wait
from itertools import permutations

import numpy as np

from cayleyd.arrays import Indices
from cayleyd.native.budget import Budget

TRIED_IN_FULL = 6
"""Up to this many words, trying every order is quicker than loading the solver."""
ARCS = 12
"""The best joins offered from each word: trades the solver's time for the last few moves."""
POLL = 0.02


def tour(savings: Indices, effort: float, budget: Budget) -> list[int]:
    """An order that begins with word 0. `savings[i, j]` moves cancel when j follows i."""
    if len(savings) <= TRIED_IN_FULL:
        orders = ([0, *rest] for rest in permutations(range(1, len(savings))))
        return max(orders, key=lambda order: saved(savings, order))
    following = _joins(savings, effort, budget)
    order = []
    for word in sorted(set(range(len(savings))) - set(following.values())):
        order.append(word)
        while order[-1] in following:
            order.append(following[order[-1]])
    return max(order, list(range(len(savings))), key=lambda order: saved(savings, order))


def saved(savings: Indices, order: list[int]) -> int:
    return int(savings[order[:-1], order[1:]].sum())


def _joins(savings: Indices, effort: float, budget: Budget) -> dict[int, int]:
    """Which word follows which, where that cancels anything."""
    from ortools.sat.python import cp_model  # slow to load, so only on demand

    model, joins, arcs = cp_model.CpModel(), {}, []
    for i in range(len(savings)):  # word i is node i + 1, since node 0 is the depot
        budget.check()
        arcs += [(0, i + 1, model.new_bool_var("")), (i + 1, 0, model.new_bool_var(""))]
        for j in _best_followers(savings, i):
            joins[i, j] = model.new_bool_var("")
            arcs.append((i + 1, j + 1, joins[i, j]))
    model.add_multiple_circuit(arcs)
    weights = [int(savings[join]) for join in joins]
    model.maximize(cp_model.LinearExpr.weighted_sum(list(joins.values()), weights))

    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.max_deterministic_time = effort
    solver.parameters.catch_sigint_signal = False
    with ThreadPoolExecutor(1) as pool:
        status = pool.submit(solver.solve, model)
        while not wait([status], POLL).done:
            if budget.expired:
                solver.stop_search()
    if status.result() not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return {}
    return {i: j for (i, j), taken in joins.items() if solver.value(taken)}


def _best_followers(savings: Indices, word: int) -> list[int]:
    """Ties go to the words just after, so that not all words ask for the same few."""
    others = np.roll(np.arange(len(savings)), -word)[1:]
    others = others[(others > 0) & (savings[word, others] > 0)]
    return [
        int(other) for other in others[np.argsort(-savings[word, others], kind="stable")[:ARCS]]
    ]
