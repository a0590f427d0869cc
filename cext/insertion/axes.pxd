from libcpp.vector cimport vector


cdef class Axes:
    # Cancellation at a joint, for puzzles whose moves fall into axes that commute within
    # themselves. A *group* is a longest run of moves on one axis. A word is *tidy* if each of its
    # groups turns each layer one way only, the shorter way, and every move is its `canonical` one.
    cdef vector[int] axis, order, undo, canonical

    # The metric, unless each move costs 1. Move 2k then turns layer k, and 2k + 1 turns it back.
    cdef vector[vector[int]] costs
    cdef bint blocks
    cdef float scale

    # Of a tidy word.
    cdef int count(self, const vector[int]& word) noexcept nogil
    # Appends a canonical move to a tidy word, and keeps it tidy.
    cdef void push(self, vector[int]& word, int move) noexcept nogil
    # The same for a whole tidy word. It costs a copy, and work only where the two meet.
    cdef void extend(self, vector[int]& word, const int* moves, int count) noexcept nogil
