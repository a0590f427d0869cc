from libc.stdint cimport int64_t, uint16_t, uint64_t
from libcpp.map cimport map
from libcpp.vector cimport vector

from cayleyd.native.turns cimport Turn, TurnSet

cdef enum:
    LONGEST = 120     # moves in a word
    MOST_MOVED = 14   # pieces of a sparse word


cdef struct Element:
    vector[Turn] word
    vector[uint16_t] images  # where the piece in each cell goes
    int length


cdef struct Shelf:
    # The shortest words that move so many pieces of one orbit, by their lengths and then a hash.
    map[uint64_t, vector[Turn]] words
    size_t room
    int shortest, slack


cdef class Seeds:
    cdef TurnSet turns
    cdef vector[int] orbit_of, piece_of  # by cell; those outside all orbits share the last number
    cdef vector[int] twists              # by orbit
    cdef vector[vector[Shelf]] shelves   # by orbit, and by the pieces moved
    cdef int64_t work                    # in cells looked up

    # Of a word that could still be kept.
    cdef int longest(self, int orbit, int pieces) noexcept nogil
    # Keeps a word that moves only those, and one of all that are its rotations and inverses.
    cdef void keep(self, int orbit, int pieces, vector[Turn]& word) noexcept nogil
    # Keeps the element if it is a seed or a sparse word.
    cdef void inspect(self, Element& element) noexcept nogil

    cdef void cross(self, Element& element, const vector[vector[int]]& layers_of) noexcept nogil
    # Works out the images and the length from the word.
    cdef void play(self, Element& element) noexcept nogil
    cdef void extend(self, vector[Turn]& word, const vector[Turn]& more, bint invert) noexcept nogil
    # Makes it a conjugate in which nothing joins round the ends, and returns its length.
    cdef int tighten(self, vector[Turn]& word) noexcept nogil
