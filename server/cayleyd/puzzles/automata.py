"""Automata that forbid words which a search need not try. Proofs rest on them, so they are exact.

`automaton[context, move]` is the next context, or -1 where that move may not follow. Context 0 is
that of the empty word.
"""

import itertools
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Permutation

Automaton: TypeAlias = NDArray[np.int32]

LONGEST_WINDOW = 24


def shortlex(generators: Permutation, words: int) -> Automaton:
    """Forbids a stretch that a shorter or an earlier word equals, since the earliest shortest path
    holds none. It knows those of two moves, and longer ones while it has to try fewer `words`."""
    moves, cells = generators.shape
    layer = seen = np.arange(cells, dtype=np.uint16)[None]
    tails = np.zeros(
        1, np.int64
    )  # for each word of the layer, the context of all but its first move
    rows = np.empty((0, moves), np.int64)
    for length in itertools.count():
        children = layer[:, generators].reshape(-1, cells)
        shorter = rows[tails].ravel() if len(rows) else np.zeros(moves, np.int64)
        tried = np.flatnonzero(shorter >= 0)
        firsts = np.unique(_whole(np.vstack([seen, children[tried]])), return_index=True)[1]
        new = tried[np.sort(firsts[firsts >= len(seen)]) - len(seen)]
        full = len(new) * moves > words or length == LONGEST_WINDOW
        last = not len(new) or (len(rows) > 0 and full)
        onward = np.full(len(children), -1)
        onward[new] = shorter[new] if last else len(seen) + np.arange(len(new))
        rows = np.vstack([rows, onward.reshape(-1, moves)])
        if last:
            break
        layer, tails = children[new], shorter[new]
        seen = np.vstack([seen, layer])
    return _minimal(rows)


def _whole(rows: NDArray[Any]) -> NDArray[np.void]:
    return np.ascontiguousarray(rows).view(f"V{rows[0].nbytes}").ravel()


def _minimal(rows: Indices) -> Automaton:
    """Joins the contexts that forbid the same, by Moore's method."""
    classes, count = np.zeros(len(rows), np.int64), 1
    while True:
        onward = np.c_[classes, np.where(rows < 0, -1, classes[rows])].astype(np.int32)
        _, firsts, finer = np.unique(_whole(onward), return_index=True, return_inverse=True)
        if len(firsts) == count:
            return np.ascontiguousarray(onward[np.sort(firsts), 1:])
        classes, count = firsts.argsort().argsort()[finer], len(firsts)
