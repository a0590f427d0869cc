"""A guide whose scores are given to it, a layer at a time. A row is a state's key, and its place in its layer."""

cimport cython
from libc.stdint cimport UINT32_MAX, int32_t, int64_t, uint8_t, uint32_t, uint64_t

from cayleyd.native.beam cimport Child, Guide
from cayleyd.native.moves cimport MoveSet

import numpy as np

cdef enum:
    AT_TARGET = 1

ARRIVED, DROPPED = AT_TARGET, UINT32_MAX


@cython.final
cdef class Scored(Guide):
    cdef MoveSet moves
    cdef object judge
    cdef const uint32_t[::1] scores
    cdef const uint64_t[:, ::1] children

    def __init__(self, MoveSet moves not None, judge):
        self.moves, self.judge = moves, judge
        self.identity, self.stride = 8 * moves.words, 8 * moves.words + 8
        self.span, self.branching, self.block = 1, moves.count, 16

    def row(self, key):
        return np.append(key, np.uint64(0)).view(np.uint8)

    cdef int prepare(self, uint8_t* rows, int64_t count) except -1 nogil:
        with gil:
            layer = np.asarray(<uint64_t[:count, :self.moves.words + 1]><uint64_t*>rows)
            layer[:, -1] = np.arange(count)
            self.children, self.scores = self.judge(layer[:, :-1].copy())
        return 0

    cdef inline int64_t first_child(self, const uint8_t* row) noexcept nogil:
        return (<const uint64_t*>row)[self.moves.words] * self.moves.count

    cdef int64_t score(
        self, const uint8_t* rows, int count, int cost, uint32_t cutoff, Child* children,
        uint8_t* scratch,
    ) noexcept nogil:
        cdef int parent, move
        cdef int64_t first, written = 0
        for parent in range(count):
            first = self.first_child(rows + parent * self.stride)
            for move in range(self.moves.count):
                children[written] = Child(self.scores[first + move], parent, move)
                written += self.scores[first + move] != UINT32_MAX
        return written

    cdef void apply(self, const uint8_t* row, int32_t action, uint8_t* child) noexcept nogil:
        cdef int word
        for word in range(self.moves.words):
            (<uint64_t*>child)[word] = self.children[self.first_child(row) + action, word]

    cdef int remaining(self, const uint8_t* row, uint32_t score, uint8_t* scratch) noexcept nogil:
        return 0 if score == AT_TARGET else -1
