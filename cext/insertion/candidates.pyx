"""Finds the places in a path where a 3-cycle solves most for the fewest moves.

A 3-cycle inserted anywhere only makes three pieces trade the cells where they end. So one pass
that knows which piece is in which cell judges every word at every position, with no replay. The
cheap words are judged first, since finding one mostly spares a look at the many dear ones.
"""

from cayleyd.native.machine cimport has_vectors, mix
from cayleyd.native.orbits cimport permute
from cayleyd.native.residue cimport Labels, find_cycles, mate, trade
from cayleyd.native.three_cycle_table cimport (
    NO_WORD, Table, child, cube_index, sources, spell, targets,
)
from libc.stdint cimport int32_t
from libc.string cimport memcpy


cdef extern from "rewrites.h" namespace "cayley" nogil:
    int useless_rewrites(
        const void* rewrites, int count, int cost, int least_gain, const uint8_t* pieces,
        const uint8_t* have, const uint8_t* want,
    ) noexcept


cdef bint vectors = has_vectors()

# links[p][q] says what comes of p taking over the want of q, in fields that add up over a 3-cycle.
cdef enum:
    ARC = 1            # 12 bits: thrice the steps from q to p round their cycle, less its size
    ARC_BIAS = 512
    ODD_ARC = 1 << 12  # 2 bits each: those steps are odd; they share a cycle; that of p is even
    SAME_CYCLE = 1 << 14
    EVEN_CYCLE = 1 << 16
    GAIN = 1 << 18     # the change in right pieces, plus one

    # With this few wrong, a 3-cycle that gains one piece is worth a closer look: trades speed for
    # the moves that repeated labels can save.
    ENDGAME = 8
    # With this few, most rewrites take a right piece along, and vectors can pass over them.
    SPARSE = 11

    # The work of a scan, and of each thing in it.
    SCAN_WORK = 1000
    TURN_WORK = 12
    NODE_WORK = 18
    REWRITE_WORK = 2
    JUDGE_WORK = 10
    PIECE_WORK = 7  # when cycles are found


cdef int64_t rank(const Terms* terms, const Status* status) noexcept nogil:
    """The score, with ties broken at random."""
    return <int64_t>score(terms, status) << 32 | mix(status.key ^ terms.seed) >> 32


cdef uint64_t want_key(int orbit, int piece, int label) noexcept nogil:
    return mix((<uint64_t>orbit + 1) << 16 | piece << 8 | label)


cdef void find_insertions(
    Scanner* scanner, Axes axes, const vector[int]& path, const uint8_t* want
) noexcept nogil:
    cdef const Orbit* orbit = scanner.orbit
    find_cycles(&scanner.cycles, &orbit.labels, want)
    if scanner.cycles.wrong == 0:
        return
    scanner.axes, scanner.path = <void*>axes, &path
    memcpy(scanner.have, orbit.labels.have, orbit.labels.pieces)
    memcpy(scanner.want, want, orbit.labels.pieces)
    scanner.work += SCAN_WORK + orbit.labels.pieces * orbit.labels.pieces
    scanner.least_gain = 1 if scanner.cycles.wrong <= ENDGAME else 2
    if scanner.cycles.count == scanner.cycles.wrong:  # all are twisted in their own places
        scanner.least_gain = -1
    link_pieces(scanner)
    set_dearest(scanner)
    match_seeds(scanner, axes, path)
    judge_matches(scanner)
    if orbit.table.shortest <= scanner.dearest:
        place_plain_words(scanner, path)


cdef void find_removals(Scanner* scanner, Axes axes, const vector[int]& path) noexcept nogil:
    cdef Candidate removal
    cdef Match match
    scanner.dearest = -1
    match_seeds(scanner, axes, path)
    for match in scanner.matches:
        removal.position = scanner.groups[match.group].end
        while match.rewrite < match.end and match.rewrite.cost < 0:
            removal.rewrite = match.rewrite[0]
            scanner.candidates.push_back(removal)
            match.rewrite += 1


cdef void link_pieces(Scanner* scanner) noexcept nogil:
    cdef const Cycles* cycles = &scanner.cycles
    cdef const Labels* labels = &scanner.orbit.labels
    cdef const uint8_t* have = labels.have
    cdef const uint8_t* want = scanner.want
    cdef int pieces = labels.pieces, begin = 0, cycle, size, steps, twist, p, q, i, j
    cdef uint8_t members[MOST_PIECES]
    cdef uint32_t* row
    cdef uint32_t base
    cdef uint8_t label
    scanner.links.resize(pieces * pieces)
    for p in range(pieces):
        row, label = &scanner.links[p * pieces], have[p]
        base = GAIN * (label != want[p])
        for q in range(pieces):
            row[q] = base + GAIN * (label == want[q])
    for cycle in range(cycles.count):
        size = cycles.ends[cycle] - begin
        for twist in range(labels.twists):
            for i in range(size):
                members[i] = mate(labels, cycles.members[begin + i], twist)
            for i in range(size):
                row = &scanner.links[members[i] * pieces]
                for q in range(pieces if size % 2 == 0 else 0):
                    row[q] += EVEN_CYCLE
                for j in range(size):
                    steps = i - j + (size if i < j else 0)
                    row[members[j]] += (
                        SAME_CYCLE + ODD_ARC * (steps & 1) + ARC_BIAS + 3 * steps - size
                    )
        begin += size


cdef inline bint saves_a_cycle(uint32_t link) noexcept nogil:
    """Whether it makes two more odd cycles: by cutting one in three, or by trading between two."""
    cdef uint32_t fields = link % GAIN
    return (
        (fields % EVEN_CYCLE & ~ODD_ARC == 3 * SAME_CYCLE + 2 * ODD_ARC + 3 * ARC_BIAS)
        | (fields // ODD_ARC == (3 * EVEN_CYCLE + SAME_CYCLE + ODD_ARC) // ODD_ARC)
    )


cdef void set_dearest(Scanner* scanner) noexcept nogil:
    """The most moves that a word may cost, if it does all that one can, to beat the cutoff."""
    cdef Status hope = scanner.status
    hope.need -= 1
    hope.wrong -= min(3, scanner.cycles.wrong) * scanner.orbit.stickers
    cdef int64_t room = (scanner.terms.cutoff >> 32) - 1 - score(&scanner.terms, &hope)
    room = min(room, <int64_t>MOVE * (scanner.terms.longest - least_length(&scanner.terms, &hope)))
    cdef int scale = scanner.terms.scale
    scanner.dearest = min(NO_WORD - 1, (room + scanner.terms.luck + scale * NO_WORD) // scale - NO_WORD)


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
    scanner.work += path.size() + TURN_WORK * scanner.turns.size() * table.stride // 32
    scanner.matches.clear()
    scanner.pieces.resize(scanner.groups.size() * table.stride)
    for p in range(table.stride):
        rows[0][p] = p
    for group in range(<int>scanner.groups.size() - 1):
        for turn in range(scanner.groups[group].first_turn, scanner.groups[group + 1].first_turn):
            for _ in range(scanner.turns[turn].size):
                permute(table, rows[side], sources(table, scanner.turns[turn].move), rows[side ^ 1])
                side ^= 1
        for p in range(table.stride // 32):
            memcpy(&scanner.pieces[group * table.stride + 32 * p], &rows[side][32 * p], 32)
        scanner.first_group = group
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
    cdef const Rewrite* cheapest = table.rewrites + first[0]
    scanner.work += NODE_WORK
    if first[0] < first[1] and cheapest.cost <= scanner.dearest:
        scanner.matches.push_back(
            Match(cheapest, table.rewrites + first[1], cheapest.cost, scanner.first_group)
        )
    turn.count -= 1
    if owed != 1:
        take_from(scanner, node, group, owed - 1)
    if owed <= 1 and group[1].begin == group.end:
        take_from(scanner, node, group + 1, group[1].end - group[1].begin)
    turn.count += 1


cdef void judge_matches(Scanner* scanner) noexcept nogil:
    """In rounds of rising cost. Of equals the first wins, so each begins at a random match."""
    cdef Match* matches = scanner.matches.data()
    cdef int count = scanner.matches.size(), cost = 0, step = 2 + scanner.orbit.table.shortest // 16
    cdef int at = mix(scanner.terms.seed + scanner.status.key) % max(1, count), following
    while cost < NO_WORD:
        cost, following = min(cost + step, scanner.dearest), NO_WORD
        for _ in range(count):
            if matches[at].cost <= cost:
                judge_match(scanner, matches + at, cost)
            following = min(following, matches[at].cost)
            at = at + 1 if at + 1 < count else 0
        scanner.work += count
        if following > scanner.dearest:
            return


cdef inline void judge_match(Scanner* scanner, Match* match, int cost) noexcept nogil:
    """Uses up its rewrites of at most that cost."""
    cdef const uint32_t* links = scanner.links.data()
    cdef const uint8_t* pieces = &scanner.pieces[match.group * scanner.orbit.table.stride]
    cdef const Rewrite* rewrite = match.rewrite
    cdef int count = scanner.orbit.labels.pieces, p, q, r
    cdef uint32_t enough = GAIN * (3 + scanner.least_gain), link
    cdef bint sparse = count <= 32 and scanner.cycles.wrong <= SPARSE
    cost = min(cost, scanner.dearest)
    while True:
        if sparse and vectors and match.end - rewrite >= 8:
            rewrite += useless_rewrites(
                rewrite, match.end - rewrite, cost, scanner.least_gain, pieces, scanner.have,
                scanner.want,
            )
        if rewrite == match.end or rewrite.cost > cost:
            break
        p, q, r = pieces[rewrite.a], pieces[rewrite.b], pieces[rewrite.c]
        link = links[p * count + q] + links[q * count + r] + links[r * count + p]
        if (link >= enough) | saves_a_cycle(link):
            judge(scanner, rewrite[0], p, q, r, scanner.groups[match.group].end)
        rewrite += 1
    scanner.work += NODE_WORK + REWRITE_WORK * (rewrite - match.rewrite) // (5 if sparse else 1)
    match.rewrite, match.cost = rewrite, NO_WORD
    if rewrite < match.end:
        match.cost = rewrite.cost


cdef inline int gain(const Scanner* scanner, int p, int q, int r) noexcept nogil:
    cdef const uint32_t* links = scanner.links.data()
    cdef int count = scanner.orbit.labels.pieces
    return (links[p * count + q] + links[q * count + r] + links[r * count + p]) // GAIN - 3


cdef void judge(
    Scanner* scanner, Rewrite rewrite, int p, int q, int r, int position
) noexcept nogil:
    """Keeps the candidate if it is among the best. The cycles are found again only if it may be."""
    cdef uint8_t* want = scanner.want
    cdef const Labels* labels = &scanner.orbit.labels
    cdef int gained = gain(scanner, p, q, r), number = scanner.number, twist, a, b, c
    cdef Cycles cycles
    cdef Candidate candidate
    scanner.work += JUDGE_WORK
    candidate.status = scanner.status
    cdef int least = (scanner.terms.scale * rewrite.cost - scanner.terms.luck) >> 4
    candidate.status.length += least
    candidate.status.wrong -= gained * scanner.orbit.stickers
    candidate.status.need -= 1
    if score(&scanner.terms, &candidate.status) > scanner.terms.cutoff >> 32:
        return
    for twist in range(labels.twists):
        a, b, c = mate(labels, p, twist), mate(labels, q, twist), mate(labels, r, twist)
        candidate.status.key += (
            want_key(number, a, want[b]) - want_key(number, a, want[a])
            + want_key(number, b, want[c]) - want_key(number, b, want[b])
            + want_key(number, c, want[a]) - want_key(number, c, want[c])
        )
    if rank(&scanner.terms, &candidate.status) >= scanner.terms.cutoff:
        return
    if gained < 3:
        scanner.work += PIECE_WORK * labels.pieces
        trade(labels, want, p, q, r)
        find_cycles(&cycles, labels, want)
        trade(labels, want, r, q, p)
        if gained <= 0 and cycles.need >= scanner.cycles.need:
            return
        if labels.twists > 1 and cycles.need > scanner.cycles.need:
            return  # or it could take turns for ever with one that loses a piece
        candidate.status.need += 1 + cycles.need - scanner.cycles.need
    if not (<Axes>scanner.axes).costs.empty():
        candidate.status.length += real_cost(scanner, <Axes>scanner.axes, rewrite, position) - least
    candidate.rank = rank(&scanner.terms, &candidate.status)
    candidate.rewrite, candidate.p, candidate.q, candidate.r = rewrite, p, q, r
    candidate.parent, candidate.orbit, candidate.position = scanner.parent, number, position
    if candidate.rank < scanner.terms.cutoff:
        keep(scanner, candidate)


cdef int real_cost(Scanner* scanner, Axes axes, Rewrite rewrite, int position) noexcept nogil:
    """What the word adds in the metric, from the groups around it that it can reach."""
    cdef const int* path = scanner.path.data()
    cdef int size = scanner.path.size(), begin = position, end = position, axis, move
    spell(scanner.orbit.table, rewrite, scanner.word)
    for _ in range(2 + <int>scanner.word.size() // 2):
        axis = axes.axis[path[begin - 1]] if begin else -1
        while begin and axes.axis[path[begin - 1]] == axis:
            begin -= 1
        axis = axes.axis[path[end]] if end < size else -1
        while end < size and axes.axis[path[end]] == axis:
            end += 1
    scanner.window.assign(path + begin, path + end)
    cdef int before = axes.count(scanner.window)
    scanner.window.resize(position - begin)
    for move in scanner.word:
        axes.push(scanner.window, scanner.orbit.spelled[move])
    axes.extend(scanner.window, path + position, end - position)
    scanner.work += TURN_WORK * (end - begin + scanner.word.size())
    return axes.count(scanner.window) - before


cdef void keep(Scanner* scanner, const Candidate& candidate) noexcept nogil:
    """The candidates stay sorted, with one for each outcome."""
    cdef int at = 0, count = scanner.candidates.size()
    while at < count and scanner.candidates[at].status.key != candidate.status.key:
        at += 1
    if at == count:
        scanner.candidates.push_back(candidate)
    elif scanner.candidates[at].rank <= candidate.rank:
        return
    while at > 0 and scanner.candidates[at - 1].rank > candidate.rank:
        scanner.candidates[at] = scanner.candidates[at - 1]
        at -= 1
    scanner.candidates[at] = candidate
    if <int>scanner.candidates.size() >= scanner.terms.quota:
        scanner.candidates.resize(scanner.terms.quota)
        scanner.terms.cutoff = min(scanner.terms.cutoff, scanner.candidates.back().rank)
    cdef int64_t margin = scanner.terms.margin * (candidate.status.wrong > scanner.terms.allowance)
    scanner.terms.cutoff = min(scanner.terms.cutoff, candidate.rank + (margin << 32))
    set_dearest(scanner)


cdef void list_plain(Scanner* scanner, int p, int q, int r) noexcept nogil:
    cdef Candidate candidate
    candidate.p, candidate.q, candidate.r = p, q, r
    candidate.rank = NO_WORD
    scanner.plain.push_back(candidate)


cdef void list_obvious_cycles(Scanner* scanner) noexcept nogil:
    """Three in a row of a cycle, or a cycle of two with any third piece that loses nothing.

    Once only twists are left, two such pieces with any third.
    """
    cdef Cycles* cycles = &scanner.cycles
    cdef const uint8_t* cycle = cycles.members
    cdef int least = 0 if cycles.wrong == 2 else 1, size, number, i, p, q, r
    scanner.plain.clear()
    if cycles.count == cycles.wrong:
        for i in range(scanner.orbit.labels.twists if cycles.wrong > 1 else 0):
            for r in range(scanner.orbit.labels.pieces):
                list_plain(scanner, cycle[0], mate(&scanner.orbit.labels, cycle[1], i), r)
        return
    for number in range(cycles.count):
        size = cycles.members + cycles.ends[number] - cycle
        for i in range(0 if size == 1 else 1 if size == 3 else size):
            if size > 2:
                list_plain(scanner, cycle[(i + 2) % size], cycle[(i + 1) % size], cycle[i])
                continue
            for r in range(scanner.orbit.labels.pieces):
                p, q = cycle[i], cycle[1 - i]
                if r not in (p, q) and gain(scanner, p, q, r) >= least:
                    list_plain(scanner, p, q, r)
        cycle += size


cdef void place_plain_words(Scanner* scanner, const vector[int]& path) noexcept nogil:
    """Tries each obvious 3-cycle where the table's word for it is shortest. This never runs dry."""
    cdef const Table* table = scanner.orbit.table
    cdef uint8_t cells[MOST_PIECES]
    cdef Candidate* candidate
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
        scanner.work += TURN_WORK + REWRITE_WORK * scanner.plain.size()
        for i in range(scanner.plain.size()):
            candidate = &scanner.plain[i]
            a, b, c = cells[candidate.p], cells[candidate.q], cells[candidate.r]
            length = table.lengths[cube_index(table, a, b, c)]
            if length < candidate.rank:
                candidate.rank, candidate.position = length, position
                candidate.rewrite = Rewrite(a, b, c, min(length, 127), -1)
    for i in range(scanner.plain.size()):
        candidate = &scanner.plain[i]
        if candidate.rank < NO_WORD:
            a, b, c = candidate.p, candidate.q, candidate.r
            judge(scanner, candidate.rewrite, a, b, c, candidate.position)
