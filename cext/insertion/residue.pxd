# What a path leaves undone in one orbit. Piece p, named by the cell where it starts, carries the
# label have[p] and ends in a cell that asks for want[p]. The wrong pieces fall into *cycles*, in
# which each piece wants the label of the next. A cycle of k takes k // 2 3-cycles, and one more if
# k is odd and it comes round twisted.
#
# A piece that twists counts as one for each way that it can lie. These *mates* are consecutive, and
# do everything alike, so a cycle lists just one of them.

from libc.stdint cimport int16_t, uint8_t

from cayleyd.native.three_cycle_table cimport MOST_PIECES


cdef struct Labels:
    int pieces, twists, count
    const uint8_t* have
    const uint8_t* twinned  # by piece: whether another has the same label
    bint twins              # whether any has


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


cdef inline int mate(const Labels* labels, int piece, int twist) noexcept nogil:
    if not twist:
        return piece
    return piece + twist - labels.twists * (piece % labels.twists + twist >= labels.twists)


cdef inline void trade(const Labels* labels, uint8_t* want, int p, int q, int r) noexcept nogil:
    """Piece p takes over the want of q, q that of r, and r that of p."""
    cdef int twist, a, b, c
    for twist in range(labels.twists):
        a, b, c = mate(labels, p, twist), mate(labels, q, twist), mate(labels, r, twist)
        want[a], want[b], want[c] = want[b], want[c], want[a]


cdef inline bint shows(const Labels* labels, int piece, int label) noexcept nogil:
    """Whether the piece has that label, in any way that it can lie."""
    cdef int twist
    for twist in range(labels.twists):
        if labels.have[mate(labels, piece, twist)] == label:
            return True
    return False


cdef inline void join_cycle(
    Cycles* cycles, Bins* bins, const Labels* labels, int piece
) noexcept nogil:
    cdef int16_t* link
    cdef int twist, p
    for twist in range(labels.twists):
        p = mate(labels, piece, twist)
        link = &bins.first[labels.have[p]]
        while link[0] != p:
            link = &bins.next[link[0]]
        link[0] = bins.next[p]
        bins.taken[p] = True
    cycles.members[cycles.wrong] = piece
    cycles.wrong += 1


cdef inline void close_cycle(Cycles* cycles, bint twisted) noexcept nogil:
    cdef int size = cycles.wrong - (cycles.ends[cycles.count - 1] if cycles.count else 0)
    cycles.need += (size + twisted) // 2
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
                close_cycle(cycles, False)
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
    for p in range(labels.pieces if twins and labels.twists == 1 else 0):
        if not bins.taken[p]:
            try_triangle(cycles, &bins, labels, want, p)
    for p in range(labels.pieces):
        if not bins.taken[p]:
            q = p
            join_cycle(cycles, &bins, labels, p)
            while not shows(labels, p, want[q]):
                q = bins.first[want[q]]
                join_cycle(cycles, &bins, labels, q)
            close_cycle(cycles, want[q] != labels.have[p])
    cycles.odd &= not twins
    cycles.need += cycles.odd and labels.twins  # one more, to draw a twin in
