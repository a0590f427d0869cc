"""Manhattan, Hamming and breakpoint distances from query states to packed states."""

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport abs
from libcpp.algorithm cimport pop_heap, push_heap
from libcpp.vector cimport vector

from cayleyd.native.budget cimport Budget
from cayleyd.native.moves cimport MoveSet
from cayleyd.native.shuffle cimport Packing

import numpy as np

cdef extern from "metrics.h" namespace "cayley" nogil:
    void manhattan_vector(
        const uint8_t* query, const uint8_t* rows, int cells, int stride, int count,
        uint32_t* distances,
    ) noexcept
    void hamming_vector(
        const uint8_t* query, const uint8_t* rows, int stride, int count, uint32_t* distances
    ) noexcept
    void breakpoints_vector(
        const uint8_t* cell_of, const uint8_t* next, const uint8_t* rows, int cells, int pairs,
        int wrap, int count, uint32_t* distances,
    ) noexcept
    void unpack_all_vector(
        Packing packing, const uint64_t* keys, int count, int stride, uint8_t* rows
    ) noexcept
    int skip_far_vector(const uint32_t* distances, int start, int count, uint32_t bound) noexcept

cdef enum:
    MANHATTAN, HAMMING, BREAKPOINTS  # as `Metric.code` numbers them

cdef enum:
    TILE_BYTES = 1 << 14  # unpacked rows that stay in the first cache while queries pass
    FEWEST_ROWS = 4       # in a tile, to pay for aiming at it
    QUERIES = 32          # that share the unpacking of a tile
    GRAIN = 1 << 23       # cells compared that pay for waking a thread


cdef struct Pair:
    # Two neighbouring labels of the query, the smaller in the high half.
    uint32_t labels
    uint32_t count
    uint32_t matched  # by the row that `visit` names
    uint64_t visit


cdef struct Scan:
    # From queries to all keys, into `matrix` or else into a heap of `size` codes for each query.
    void** rulers
    void* budget
    const uint16_t* queries
    const uint64_t* keys
    int64_t rows, columns, run  # `run` queries are one part
    uint32_t* matrix
    uint64_t* heaps
    int64_t size


cdef inline uint32_t pair_of(uint32_t a, uint32_t b) noexcept nogil:
    return min(a, b) << 16 | max(a, b)


@cython.final
cdef class Ruler:
    """One thread's tile of rows, and the query that it measures them from."""

    cdef MoveSet moves
    cdef int metric, pairs, wrap, capacity, count, shift
    cdef bint permutations, vectors
    cdef uint64_t visits
    cdef const uint16_t* query
    cdef vector[uint8_t] tile, aimed, next
    cdef vector[uint16_t] state, cell_of
    cdef vector[uint32_t] distances
    cdef vector[Pair] table

    def __init__(self, MoveSet moves, metric):
        cdef int cell, cells = moves.cells
        self.moves, self.metric, self.permutations = moves, metric.code, metric.permutations
        self.pairs = metric.pairs(cells)
        self.wrap = cells - 1 if self.pairs == cells else 1
        self.vectors = moves.vectors and moves.cell_bytes == 1
        if self.metric == BREAKPOINTS:
            self.vectors &= self.permutations and cells <= 32
            self.shift = 30 - int(cells).bit_length()
            self.table.resize(0 if self.permutations else 1 << (32 - self.shift))
            self.cell_of.resize(1 << 8 * moves.cell_bytes)
            self.next.resize(32)
            for cell in range(min(cells - 1, 31)):
                self.next[cell] = cell + 1
        self.capacity = max(<int>FEWEST_ROWS, TILE_BYTES // moves.stride)
        self.tile.resize(self.capacity * moves.stride)
        self.distances.resize(self.capacity)
        self.aimed.resize(max(256, moves.stride))
        self.state.resize(cells)

    cdef void fill(self, const uint64_t* keys, int64_t count) noexcept nogil:
        cdef int i, stride = self.moves.stride
        self.count = min(count, self.capacity)
        if self.moves.vectors:
            unpack_all_vector(self.moves.packing, keys, self.count, stride, self.tile.data())
            return
        for i in range(self.count):
            self.moves.unpack_row(keys + i * self.moves.words, &self.tile[i * stride])

    cdef inline Pair* slot(self, const uint16_t* state, int cell) noexcept nogil:
        """The place in the table for the labels of `cell` and the cell after it."""
        cdef uint32_t labels = pair_of(state[cell], state[cell + 1 if cell + 1 < self.moves.cells else 0])
        cdef uint32_t at = <uint32_t>(labels * 0x9E3779B1U) >> self.shift
        while self.table[at].count and self.table[at].labels != labels:
            at = (at + 1) & (self.table.size() - 1)
        self.table[at].labels = labels
        return &self.table[at]

    cdef void aim(self, const uint16_t* query) noexcept nogil:
        cdef int cell
        cdef size_t at
        self.query = query
        if self.metric != BREAKPOINTS:
            self.moves.load(query, self.aimed.data())
        elif self.vectors:
            for cell in range(self.moves.cells):
                self.aimed[query[cell]] = cell
        elif self.permutations:
            for cell in range(self.moves.cells):
                self.cell_of[query[cell]] = cell
        else:
            for at in range(self.table.size()):
                self.table[at].count = 0
            for cell in range(self.pairs):
                self.slot(query, cell).count += 1

    cdef uint32_t broken_neighbours(self, const uint16_t* state) noexcept nogil:
        cdef int cell, gap, cells = self.moves.cells
        cdef uint32_t total = 0
        for cell in range(self.pairs):
            gap = self.cell_of[state[cell]] - self.cell_of[state[cell + 1 if cell + 1 < cells else 0]]
            total += (abs(gap) != 1) & (abs(gap) != self.wrap)
        return total

    cdef uint32_t unmatched_pairs(self, const uint16_t* state) noexcept nogil:
        cdef int cell
        cdef uint32_t total = 0
        cdef Pair* pair
        self.visits += 1
        for cell in range(self.pairs):
            pair = self.slot(state, cell)
            pair.matched = pair.matched + 1 if pair.visit == self.visits else 1
            pair.visit = self.visits
            total += pair.matched > pair.count
        return total

    cdef uint32_t distance(self, const uint16_t* state) noexcept nogil:
        cdef int cell
        cdef uint32_t total = 0
        if self.metric == MANHATTAN:
            for cell in range(self.moves.cells):
                total += abs(state[cell] - self.query[cell])
        elif self.metric == HAMMING:
            for cell in range(self.moves.cells):
                total += state[cell] != self.query[cell]
        elif self.permutations:
            return self.broken_neighbours(state)
        else:
            return self.unmatched_pairs(state)
        return total

    cdef void measure(self, const uint16_t* query, uint32_t* distances) noexcept nogil:
        cdef int i, cells = self.moves.cells, stride = self.moves.stride
        cdef const uint8_t* rows = self.tile.data()
        self.aim(query)
        if not self.vectors:
            for i in range(self.count):
                self.moves.save(rows + i * stride, self.state.data())
                distances[i] = self.distance(self.state.data())
        elif self.metric == MANHATTAN:
            manhattan_vector(self.aimed.data(), rows, cells, stride, self.count, distances)
        elif self.metric == HAMMING:
            hamming_vector(self.aimed.data(), rows, stride, self.count, distances)
        else:
            breakpoints_vector(
                self.aimed.data(), self.next.data(), rows, cells, self.pairs, self.wrap, self.count,
                distances,
            )

    cdef void offer(self, const uint16_t* query, int64_t first, uint64_t* heap, int64_t size) noexcept nogil:
        """Keeps the smallest codes in a heap. Columns only rise, so a tie never displaces one."""
        cdef int i = 0
        self.measure(query, self.distances.data())
        while True:
            if self.moves.vectors:
                i = skip_far_vector(self.distances.data(), i, self.count, heap[0] >> 32)
            if i == self.count:
                return
            if self.distances[i] < heap[0] >> 32:
                pop_heap(heap, heap + size)
                heap[size - 1] = <uint64_t>self.distances[i] << 32 | <uint64_t>(first + i)
                push_heap(heap, heap + size)
            i += 1

    cdef void scan(self, const Scan* scan, int64_t begin, int64_t end) noexcept nogil:
        cdef int64_t row, first = 0
        cdef const uint16_t* query
        while first < scan.columns and not (<Budget>scan.budget).over():
            self.fill(scan.keys + first * self.moves.words, scan.columns - first)
            for row in range(begin, end):
                query = scan.queries + row * self.moves.cells
                if scan.matrix:
                    self.measure(query, scan.matrix + row * scan.columns + first)
                else:
                    self.offer(query, first, scan.heaps + row * scan.size, scan.size)
            first += self.count


cdef void scan_part(void* context, int part, int worker) noexcept nogil:
    cdef Scan* scan = <Scan*>context
    cdef int64_t row = part * scan.run, end = min(scan.rows, row + scan.run)
    while row < end:
        (<Ruler>scan.rulers[worker]).scan(scan, row, min(end, row + QUERIES))
        row += QUERIES


cdef int require_fit(MoveSet moves, int64_t cells, int64_t words) except -1:
    if cells != moves.cells or words != moves.words:
        raise ValueError(f"expected states of {moves.cells} cells and keys of {moves.words} words")
    return 0


cdef int scan_all(
    MoveSet moves, metric, const uint16_t[:, ::1] queries, const uint64_t[:, ::1] keys,
    uint32_t* matrix, uint64_t* heaps, int64_t size, Budget budget,
) except -1:
    require_fit(moves, queries.shape[1], keys.shape[1])
    cdef int64_t rows = queries.shape[0], columns = keys.shape[0]
    cdef int64_t run = QUERIES * max(1, GRAIN // (QUERIES * columns * moves.cells))
    cdef int parts = (rows + run - 1) // run
    rulers = [Ruler(moves, metric) for _ in range(min(parts, budget.threads))]
    cdef vector[void*] team
    for ruler in rulers:
        team.push_back(<void*>ruler)
    cdef Scan scan = Scan(
        team.data(), <void*>budget, &queries[0, 0], &keys[0, 0], rows, columns, run, matrix, heaps, size
    )
    with nogil:
        budget.spread(parts, scan_part, &scan)
    return budget.check()


def matrix(MoveSet moves not None, metric, queries, keys, Budget budget not None):
    distances = np.empty((len(queries), len(keys)), np.uint32)
    cdef uint32_t[:, ::1] found = distances
    if distances.size:
        scan_all(moves, metric, queries, keys, &found[0, 0], NULL, 0, budget)
    return distances


def nearest(MoveSet moves not None, metric, queries, keys, count, Budget budget not None):
    codes = np.full((len(queries), min(count, len(keys))), 2**64 - 1, np.uint64)
    cdef uint64_t[:, ::1] heaps = codes
    if codes.size:
        scan_all(moves, metric, queries, keys, NULL, &heaps[0, 0], heaps.shape[1], budget)
    codes.sort()
    return codes


def paired(
    MoveSet moves not None, metric, const uint16_t[:, ::1] queries, const uint64_t[:, ::1] keys,
    Budget budget not None,
):
    require_fit(moves, queries.shape[1], keys.shape[1])
    if queries.shape[0] != keys.shape[0]:
        raise ValueError("pairs need as many keys as queries")
    distances = np.empty(queries.shape[0], np.uint32)
    cdef uint32_t[::1] found = distances
    cdef Ruler ruler = Ruler(moves, metric)
    cdef int64_t i
    with nogil:
        for i in range(queries.shape[0]):
            if i % QUERIES == 0 and budget.over():
                break
            ruler.fill(&keys[i, 0], 1)
            ruler.measure(&queries[i, 0], &found[i])
    budget.check()
    return distances
