# What a path leaves undone in one orbit. Piece p, named by the cell where it starts, carries the
# label have[p] and ends in a cell that asks for want[p]. The wrong pieces fall into *cycles*, in
# which each piece wants the label of the next. A cycle of k takes k // 2 3-cycles.

from libc.stdint cimport int16_t, uint8_t

from cayleyd.native.three_cycle_table cimport MOST_PIECES


cdef struct Labels:
    int pieces, count
    const uint8_t* have
    const uint8_t* twinned  # by piece: whether another has the same label


cdef struct Cycles:
    int wrong, need, count
    bint odd  # as a permutation, and with no twin among the wrong pieces to make up for it
    uint8_t members[MOST_PIECES]  # cycle after cycle
    int16_t ends[MOST_PIECES]


cdef struct Bins:
    # The wrong pieces that are in no cycle yet, as a linked list for each label.
    int16_t first[MOST_PIECES]
    int16_t next[MOST_PIECES]
    bint taken[MOST_PIECES]


cdef inline void join_cycle(
    Cycles* cycles, Bins* bins, const Labels* labels, int piece
) noexcept nogil:
    cdef int16_t* link = &bins.first[labels.have[piece]]
    while link[0] != piece:
        link = &bins.next[link[0]]
    link[0] = bins.next[piece]
    bins.taken[piece] = True
    cycles.members[cycles.wrong] = piece
    cycles.wrong += 1


cdef inline void close_cycle(Cycles* cycles) noexcept nogil:
    cdef int size = cycles.wrong - (cycles.ends[cycles.count - 1] if cycles.count else 0)
    cycles.need += size // 2
    cycles.odd ^= size % 2 == 0
    cycles.ends[cycles.count] = cycles.wrong
    cycles.count += 1


cdef inline void try_triangle(
    Cycles* cycles, Bins* bins, const Labels* labels, const uint8_t* want, int p
) noexcept nogil:
    cdef int q = bins.first[want[p]], r
    while q >= 0:
        r = bins.first[want[q]]
        while r >= 0:
            if want[r] == labels.have[p]:
                join_cycle(cycles, bins, labels, p)
                join_cycle(cycles, bins, labels, q)
                join_cycle(cycles, bins, labels, r)
                close_cycle(cycles)
                return
            r = bins.next[r]
        q = bins.next[q]


cdef inline void find_cycles(
    Cycles* cycles, const Labels* labels, const uint8_t* want
) noexcept nogil:
    """Where labels repeat there is a choice, and taking triangles first comes close to the best."""
    cdef Bins bins
    cdef bint twins = False
    cdef int p, q
    cycles.wrong = cycles.need = cycles.count = 0
    cycles.odd = False
    for p in range(labels.count):
        bins.first[p] = -1
    for p in range(labels.pieces):
        bins.taken[p] = labels.have[p] == want[p]
        if not bins.taken[p]:
            bins.next[p] = bins.first[labels.have[p]]
            bins.first[labels.have[p]] = p
            twins |= labels.twinned[p]
    for p in range(labels.pieces if twins else 0):
        if not bins.taken[p]:
            try_triangle(cycles, &bins, labels, want, p)
    for p in range(labels.pieces):
        if not bins.taken[p]:
            q = p
            join_cycle(cycles, &bins, labels, p)
            while want[q] != labels.have[p]:
                q = bins.first[want[q]]
                join_cycle(cycles, &bins, labels, q)
            close_cycle(cycles)
    cycles.odd &= not twins
    cycles.need += cycles.odd and labels.count < labels.pieces  # one more, to draw a twin in
