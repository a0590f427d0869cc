from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libcpp.vector cimport vector

from cayleyd.native.beam cimport Child
from cayleyd.native.machine cimport Instructions
from cayleyd.native.moves cimport MoveSet


cdef extern from "scoring.h" namespace "cayley" nogil:
    const int BLOCK "cayley::kBlock"
    const int PLACE_STRIDE "cayley::kPlaceStride"

    cdef struct View:
        const uint8_t* entries
        int entry_bytes, reach, size
        int[12] tokens
        int[12] radices
        const uint8_t* digits[12]
        uint8_t[12] first_block
        uint8_t[12] blocks
        uint8_t[32] lanes

    void locate(
        const View& view, const uint8_t* places, int count, uint32_t* offsets, Instructions instructions
    ) noexcept


cdef View make_view(const void* entries, int entry_bytes, tokens, radices, const uint8_t[:, ::1] digits)


cdef class Views:
    # Tables, each seen through any number of views. They score every child of up to BLOCK states at
    # once, from `places[token * PLACE_STRIDE + state]`. `totals` is `total_bytes`, aligned to 64.
    cdef int lanes
    cdef size_t total_bytes
    cdef Instructions instructions
    cdef vector[vector[View]] pages  # for each 32 moves
    cdef list kept                   # the arrays that the views point into

    # A score is the sum of the entries or, with `largest`, the greatest.
    cdef void consult(
        self, const uint8_t* places, int count, bint largest, uint16_t* totals
    ) noexcept nogil
    # Writes one state's children that score up to `cutoff`, and says how many. Of the first 64
    # moves, those with a bit in `barred` are left out.
    cdef int collect(
        self, const uint16_t* totals, int state, uint32_t cutoff, uint64_t barred, Child* children
    ) noexcept nogil


cdef class Scorer(Views):
    # Pattern tables, for rows of labels. `scratch` is `self.scratch` bytes, aligned to 64.
    cdef readonly MoveSet moves
    cdef size_t scratch
    cdef bint distinct
    cdef vector[uint8_t] places         # for each cell, its place in its orbit
    cdef vector[uint16_t] first_tokens  # for each label. Its later cells hold the tokens that follow

    # Writes the children that score up to `cutoff`, in the order of the rows, and says how many.
    # With `largest`, a score is a proved lower bound.
    cdef int64_t score(
        self, const uint8_t* rows, int count, bint largest, uint32_t cutoff, Child* children,
        uint8_t* scratch,
    ) noexcept nogil
    cdef void find_tokens(self, const uint8_t* rows, int count, uint8_t* scratch) noexcept nogil
