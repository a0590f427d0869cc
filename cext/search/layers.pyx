"""Breadth-first layers: the kernel of growth, goal balls and exact search.

States are stored in the order in which they are found, so a layer is a run of numbers and needs
no depth or parent per state. A path is rebuilt by looking for a neighbour one layer down.
"""

cimport cython
from libc.stdint cimport INT64_MAX
from libcpp.algorithm cimport upper_bound

from cayleyd.native.budget cimport Work
from cayleyd.native.machine cimport load_shared, lower_to, share

import numpy as np

cdef enum:
    SLICE_WORDS = 1 << 15  # of children between inserts, to stay in the cache. Each of a team has twice that
    GRAIN = 2048           # words of keys that pay for waking a thread
    LOOKUPS = 512
    MOST_PARTS = 1 << 16


cdef class Target:
    cdef int64_t first(self, const uint64_t* keys, int64_t count, uint8_t* row) noexcept nogil:
        return -1


@cython.final
cdef class Near(Target):
    def __init__(self, MoveSet moves not None, const uint16_t[::1] goal, int wildcards):
        self.moves, self.wildcards = moves, wildcards
        self.goal.resize(moves.stride)
        moves.load(&goal[0], self.goal.data())

    cdef bint holds(self, const uint8_t* row) noexcept nogil:
        cdef int cell, wrong = 0
        cdef const uint8_t* goal = self.goal.data()
        if self.moves.cell_bytes == 1:
            for cell in range(self.moves.stride):
                wrong += row[cell] != goal[cell]
        else:
            for cell in range(self.moves.cells):
                wrong += (<const uint16_t*>row)[cell] != (<const uint16_t*>goal)[cell]
        return wrong <= self.wildcards

    cdef int64_t first(self, const uint64_t* keys, int64_t count, uint8_t* row) noexcept nogil:
        cdef int64_t i
        for i in range(count):
            self.moves.unpack_row(keys + i * self.moves.words, row)
            if self.holds(row):
                return i
        return -1


@cython.final
cdef class Workspace:
    """A parallel loop over a run of stored states, with room for their children."""

    cdef MoveSet moves
    cdef Store store
    cdef Target target
    cdef Budget budget
    cdef Buffer children, rows
    cdef int64_t family  # words of one state's children
    cdef int64_t begin, size
    cdef int parts, row_room
    cdef uint64_t earliest  # of the hits in the target so far

    def __init__(self, Layers layers, Target target, Budget budget):
        self.moves, self.store, self.target, self.budget = layers.moves, layers.store, target, budget
        self.family = <int64_t>self.moves.count * self.moves.words
        self.row_room = 2 * self.moves.stride + 64  # a cache line apart
        self.children, self.rows = Buffer(budget.memory), Buffer(budget.memory, budget.threads * self.row_room)

    cdef int64_t run(self, Work work, int64_t begin, int64_t end, int parts) noexcept nogil:
        """Returns the earliest hit, or -1."""
        self.begin, self.size, self.parts, self.earliest = begin, end - begin, parts, -1
        self.budget.spread(parts, work, <void*>self)
        return self.earliest

    cdef inline int64_t start(self, int part) noexcept nogil:
        return self.begin + share(self.size, part, self.parts)

    cdef inline uint8_t* rows_of(self, int worker) noexcept nogil:
        return <uint8_t*>self.rows.data + worker * self.row_room

    cdef inline int64_t probed_at_once(self) noexcept nogil:
        return max(1, GRAIN // self.family)

    cdef void expand(self, int part, int worker) noexcept nogil:
        cdef int64_t first = self.start(part)
        self.moves.expand(
            self.store.keys + first * self.moves.words, self.start(part + 1) - first,
            <uint64_t*>self.children.data + (first - self.begin) * self.family, self.rows_of(worker),
        )

    cdef void test(self, int part, int worker) noexcept nogil:
        """A hit is the number of a state in the target."""
        cdef int64_t first = self.start(part), found = self.target.first(
            self.store.keys + first * self.moves.words, self.start(part + 1) - first, self.rows_of(worker)
        )
        if found >= 0:
            lower_to(&self.earliest, first + found)

    cdef void probe(self, int part, int worker) noexcept nogil:
        """A hit is a child in the target, as its parent's number times the moves, plus its move."""
        cdef int64_t found, count, first = self.start(part), end = self.start(part + 1)
        cdef int64_t moves = self.moves.count, most = self.probed_at_once()
        cdef uint64_t* children = <uint64_t*>self.children.data + worker * most * self.family
        while first < end and <uint64_t>(first * moves) < load_shared(&self.earliest):
            if self.budget.over():
                return
            count = min(most, end - first)
            self.moves.expand(self.store.keys + first * self.moves.words, count, children, self.rows_of(worker))
            found = self.target.first(children, count * moves, self.rows_of(worker))
            if found >= 0:
                lower_to(&self.earliest, first * moves + found)
            first += count


cdef void expand_part(void* room, int part, int worker) noexcept nogil:
    (<Workspace>room).expand(part, worker)


cdef void test_part(void* room, int part, int worker) noexcept nogil:
    (<Workspace>room).test(part, worker)


cdef void probe_part(void* room, int part, int worker) noexcept nogil:
    (<Workspace>room).probe(part, worker)


cdef int64_t expand_slice(Layers layers, Workspace room, int64_t most) except -2 nogil:
    """Stores the children of the next few states. Returns the first new one in the target, or -1."""
    cdef int64_t threads = room.budget.team(most * room.family, GRAIN)
    cdef int64_t words = SLICE_WORDS if threads == 1 else 2 * threads * SLICE_WORDS
    cdef int64_t begin = layers.cursor, parents = max(1, min(most, words // room.family))
    cdef int64_t found, children = parents * layers.moves.count, known = layers.store.count
    if <size_t>(8 * parents * room.family) > room.children.size:
        with gil:
            room.children.reserve(8 * parents * room.family)
    layers.store.reserve(known + children, children, room.budget)
    room.run(expand_part, begin, begin + parents, room.budget.parts(parents * room.family, 4 * GRAIN))
    children = layers.store.insert(<uint64_t*>room.children.data, children, room.budget)
    layers.cursor += parents
    if room.target is None:
        return -1
    found = room.run(test_part, known, known + children, room.budget.parts(children * layers.moves.words, GRAIN))
    if found >= 0:  # the slice's size depends on the threads, and what is left `waiting` must not
        layers.cursor = begin + layers.store.arrivals[found - known] // layers.moves.count
    return found


@cython.final
cdef class Layers(Target):
    def __init__(
        self, MoveSet moves not None, MoveSet back not None, sources, Budget budget not None
    ):
        self.moves, self.back = moves, back
        self.store = Store(moves.words, budget.memory)
        self.store.add(sources, budget)
        self.ends.push_back(self.store.count)

    cdef int64_t first(self, const uint64_t* keys, int64_t count, uint8_t* row) noexcept nogil:
        cdef int64_t[LOOKUPS] found
        cdef int64_t begin = 0, size, i
        while begin < count:
            size = min(<int64_t>LOOKUPS, count - begin)
            self.store.numbers(keys + begin * self.store.words, size, found)
            for i in range(size):
                if 0 <= found[i] < self.ends.back():
                    return begin + i
            begin += size
        return -1

    cdef int layer_of(self, int64_t number) noexcept nogil:
        return upper_bound(self.ends.begin(), self.ends.end(), number) - self.ends.begin()

    cdef int descend(self, int64_t number, vector[int]& word) except -1 nogil:
        cdef int move, layer, words = self.store.words
        cdef vector[uint64_t] neighbours = vector[uint64_t](<size_t>self.back.count * words)
        cdef vector[uint8_t] rows = vector[uint8_t](2 * self.back.stride)
        for layer in range(self.layer_of(number), 0, -1):
            self.back.expand(self.store.keys + number * words, 1, neighbours.data(), rows.data())
            for move in range(self.back.count):
                number = self.store.number(&neighbours[<size_t>move * words])
                if 0 <= number < self.ends[layer - 1]:
                    word.push_back(move)
                    break
        return 0

    def __len__(self):
        return self.ends.back()

    @property
    def depth(self):
        return self.ends.size() - 1

    @property
    def sizes(self):
        return [self.ends[d] - (self.ends[d - 1] if d else 0) for d in range(self.ends.size())]

    @property
    def waiting(self):
        return self.ends.back() - self.cursor

    def grow(self, Budget budget not None, Target target=None, int64_t allowance=INT64_MAX):
        cdef int64_t found = -1, end = self.cursor + min(allowance, self.ends.back() - self.cursor)
        cdef Workspace room = Workspace(self, target, budget)
        budget.check()
        with nogil:
            while self.cursor < end and found < 0 and not budget.over():
                found = expand_slice(self, room, end - self.cursor)
        if found >= 0:
            return found
        if self.cursor < end:
            budget.check()
        if self.cursor == self.ends.back():
            self.exhausted = self.store.count == self.ends.back()
            if not self.exhausted:
                self.ends.push_back(self.store.count)

    def probe(self, Target target not None, Budget budget not None, int64_t skip=0, int64_t allowance=INT64_MAX):
        cdef int64_t found, begin = self.ends.back() - self.sizes[self.depth] + skip
        cdef int64_t size = max(0, min(allowance, self.ends.back() - begin))
        cdef Workspace room = Workspace(self, target, budget)
        # Parts are small, since those that have begun are wasted once an earlier one has a hit.
        cdef int parts = min(size, max(<int64_t>1, min(size * room.family // (4 * GRAIN), <int64_t>MOST_PARTS)))
        room.children.reserve(8 * min(parts, budget.threads) * room.probed_at_once() * room.family)
        with nogil:
            found = room.run(probe_part, begin, begin + size, parts)
        budget.check()
        return divmod(found, self.moves.count) if found >= 0 else None

    def number(self, const uint64_t[::1] key):
        cdef int64_t number = self.store.number(&key[0])
        return number if 0 <= number < self.ends.back() else None

    def key(self, int64_t number):
        return self.store.take([number])[0]

    def trace(self, int64_t number):
        if not 0 <= number < self.store.count:
            raise IndexError(f"there is no state number {number}")
        cdef vector[int] word
        self.descend(number, word)
        return np.array(word, np.int32)

    def copy(self, Budget budget not None):
        cdef Layers twin = Layers.__new__(Layers)
        twin.moves, twin.back, twin.store = self.moves, self.back, self.store.copy(budget)
        twin.ends, twin.cursor, twin.exhausted = self.ends, self.cursor, self.exhausted
        return twin

    def upto(self, int depth):
        cdef Layers view = Layers.__new__(Layers)
        view.moves, view.back, view.store = self.moves, self.back, self.store
        view.ends = self.ends
        view.ends.resize(min(depth, self.depth) + 1)
        view.cursor = view.ends[view.depth - 1] if view.depth else 0
        view.exhausted = self.exhausted and depth > self.depth
        return view
