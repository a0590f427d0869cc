"""Finds the places in a path where a 3-cycle mends most for the fewest moves.

A 3-cycle inserted anywhere only makes three pieces trade the cells where they end. So one pass
that knows which piece is in which cell judges every word at every position, with no replay.
"""

from cayleyd.native.machine cimport mix
from cayleyd.native.orbits cimport permute
from cayleyd.native.residue cimport find_rings
from cayleyd.native.three_cycle_table cimport NO_WORD, Table, child, cube_index, sources, targets
from libc.stdint cimport int32_t
from libc.string cimport memcpy

# links[p][q] says what comes of p taking over the want of q, in fields that add up over a cycle.
cdef enum:
    ARC = 1            # 12 bits: thrice the steps from q to p round their ring, less its size
    ARC_BIAS = 512
    ODD_ARC = 1 << 12  # 2 bits each: those steps are odd; they share a ring; the ring of p is even
    SAME_RING = 1 << 14
    EVEN_RING = 1 << 16
    GAIN = 1 << 18     # the change in right pieces, plus one

    # With this few wrong, a cycle that gains one piece is worth a closer look: trades speed for
    # the moves that repeated labels can save.
    ENDGAME = 8


cdef int64_t rank(const Terms* terms, const Standing* standing) noexcept nogil:
    """The score, with ties broken at random."""
    return <int64_t>score(terms, standing) << 32 | mix(standing.key ^ terms.seed) >> 32


cdef uint64_t want_key(int orbit, int piece, int label) noexcept nogil:
    return mix((<uint64_t>orbit + 1) << 16 | piece << 8 | label)


cdef void seek_mends(
    Scanner* scanner, Axes axes, const vector[int]& path, const uint8_t* want
) noexcept nogil:
    cdef const Orbit* orbit = scanner.orbit
    find_rings(&scanner.rings, &orbit.labels, want)
    if scanner.rings.wrong == 0:
        return
    memcpy(scanner.want, want, orbit.labels.pieces)
    scanner.loosening = False
    scanner.least_gain = 1 if scanner.rings.wrong <= ENDGAME else 2
    link_pieces(scanner)
    set_dearest(scanner)
    match_seeds(scanner, axes, path)
    if orbit.table.shortest <= scanner.dearest:
        place_plain_words(scanner, path)


cdef void seek_cuts(Scanner* scanner, Axes axes, const vector[int]& path) noexcept nogil:
    scanner.loosening = True
    scanner.dearest = 0
    match_seeds(scanner, axes, path)


cdef void link_pieces(Scanner* scanner) noexcept nogil:
    cdef const Rings* rings = &scanner.rings
    cdef const uint8_t* have = scanner.orbit.labels.have
    cdef const uint8_t* want = scanner.want
    cdef int pieces = scanner.orbit.labels.pieces, begin = 0, ring, size, steps, p, q, i, j
    cdef uint32_t* row
    cdef uint32_t base
    cdef uint8_t label
    scanner.links.resize(pieces * pieces)
    for p in range(pieces):
        row, label = &scanner.links[p * pieces], have[p]
        base = GAIN * (label != want[p])
        for q in range(pieces):
            row[q] = base + GAIN * (label == want[q])
    for ring in range(rings.count):
        size = rings.ends[ring] - begin
        for i in range(size):
            row = &scanner.links[rings.members[begin + i] * pieces]
            for q in range(pieces if size % 2 == 0 else 0):
                row[q] += EVEN_RING
            for j in range(size):
                steps = i - j + (size if i < j else 0)
                row[rings.members[begin + j]] += (
                    SAME_RING + ODD_ARC * (steps & 1) + ARC_BIAS + 3 * steps - size
                )
        begin += size


cdef inline bint saves_a_cycle(uint32_t link) noexcept nogil:
    """Whether it makes two more odd rings: by cutting one in three, or by trading between two."""
    cdef uint32_t fields = link % GAIN
    return (
        (fields % EVEN_RING & ~ODD_ARC == 3 * SAME_RING + 2 * ODD_ARC + 3 * ARC_BIAS)
        | (fields // ODD_ARC == (3 * EVEN_RING + SAME_RING + ODD_ARC) // ODD_ARC)
    )


cdef void set_dearest(Scanner* scanner) noexcept nogil:
    """The most moves that a word may cost, if it does all that one can, to beat the cutoff."""
    cdef Standing hope = scanner.standing
    hope.need -= 1
    hope.wrong -= min(3, scanner.rings.wrong) * scanner.orbit.stickers
    cdef int64_t room = (scanner.terms.cutoff >> 32) - score(&scanner.terms, &hope)
    scanner.dearest = min(NO_WORD - 1, (room + MOVE * NO_WORD) // MOVE - NO_WORD)


cdef inline void count_turn(vector[Turn]& turns, size_t first, int move, int order) noexcept nogil:
    """Adds a move to the group whose turns begin at `first`."""
    cdef size_t i
    for i in range(first, turns.size()):
        if turns[i].move == move:
            turns[i].count += 1
            turns[i].size += 1
            if 2 * turns[i].size == order:
                turns[i].other = move ^ 1
            return
    turns.push_back(Turn(move, 1, 1, -1))


cdef void digest(Scanner* scanner, Axes axes, const vector[int]& path) noexcept nogil:
    """Lists the groups that disturb the orbit, with their turns, and one empty group after."""
    cdef const int16_t* local = scanner.orbit.local
    cdef const int* axis = axes.axis.data()
    cdef int length = path.size(), end = 0, begin, first
    scanner.turns.clear()
    scanner.groups.clear()
    while end < length:
        if local[path[end]] < 0:
            end += 1
            continue
        begin, first = end, scanner.turns.size()
        while begin > 0 and axis[path[begin - 1]] == axis[path[end]]:
            begin -= 1
        while end < length and axis[path[end]] == axis[path[begin]]:
            if local[path[end]] >= 0:
                count_turn(scanner.turns, first, local[path[end]], axes.order[path[end]])
            end += 1
        scanner.groups.push_back(Group(begin, end, first))
    scanner.groups.push_back(Group(-1, -1, scanner.turns.size()))


cdef void match_seeds(Scanner* scanner, Axes axes, const vector[int]& path) noexcept nogil:
    cdef const Table* table = scanner.orbit.table
    cdef uint8_t rows[2][MOST_PIECES]
    cdef int side = 0, group, turn, p
    digest(scanner, axes, path)
    for p in range(table.stride):
        rows[0][p] = p
    for group in range(<int>scanner.groups.size() - 1):
        for turn in range(scanner.groups[group].first_turn, scanner.groups[group + 1].first_turn):
            for _ in range(scanner.turns[turn].size):
                permute(table, rows[side], sources(table, scanner.turns[turn].move), rows[side ^ 1])
                side ^= 1
        scanner.pieces = rows[side]
        scanner.position = scanner.groups[group].end
        take_from(scanner, 0, &scanner.groups[group], 0)


cdef void take_from(Scanner* scanner, int node, const Group* group, int owed) noexcept nogil:
    """Lengthens the stretch by a move of `group`, which it may leave once `owed` more are taken."""
    cdef Turn* turn
    cdef int i
    for i in range(group.first_turn, group[1].first_turn):
        turn = &scanner.turns[i]
        if turn.count > 0:
            take(scanner, node, group, owed, turn)
        if turn.other >= 0 and turn.count == turn.size:
            turn.move ^= 1
            take(scanner, node, group, owed, turn)
            turn.move ^= 1


cdef inline void take(
    Scanner* scanner, int node, const Group* group, int owed, Turn* turn
) noexcept nogil:
    cdef const Table* table = scanner.orbit.table
    node = child(table, node, turn.move)
    if node == 0:
        return
    cdef const int32_t* first = table.first_rewrite + node
    sift(scanner, table.rewrites + first[0], table.rewrites + first[1])
    turn.count -= 1
    if owed != 1:
        take_from(scanner, node, group, owed - 1)
    if owed <= 1 and group[1].begin == group.end:
        take_from(scanner, node, group + 1, group[1].end - group[1].begin)
    turn.count += 1


cdef inline void sift(Scanner* scanner, const Rewrite* rewrite, const Rewrite* end) noexcept nogil:
    cdef const uint32_t* links = scanner.links.data()
    cdef const uint8_t* pieces = scanner.pieces
    cdef int count = scanner.orbit.labels.pieces, p, q, r
    cdef uint32_t enough = GAIN * (3 + scanner.least_gain), link
    while rewrite < end and rewrite.cost <= scanner.dearest:
        p, q, r = pieces[rewrite.a], pieces[rewrite.b], pieces[rewrite.c]
        if scanner.loosening:
            offer_cut(scanner, rewrite[0])
        else:
            link = links[p * count + q] + links[q * count + r] + links[r * count + p]
            if (link >= enough) | saves_a_cycle(link):
                judge(scanner, rewrite[0], p, q, r, scanner.position)
        rewrite += 1


cdef void offer_cut(Scanner* scanner, Rewrite rewrite) noexcept nogil:
    cdef Offer offer
    offer.rewrite, offer.position = rewrite, scanner.position
    scanner.offers.push_back(offer)


cdef inline int gain(const Scanner* scanner, int p, int q, int r) noexcept nogil:
    cdef const uint32_t* links = scanner.links.data()
    cdef int count = scanner.orbit.labels.pieces
    return (links[p * count + q] + links[q * count + r] + links[r * count + p]) // GAIN - 3


cdef void judge(
    Scanner* scanner, Rewrite rewrite, int p, int q, int r, int position
) noexcept nogil:
    """Keeps the offer if it is among the best. The rings are found again only if it may be."""
    cdef uint8_t* want = scanner.want
    cdef int gained = gain(scanner, p, q, r), number = scanner.number
    cdef Rings rings
    cdef Offer offer
    offer.standing = scanner.standing
    offer.standing.length += rewrite.cost
    offer.standing.wrong -= gained * scanner.orbit.stickers
    offer.standing.need -= 1
    if score(&scanner.terms, &offer.standing) > scanner.terms.cutoff >> 32:
        return
    offer.standing.key += (
        want_key(number, p, want[q]) + want_key(number, q, want[r]) + want_key(number, r, want[p])
        - want_key(number, p, want[p]) - want_key(number, q, want[q]) - want_key(number, r, want[r])
    )
    if rank(&scanner.terms, &offer.standing) >= scanner.terms.cutoff:
        return
    if gained < 3:
        want[p], want[q], want[r] = want[q], want[r], want[p]
        find_rings(&rings, &scanner.orbit.labels, want)
        want[q], want[r], want[p] = want[p], want[q], want[r]
        if gained <= 0 and rings.need >= scanner.rings.need:
            return
        offer.standing.need += 1 + rings.need - scanner.rings.need
    offer.rank = rank(&scanner.terms, &offer.standing)
    offer.rewrite, offer.p, offer.q, offer.r = rewrite, p, q, r
    offer.parent, offer.orbit, offer.position = scanner.parent, number, position
    if offer.rank < scanner.terms.cutoff:
        keep(scanner, offer)


cdef void keep(Scanner* scanner, const Offer& offer) noexcept nogil:
    """The offers stay sorted, with one for each outcome."""
    cdef int at = 0
    while at < <int>scanner.offers.size() and scanner.offers[at].standing.key != offer.standing.key:
        at += 1
    if at == <int>scanner.offers.size():
        scanner.offers.push_back(offer)
    elif scanner.offers[at].rank <= offer.rank:
        return
    while at > 0 and scanner.offers[at - 1].rank > offer.rank:
        scanner.offers[at] = scanner.offers[at - 1]
        at -= 1
    scanner.offers[at] = offer
    if <int>scanner.offers.size() >= scanner.terms.quota:
        scanner.offers.resize(scanner.terms.quota)
        scanner.terms.cutoff = scanner.offers.back().rank
        set_dearest(scanner)


cdef void list_plain(Scanner* scanner, int p, int q, int r) noexcept nogil:
    cdef Offer offer
    offer.p, offer.q, offer.r = p, q, r
    offer.rank = NO_WORD
    scanner.plain.push_back(offer)


cdef void list_obvious_cycles(Scanner* scanner) noexcept nogil:
    """Three in a row of a ring, or a ring of two with any third piece that loses nothing."""
    cdef Rings* rings = &scanner.rings
    cdef const uint8_t* ring = rings.members
    cdef int least = 0 if rings.wrong == 2 else 1, size, number, i, r
    scanner.plain.clear()
    for number in range(rings.count):
        size = rings.members + rings.ends[number] - ring
        for i in range(1 if size == 3 else size):
            if size > 2:
                list_plain(scanner, ring[(i + 2) % size], ring[(i + 1) % size], ring[i])
                continue
            for r in range(scanner.orbit.labels.pieces):
                if r not in (ring[0], ring[1]) and gain(scanner, ring[i], ring[1 - i], r) >= least:
                    list_plain(scanner, ring[i], ring[1 - i], r)
        ring += size


cdef void place_plain_words(Scanner* scanner, const vector[int]& path) noexcept nogil:
    """Offers each obvious cycle where the table's word for it is shortest. This never runs dry."""
    cdef const Table* table = scanner.orbit.table
    cdef uint8_t cells[MOST_PIECES]
    cdef Offer* offer
    cdef int position, move, length, p, a, b, c
    cdef size_t i
    list_obvious_cycles(scanner)
    for p in range(table.stride):
        cells[p] = p
    for position in range(<int>path.size() + 1):
        if position > 0:
            move = scanner.orbit.local[path[position - 1]]
            if move < 0:
                continue
            permute(table, targets(table, move), cells, cells)
        for i in range(scanner.plain.size()):
            offer = &scanner.plain[i]
            a, b, c = cells[offer.p], cells[offer.q], cells[offer.r]
            length = table.lengths[cube_index(table, a, b, c)]
            if length < offer.rank:
                offer.rank, offer.position = length, position
                offer.rewrite = Rewrite(a, b, c, min(length, 127), -1)
    for i in range(scanner.plain.size()):
        offer = &scanner.plain[i]
        if offer.rank < NO_WORD:
            judge(scanner, offer.rewrite, offer.p, offer.q, offer.r, offer.position)
