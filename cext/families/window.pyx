"""Large rings: the ring lies still, and the window that reverses k cells travels round it.

A token is named by the cell where it is to end, and owes a signed number of cells, which also says
which way round it goes. The head is the window's first cell, and must end at `home`. Action
`2 (t + span) + f` moves the head t cells and then, if f is 1, flips. Where the head can *jump* any way in
one move, `span` is half the ring and each action flips, and counts as one step.

On a *belt* the head takes two moves for each cell, and one less if it leaves the way that it came.
An action that does so is odd, and is twice the above plus one.

Only differences of scores matter, so a run starts from `START` and adds what each flip changes.
"""

cimport cython
from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport abs
from libc.string cimport memcpy

from cayleyd.native.beam cimport Child, Guide
from cayleyd.native.machine cimport mix

import numpy as np

cdef extern from * nogil:
    int lowest_bit "__builtin_ctzll"(uint64_t) noexcept

cdef enum:
    LAPS = 5  # tables run from -LAPS n to LAPS n, which is enough while no debt passes n + k

cdef uint32_t START = 3U << 30
REACH = LAPS


cdef struct Ring:
    # A row begins with this. Then come a bit for each cell whose token owes anything, the token in
    # each cell, and each token's debt.
    uint64_t hash
    uint32_t score         # without what the arc and the head add
    int16_t head, flipped  # whether the last action flipped
    int16_t first, extent  # of the shortest arc that holds home and every token that owes
    int16_t debtors
    int16_t heading        # on a belt: the direction in which the head came


@cython.final
cdef class Window(Guide):
    cdef int n, k, home, words, swap, arc, astray, reach
    cdef bint jumps, belt
    cdef object tables  # owns what the pointers below point into, each at its entry for 0
    cdef const int32_t* drift
    cdef const int32_t* apart
    cdef const int32_t* beside
    cdef const int32_t* toll
    cdef const int32_t* wrap   # the cell that an integer stands for
    cdef const int32_t* shift  # how far a flip moves the token that lies this far from the head

    def __init__(
        self, int n, int k, int home, int span, drift, apart, beside, toll, int swap, int arc,
        int astray, bint jumps=False, bint belt=False,
    ):
        self.n, self.k, self.home, self.words = n, k, home, (n + 63) // 64
        self.swap, self.arc, self.astray = swap, arc, astray
        wrap = np.arange(-LAPS * n, LAPS * n + 1) % n
        shift = np.where(wrap < k, k - 1 - 2 * wrap, 0)
        self.tables = np.rint([drift, apart, beside, toll, wrap, shift]).astype(np.int32)
        cdef const int32_t[:, ::1] tables = self.tables
        self.drift, self.apart = &tables[0, LAPS * n], &tables[1, LAPS * n]
        self.beside, self.toll = &tables[2, LAPS * n], &tables[3, LAPS * n]
        self.wrap, self.shift = &tables[4, LAPS * n], &tables[5, LAPS * n]
        self.stride = (sizeof(Ring) + 8 * self.words + 4 * n + 7) // 8 * 8
        self.identity, self.reach, self.jumps = 8, span, jumps
        self.span, self.branching, self.block = span, 4, 64
        if jumps:
            self.span, self.branching, self.block = 1, n, 8
        if belt:
            self.span, self.belt = 2 * span + 1, True

    def row(self, const int64_t[::1] owed):
        row = np.zeros(self.stride, np.uint8)
        cdef uint8_t[::1] view = row
        cdef int cell
        for cell in range(self.n):
            self.put(&view[0], cell, self.wrap[cell + owed[cell]], owed[cell])
        (<Ring*>&view[0]).score, (<Ring*>&view[0]).heading = START, 1
        self.find_arc(&view[0])
        return row

    cdef inline uint64_t* owing(self, const uint8_t* row) noexcept nogil:
        return <uint64_t*>(row + sizeof(Ring))

    cdef inline uint16_t* tokens(self, const uint8_t* row) noexcept nogil:
        return <uint16_t*>(self.owing(row) + self.words)

    cdef inline int16_t* debts(self, const uint8_t* row) noexcept nogil:
        return <int16_t*>(self.tokens(row) + self.n)

    cdef inline int target(self, const uint8_t* row, int cell) noexcept nogil:
        """Where the token in `cell` is to end, on the ring unrolled."""
        return cell + self.debts(row)[self.tokens(row)[self.wrap[cell]]]

    cdef inline void put(self, uint8_t* row, int cell, uint64_t token, int debt) noexcept nogil:
        cdef Ring* ring = <Ring*>row
        cdef uint64_t* word = self.owing(row) + cell // 64
        cdef int change = (debt != 0) - <int>(word[0] >> cell % 64 & 1)
        word[0] ^= <uint64_t>(change & 1) << cell % 64
        ring.debtors += change
        ring.hash ^= mix(token + 1 << 16 | <uint16_t>self.debts(row)[token])
        ring.hash ^= mix(token + 1 << 16 | <uint16_t>debt)
        self.tokens(row)[cell], self.debts(row)[token] = token, debt

    cdef void find_arc(self, uint8_t* row) noexcept nogil:
        """The arc is all but the longest stretch of cells at rest."""
        cdef uint64_t bits, edges, carry = 1
        cdef int word, cell, since = 0, longest = 0, first = 0, leading = 0
        for word in range(self.words):
            bits = self.owing(row)[word] | <uint64_t>(self.home // 64 == word) << self.home % 64
            edges, carry = bits ^ (bits << 1 | carry), bits >> 63
            while edges:
                cell = 64 * word + lowest_bit(edges)
                edges &= edges - 1
                if not bits >> cell % 64 & 1:
                    since = cell
                    continue
                if since == 0:
                    leading = cell
                if cell - since > longest:
                    longest, first = cell - since, cell
        cdef int across = leading + (0 if carry else self.n - since)
        if across > longest:
            longest, first = across, leading
        (<Ring*>row).first, (<Ring*>row).extent = first, self.n - longest

    cdef inline int parting(
        self, const int16_t* debts, int head, int token, int shift
    ) noexcept nogil:
        """The change in how far `token` lies from the tokens before and after it in the goal."""
        cdef int lower = self.wrap[token - 1], upper = self.wrap[token + 1]
        cdef int below = 1 + debts[lower] - debts[token], above = 1 + debts[token] - debts[upper]
        cdef int change = (
            self.apart[above + self.shift[upper - debts[upper] - head] - shift] - self.apart[above]
        )
        # If the lower token moves too, it counts this pair as its own.
        return change + (self.shift[lower - debts[lower] - head] == 0) * (
            self.apart[below + shift] - self.apart[below]
        )

    cdef inline int change_for(self, const uint8_t* row, int head, int k) noexcept nogil:
        cdef const int16_t* debts = self.debts(row)
        cdef int i, token, debt, shift, end, last = 0, change = -self.swap
        for i in range(k):
            token, shift = self.tokens(row)[self.wrap[head + i]], k - 1 - 2 * i
            debt = debts[token]
            end = head + i + debt
            change += self.drift[debt - shift] - self.drift[debt]
            change += abs(self.toll[end] - self.toll[head + i + shift])
            change -= abs(self.toll[end] - self.toll[head + i])
            if shift:
                change += self.parting(debts, head, token, shift)
            if i:
                change += self.beside[last - end] - self.beside[end - last]
            last = end
        cdef int first = self.target(row, head)
        cdef int left = self.target(row, head - 1), right = self.target(row, head + k)
        change += self.beside[last - left] - self.beside[first - left]
        return change + self.beside[right - first] - self.beside[right - last]

    cdef inline int change(self, const uint8_t* row, int head) noexcept nogil:
        """What a flip at `head` adds to the score. The commonest windows get unrolled loops."""
        if self.k == 4:
            return self.change_for(row, head, 4)
        return self.change_for(row, head, 2) if self.k == 2 else self.change_for(row, head, self.k)

    cdef inline bint allowed(self, const uint8_t* row, int head) noexcept nogil:
        """A swap must put a pair in order. A wider flip must keep debts within the tables."""
        if self.k == 2:
            return self.target(row, head) > self.target(row, head + 1)
        cdef int cell
        for cell in range(head, head + self.k):
            if abs(self.target(row, cell) - (2 * head + self.k - 1 - cell)) > self.n + self.k:
                return False
        return True

    cdef inline bint worth_passing(self, const uint8_t* row, int step) noexcept nogil:
        """Whether to travel a whole span with no flip. A swap on the way is always better."""
        cdef int cells
        for cells in range(1, self.reach if self.k == 2 else 0):
            if self.allowed(row, (<const Ring*>row).head + step * cells):
                return False
        return True

    cdef inline uint32_t standing(self, const Ring* ring, int head) noexcept nogil:
        cdef int along = self.wrap[head + self.k // 2 - ring.first]
        cdef int outside = max(0, min(along - ring.extent, self.n - along))
        return ring.score + self.arc * ring.extent + self.astray * outside

    cdef int64_t score(
        self, const uint8_t* rows, int count, int cost, uint32_t cutoff, Child* children,
        uint8_t* scratch,
    ) noexcept nogil:
        cdef const uint8_t* row
        cdef const Ring* ring
        cdef int parent, side, step, travel, head, written = 0
        if self.belt:
            return self.score_belt(rows, count, cost, children)
        for parent in range(count):
            row = rows + parent * self.stride
            ring = <const Ring*>row
            for travel in range(-self.reach, self.n - self.reach if self.jumps else -self.reach):
                head = self.wrap[ring.head + travel]
                if (travel or not ring.flipped) and self.allowed(row, head):
                    children[written] = Child(
                        ring.score + self.change(row, head), parent, 2 * (travel + self.reach) + 1
                    )
                    written += children[written].score <= cutoff
            for side in range(0 if self.jumps else 2 if cost > 1 else not ring.flipped):
                step = 1 - 2 * side
                travel = step * (cost - 1)
                head = self.wrap[ring.head + travel]
                if self.allowed(row, head):
                    children[written] = Child(
                        self.standing(ring, head) + self.change(row, head), parent,
                        2 * (travel + self.span) + 1,
                    )
                    written += 1
                if cost == self.span and self.worth_passing(row, step):
                    children[written] = Child(
                        self.standing(ring, head + step), parent, 2 * (travel + step + self.span)
                    )
                    written += 1
        return written

    cdef int64_t score_belt(self, const uint8_t* rows, int count, int cost, Child* children) noexcept nogil:
        """An even cost turns round and flips, or passes on. An odd one does the other two."""
        cdef const uint8_t* row
        cdef const Ring* ring
        cdef int parent, back, flips, step, cells, head, written = 0
        for parent in range(count):
            row = rows + parent * self.stride
            ring = <const Ring*>row
            for flips in range(2):
                back = (cost - flips) % 2
                step, cells = ring.heading * (1 - 2 * back), (cost - flips + back) // 2
                head = self.wrap[ring.head + step * cells]
                if flips and cells <= self.reach and self.allowed(row, head):
                    children[written].score = self.standing(ring, head) + self.change(row, head)
                elif not flips and cells == self.reach and self.worth_passing(row, step):
                    children[written].score = self.standing(ring, head)
                else:
                    continue
                children[written].parent = parent
                children[written].action = 2 * (2 * (step * cells + self.reach) + flips) + back
                written += 1
        return written

    cdef int cost(self, int32_t action) noexcept nogil:
        if self.belt:
            return 2 * abs(action // 4 - self.reach) + action // 2 % 2 - action % 2
        return 1 if self.jumps else abs(action // 2 - self.span) + action % 2

    cdef void apply(self, const uint8_t* row, int32_t action, uint8_t* child) noexcept nogil:
        cdef Ring* ring = <Ring*>child
        cdef int i, cell, token
        cdef bint turns = self.belt and action % 2
        action >>= self.belt
        cdef int head = self.wrap[(<const Ring*>row).head + action // 2 - self.reach]
        memcpy(child, row, self.stride)
        if turns:
            ring.heading, ring.hash = -ring.heading, ~ring.hash
        ring.hash ^= 0 if self.jumps else mix(ring.head) ^ mix(head)
        ring.head, ring.flipped = head, action % 2
        if not ring.flipped:
            return
        ring.score += self.change(row, head)
        for i in range(self.k):
            token = self.tokens(row)[self.wrap[head + i]]
            cell = self.wrap[head + self.k - 1 - i]
            self.put(child, cell, token, self.debts(row)[token] - self.shift[i])
        self.find_arc(child)

    cdef int remaining(self, const uint8_t* row, uint32_t score, uint8_t* scratch) noexcept nogil:
        cdef const Ring* ring = <const Ring*>row
        cdef int ahead = self.wrap[self.home - ring.head]
        return -1 if ring.debtors else 0 if self.jumps else min(ahead, self.n - ahead) << self.belt
