from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t
from libcpp.vector cimport vector

from cayleyd.native.beam cimport Child
from cayleyd.native.moves cimport MoveSet


cdef extern from "scoring.h" namespace "cayley" nogil:
    const int BLOCK "cayley::kBlock"

    cdef struct View:
        const uint8_t* entries
        int entry_bytes, page, size
        int[12] tokens
        int[12] radices
        const uint8_t* digits[12]
        uint8_t[32] lanes


cdef class Scorer:
    # Pattern tables, each seen through any number of views. It scores every child of up to BLOCK
    # rows at once. `scratch` is `self.scratch` bytes, aligned to 64.
    cdef readonly MoveSet moves
    cdef size_t scratch
    cdef int pages
    cdef bint distinct
    cdef vector[View] views
    cdef vector[uint8_t] places         # for each cell, its place in its orbit
    cdef vector[uint16_t] first_tokens  # for each label. Its later cells hold the tokens that follow
    cdef list kept                      # the arrays that `views` point into

    # Writes the children that score up to `cutoff`, in the order of the rows, and says how many.
    # A score is the sum of the entries or, with `largest`, the greatest: a proved lower bound.
    cdef int64_t score(
        self, const uint8_t* rows, int count, bint largest, uint32_t cutoff, Child* children,
        uint8_t* scratch,
    ) noexcept nogil
    cdef void find_tokens(self, const uint8_t* rows, int count, uint8_t* scratch) noexcept nogil
