from libcpp.vector cimport vector


cdef class Axes:
    # Cancellation at a joint, for puzzles whose moves fall into axes that commute within
    # themselves. A *group* is a longest run of moves on one axis. A word is *tidy* if each of its
    # groups turns each layer one way only, the shorter way, and every move is its `canonical` one.
    cdef vector[int] axis, order, undo, canonical

    # Appends a canonical move to a tidy word, and keeps it tidy.
    cdef void push(self, vector[int]& word, int move) noexcept nogil
    # The same for a whole tidy word. It costs a copy, and work only where the two meet.
    cdef void extend(self, vector[int]& word, const int* moves, int count) noexcept nogil
