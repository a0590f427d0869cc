from libc.stdint cimport int16_t, int64_t, uint8_t, uint32_t, uint64_t
from libcpp.vector cimport vector

from cayleyd.native.axes cimport Axes
from cayleyd.native.orbits cimport Orbit
from cayleyd.native.residue cimport Cycles
from cayleyd.native.three_cycle_table cimport MOST_PIECES, Rewrite

cdef enum:
    MOVE = 16  # scores count sixteenths of a move


cdef struct Terms:
    int cycle_price, cell_price  # of each 3-cycle that is still needed, and each wrong cell
    int allowance                # a path with no more wrong cells than this is finished
    int quota                    # candidates kept for each path
    int margin                   # and how far they may score above its best
    int longest                  # a longer path is of no use
    int scale, luck              # a word may cost so little: its moves times the one, less the other
    int64_t cutoff               # only lower ranks are of use
    uint64_t seed


cdef struct Status:
    int length, wrong, need
    uint64_t key  # stands for the wants of all pieces, and so for what is left to do


cdef struct Candidate:
    # A word to insert before path[position], and how the path would stand then.
    int64_t rank
    Status status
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


cdef struct Match:
    # The rewrites of one stretch of the path that are still to be looked at, cheapest first.
    const Rewrite* rewrite
    const Rewrite* end
    int cost, group


cdef struct Scanner:
    # One thread's work on one orbit of one path.
    Terms terms
    Status status
    int parent, number
    const Orbit* orbit
    void* axes
    const vector[int]* path
    vector[Candidate] candidates

    int64_t work  # in ticks

    int least_gain, dearest, first_group
    uint8_t have[MOST_PIECES]
    uint8_t want[MOST_PIECES]
    vector[uint8_t] pieces  # a row after each group, by cell
    Cycles cycles
    vector[uint32_t] links
    vector[Turn] turns
    vector[Group] groups
    vector[Match] matches
    vector[Candidate] plain
    vector[int] word, window


cdef inline int score(const Terms* terms, const Status* status) noexcept nogil:
    if status.wrong <= terms.allowance:
        return MOVE * status.length
    cdef int owed = terms.cycle_price * status.need + terms.cell_price * status.wrong
    return MOVE * status.length + owed


cdef inline int least_length(const Terms* terms, const Status* status) noexcept nogil:
    """Of the finished path, as a 3-cycle seldom comes for less than two moves."""
    if status.wrong <= terms.allowance:
        return status.length
    return status.length + 2 * (1 if terms.allowance else status.need)


cdef int64_t rank(const Terms* terms, const Status* status) noexcept nogil
cdef uint64_t want_key(int orbit, int piece, int label) noexcept nogil
# Adds the best insertions that bring the orbit closer to solved to the scanner's candidates.
cdef void find_insertions(
    Scanner* scanner, Axes axes, const vector[int]& path, const uint8_t* want
) noexcept nogil
# Adds those that make the path shorter, whatever they do to the orbit.
cdef void find_removals(Scanner* scanner, Axes axes, const vector[int]& path) noexcept nogil
