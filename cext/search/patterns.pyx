"""Building a pattern table: the exact distance home for a few tokens, from every placement.

A placement is numbered in mixed radix, a digit for each token's place in its orbit. That wastes the
numbers in which tokens share a cell, but a move then acts on each digit alone. So a number is cut
in two, and its neighbour is the sum of two look-ups in small tables.
"""

from libc.stdint cimport int64_t, uint8_t, uint32_t
from libc.string cimport memchr, memset

from cayleyd.native.budget cimport Budget
from cayleyd.native.machine cimport share

cdef enum:
    FAR = 255  # at least this far, or out of reach
    GRAIN = 1 << 15  # placements that pay for waking a thread


cdef struct Pass:
    # Over all placements, in runs that share the high part of their number.
    void (*visit)(Pass* sweep, int64_t run) noexcept nogil
    void* budget
    int parts, moves
    int64_t runs, size
    const uint32_t* high
    const uint32_t* low
    uint8_t* distances
    int depth
    bint found
    uint8_t* entries
    int entry_bytes
    const uint8_t* values


cdef Pass pass_over(
    const uint8_t[::1] distances, const uint32_t[:, ::1] high, const uint32_t[:, ::1] low, Budget budget
):
    cdef Pass sweep
    sweep.budget, sweep.distances = <void*>budget, <uint8_t*>&distances[0]
    sweep.runs, sweep.size, sweep.moves = high.shape[0], low.shape[0], low.shape[1]
    sweep.high, sweep.low = &high[0, 0], &low[0, 0]
    return sweep


cdef void visit_part(void* context, int part, int worker) noexcept nogil:
    cdef Pass* sweep = <Pass*>context
    cdef int64_t run
    for run in range(share(sweep.runs, part, sweep.parts), share(sweep.runs, part + 1, sweep.parts)):
        if (<Budget>sweep.budget).over():
            return
        sweep.visit(sweep, run)


cdef int visit_all(Pass* sweep, void (*visit)(Pass*, int64_t) noexcept nogil) except -1 nogil:
    sweep.visit, sweep.parts = visit, (<Budget>sweep.budget).parts(sweep.runs * sweep.size, GRAIN)
    (<Budget>sweep.budget).spread(sweep.parts, visit_part, sweep)
    if (<Budget>sweep.budget).over():
        with gil:
            (<Budget>sweep.budget).check()
    return 0


cdef void clear(Pass* sweep, int64_t run) noexcept nogil:
    memset(sweep.distances + run * sweep.size, FAR, sweep.size)


cdef void expand(Pass* sweep, int64_t run) noexcept nogil:
    """Marks the unseen neighbours of one run's placements at the depth. Threads may race to mark
    one placement, but they write the same value."""
    cdef int move, moves = sweep.moves, depth = sweep.depth
    cdef int64_t size = sweep.size
    cdef uint8_t* distances = sweep.distances
    cdef uint8_t* first = distances + run * size
    cdef uint8_t* at = <uint8_t*>memchr(first, depth, size)
    cdef const uint32_t* high = sweep.high + run * moves
    cdef const uint32_t* low = sweep.low
    cdef const uint32_t* steps
    cdef uint8_t* neighbour
    if at != NULL and not sweep.found:
        sweep.found = True
    while at != NULL:
        steps = low + (at - first) * moves
        for move in range(moves):
            neighbour = distances + high[move] + steps[move]
            if neighbour[0] == FAR:
                neighbour[0] = depth + 1
        at = <uint8_t*>memchr(at + 1, depth, first + size - at - 1)


cdef void fill_entries(Pass* sweep, int64_t run) noexcept nogil:
    cdef Pass own = sweep[0]  # which no store of a byte can alias
    cdef const uint32_t* far = own.high + run * own.moves
    cdef const uint32_t* near
    cdef uint8_t* entry
    cdef int64_t i
    cdef int move
    for i in range(own.size):
        entry, near = own.entries + (run * own.size + i) * own.entry_bytes, own.low + i * own.moves
        for move in range(own.moves):
            entry[move] = own.values[own.distances[far[move] + near[move]]]


def measure(uint8_t[::1] distances, const int64_t[::1] homes, high, low, Budget budget not None):
    cdef Pass sweep = pass_over(distances, high, low, budget)
    cdef int64_t i
    with nogil:
        visit_all(&sweep, clear)
        for i in range(homes.shape[0]):
            distances[homes[i]] = 0
        sweep.depth, sweep.found = 0, True
        while sweep.found and sweep.depth < FAR - 1:
            sweep.found = False
            visit_all(&sweep, expand)
            sweep.depth += 1


def look_ahead(
    uint8_t[:, ::1] entries, distances, const uint8_t[::1] values, high, low, Budget budget not None
):
    cdef Pass sweep = pass_over(distances, high, low, budget)
    sweep.entries, sweep.entry_bytes, sweep.values = &entries[0, 0], entries.shape[1], &values[0]
    with nogil:
        visit_all(&sweep, fill_entries)
