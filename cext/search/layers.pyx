"""Breadth-first layers: the kernel of growth, goal balls and exact search.

States are stored in the order in which they are found, so a layer is a run of numbers and needs
no depth or parent per state. A path is rebuilt by looking for a neighbour one layer down.
"""

cimport cython
from cython.parallel cimport prange
from libcpp.algorithm cimport upper_bound

from cayleyd.native.machine cimport share

import numpy as np

cdef enum:
    SLICE_WORDS = 1 << 15  # children per thread between inserts, few enough to stay in the cache
    GRAIN = 2048           # words of keys that pay for waking a thread
    LOOKUPS = 512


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


cdef class Workspace:
    """Room for one slice of a layer: its children, and two rows for each thread."""

    cdef int64_t parents
    cdef int row_room
    cdef Buffer children, rows

    def __init__(self, MoveSet moves, int64_t waiting, Budget budget):
        cdef int64_t family = <int64_t>moves.count * moves.words
        self.parents = max(1, min(waiting, budget.threads * SLICE_WORDS // family))
        self.row_room = 2 * moves.stride + 64  # a cache line apart
        self.children = Buffer(budget.memory, 8 * family * self.parents)
        self.rows = Buffer(budget.memory, budget.threads * self.row_room)

    cdef inline uint8_t* rows_of(self, int thread) noexcept nogil:
        return <uint8_t*>self.rows.data + thread * self.row_room


cdef int expand_slice(Layers layers, Workspace room, Budget budget) except -1 nogil:
    cdef int words = layers.moves.words, moves = layers.moves.count
    cdef int64_t first, parents = min(room.parents, layers.ends.back() - layers.cursor)
    cdef uint64_t* children = <uint64_t*>room.children.data
    cdef int part, parts = budget.team(parents * moves * words, GRAIN)
    layers.store.reserve(layers.store.count + parents * moves, parents * moves, budget)
    for part in prange(parts, num_threads=parts, schedule="static"):
        first = share(parents, part, parts)
        layers.moves.expand(
            layers.store.keys + (layers.cursor + first) * words,
            share(parents, part + 1, parts) - first,
            children + first * moves * words,
            room.rows_of(part),
        )
    layers.store.insert(children, parents * moves, budget)
    layers.cursor += parents
    return 0


cdef int64_t first_in(
    Target target, Store store, int64_t begin, int64_t end, Workspace room, Budget budget
) noexcept nogil:
    """The number of the first stored state from `begin` up to `end` that is in `target`, or -1."""
    cdef int part, parts = budget.team((end - begin) * store.words, GRAIN)
    cdef int64_t first, found
    cdef vector[int64_t] hits = vector[int64_t](parts, -1)
    for part in prange(parts, num_threads=parts, schedule="static"):
        first = begin + share(end - begin, part, parts)
        found = target.first(
            store.keys + first * store.words,
            begin + share(end - begin, part + 1, parts) - first,
            room.rows_of(part),
        )
        if found >= 0:
            hits[part] = first + found
    for found in hits:
        if found >= 0:
            return found
    return -1


cdef int64_t first_step_into(
    Target target, Layers layers, int64_t begin, int64_t end, Workspace room, Budget budget
) noexcept nogil:
    """Of the children of the states from `begin` up to `end`, the first in `target`, or -1."""
    cdef int words = layers.moves.words, moves = layers.moves.count
    cdef int part, parts = budget.team((end - begin) * moves * words, GRAIN)
    cdef int64_t first, count, found
    cdef uint64_t* children
    cdef vector[int64_t] hits = vector[int64_t](parts, -1)
    for part in prange(parts, num_threads=parts, schedule="static"):
        first = share(end - begin, part, parts)
        count = share(end - begin, part + 1, parts) - first
        children = <uint64_t*>room.children.data + first * moves * words
        layers.moves.expand(
            layers.store.keys + (begin + first) * words, count, children, room.rows_of(part)
        )
        found = target.first(children, count * moves, room.rows_of(part))
        if found >= 0:
            hits[part] = first * moves + found
    for found in hits:
        if found >= 0:
            return found
    return -1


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

    def grow(self, Budget budget not None, Target target=None):
        cdef int64_t found, end, checked = self.ends.back()
        cdef Workspace room = Workspace(self.moves, self.ends.back() - self.cursor, budget)
        with nogil:
            while not budget.over():
                if target is not None and checked < self.store.count:
                    end = min(self.store.count, checked + room.parents * self.moves.count)
                    found = first_in(target, self.store, checked, end, room, budget)
                    if found >= 0:
                        with gil:
                            return found
                    checked = end
                elif self.cursor < self.ends.back():
                    expand_slice(self, room, budget)
                else:
                    self.exhausted = self.store.count == self.ends.back()
                    if not self.exhausted:
                        self.ends.push_back(self.store.count)
                    with gil:
                        return None
        budget.check()

    def probe(self, Target target not None, Budget budget not None):
        cdef int64_t found = -1, end = self.ends.back(), begin = end - self.sizes[self.depth]
        cdef Workspace room = Workspace(self.moves, end - begin, budget)
        with nogil:
            while begin < end and not budget.over():
                found = first_step_into(target, self, begin, min(end, begin + room.parents), room, budget)
                if found >= 0:
                    with gil:
                        return begin + found // self.moves.count, found % self.moves.count
                begin += room.parents
        budget.check()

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
