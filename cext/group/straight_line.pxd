from libc.stdint cimport int32_t, int64_t, uint16_t, uint64_t
from libcpp.vector cimport vector


cdef extern from * nogil:
    """
    #include <cstdint>
    #include <vector>

    // A permutation with a word for it. A factor is a program's number, or the complement of one
    // for its inverse. `cost` and `back` are the moves that the word and its inverse take.
    struct Element {
        std::vector<uint16_t> cells;
        std::vector<int32_t> factors;
        double cost = 0, back = 0;
    };
    """
    cppclass Element:
        vector[uint16_t] cells
        vector[int32_t] factors
        double cost, back


cdef struct Program:
    int64_t begin, end  # in `factors`
    int64_t repeats


cdef class StraightLinePrograms:
    # Words as straight-line programs, so that a product costs the same however long its factors
    # are. The first programs are the letters. One thread at a time may make elements.
    cdef int cells, moves  # the first `moves` letters are the puzzle's own
    cdef uint64_t seed
    cdef vector[Element] letters
    cdef vector[int32_t] inverses
    cdef vector[Program] table
    cdef vector[int32_t] factors
    cdef size_t pinned  # the programs from here on are drafts
    cdef vector[uint16_t] spare
    cdef vector[int32_t] lengths  # after `order`: of each cell's cycle

    cdef int below(self, int count) noexcept nogil
    cdef void clear(self, Element& element) noexcept nogil
    # `element` and then `factor`, or its inverse. They must be two objects.
    cdef void times(self, Element& element, const Element& factor, bint inverted) noexcept nogil
    # The order of `element`, or 0 if it is too large to be of use as an exponent.
    cdef int64_t order(self, const Element& element) noexcept nogil
    cdef void raise_to(self, Element& element, int64_t exponent) noexcept nogil
    # A random word of 1 to `longest` moves, or now and then a power of a shorter one.
    cdef void draw_word(self, Element& element, int longest) noexcept nogil
    # Makes the element's word one lasting program.
    cdef void keep(self, Element& element) noexcept nogil
    cdef void forget_drafts(self) noexcept nogil
    cdef void add_program(self, Element& element, int64_t repeats) noexcept nogil
    # Appends a factor's letters, cancelling inverses.
    cdef void spell(self, int32_t factor, vector[int32_t]& word) noexcept nogil
    cdef size_t size(self) noexcept nogil


cdef object as_word(const vector[int32_t]& letters)
