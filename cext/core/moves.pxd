from libc.stdint cimport int16_t, int64_t, uint8_t, uint16_t, uint64_t
from libcpp.vector cimport vector

from cayleyd.native.shuffle cimport Packing


cdef struct Run:
    # Neighbouring cells that a move carries together, perhaps turned round.
    uint16_t target, source, length
    int16_t step  # from one source to the next: 1 or -1


cdef class MoveSet:
    # Permutations compiled for states with a given number of labels. A state has three forms:
    #   state  a uint16 a cell, as Python sees it
    #   row    `stride` bytes: a byte a cell, or two beyond 256 labels, then zeros
    #   key    `words` 64-bit words, with as few bits a cell as the labels need
    # Rows must be zeroed before their first use. Every method keeps the padding zero.
    cdef readonly int cells, count, cell_bytes, stride, words
    cdef Packing packing
    cdef bint vectors, shuffles
    cdef vector[uint8_t] controls  # `stride` bytes a move, where rows are short enough to shuffle
    cdef vector[Run] runs          # otherwise the cells that each move changes
    cdef vector[size_t] first_run

    cdef void load(self, const uint16_t* state, uint8_t* row) noexcept nogil
    cdef void save(self, const uint8_t* row, uint16_t* state) noexcept nogil
    cdef void pack_row(self, const uint8_t* row, uint64_t* key) noexcept nogil
    cdef void unpack_row(self, const uint64_t* key, uint8_t* row) noexcept nogil
    # `row` and `child` must not overlap.
    cdef void apply(self, int move, const uint8_t* row, uint8_t* child) noexcept nogil
    # In place. It costs only the cells that the move changes, and leaves junk in `spare`, a row.
    cdef void play(self, int move, uint8_t* row, uint8_t* spare) noexcept nogil
    # Writes each key's children in the order of the moves. `rows` is room for two rows.
    cdef void expand(
        self, const uint64_t* keys, int64_t count, uint64_t* children, uint8_t* rows
    ) noexcept nogil
