from libc.stdint cimport int16_t, int64_t, uint8_t, uint32_t, uint64_t
from libcpp.vector cimport vector

from cayleyd.native.axes cimport Axes
from cayleyd.native.orbits cimport Orbit
from cayleyd.native.residue cimport Rings
from cayleyd.native.three_cycle_table cimport MOST_PIECES, Rewrite

cdef enum:
    MOVE = 16  # scores count sixteenths of a move


cdef struct Terms:
    int cycle_price, cell_price  # of each 3-cycle that is still needed, and each wrong cell
    int allowance                # a path with no more wrong cells than this is finished
    int quota                    # offers kept for each path
    int64_t cutoff               # only lower ranks are of use
    uint64_t seed


cdef struct Standing:
    int length, wrong, need
    uint64_t key  # stands for the wants of all pieces, and so for what is left to do


cdef struct Offer:
    # A word to insert before path[position], and how the path would stand then.
    int64_t rank
    Standing standing
    Rewrite rewrite
    uint8_t p, q, r  # p takes over the want of q, q that of r, and r that of p
    int parent, orbit, position


cdef struct Turn:
    int move, count  # local
    int size         # the count, before a match took from it
    int other        # the move that makes the same half turn the other way round, or -1


cdef struct Group:
    int begin, end  # in the path
    int first_turn


cdef struct Scanner:
    # One thread's work on one orbit of one path.
    Terms terms
    Standing standing
    int parent, number
    const Orbit* orbit
    vector[Offer] offers

    bint loosening
    int position, least_gain, dearest
    uint8_t want[MOST_PIECES]
    uint8_t* pieces  # by cell, at `position`
    Rings rings
    vector[uint32_t] links
    vector[Turn] turns
    vector[Group] groups
    vector[Offer] plain


cdef inline int score(const Terms* terms, const Standing* standing) noexcept nogil:
    if standing.wrong <= terms.allowance:
        return MOVE * standing.length
    cdef int owed = terms.cycle_price * standing.need + terms.cell_price * standing.wrong
    return MOVE * standing.length + owed


cdef int64_t rank(const Terms* terms, const Standing* standing) noexcept nogil
cdef uint64_t want_key(int orbit, int piece, int label) noexcept nogil
# Adds the best insertions that bring the orbit closer to solved to the scanner's offers.
cdef void seek_mends(
    Scanner* scanner, Axes axes, const vector[int]& path, const uint8_t* want
) noexcept nogil
# Adds those that make the path no longer, whatever they do to the orbit.
cdef void seek_cuts(Scanner* scanner, Axes axes, const vector[int]& path) noexcept nogil
