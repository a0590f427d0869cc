"""Layer sizes for up to 16 distinct labels, with one bit for each permutation in place of a hash.

Only the last layer is kept as states. The bits are few enough to stay in the processor's cache
far longer than a hash store does.
"""

from cython.parallel cimport prange, threadid
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint64_t
from libc.string cimport memcpy

from cayleyd.native.budget cimport Budget, Buffer
from cayleyd.native.machine cimport fetch_and_add, fetch_and_or, load_shared, prefetch
from cayleyd.native.moves cimport MoveSet

import math

cdef enum:
    BLOCK = 1024      # children that one thread ranks before it tests any
    SLICE = 1 << 20   # children between looks at the clock
    ROW_WORDS = 8     # two rows of 32 bytes


cdef inline uint64_t rank(uint64_t key, int cells) noexcept nogil:
    """The Lehmer code of a key with four bits a cell."""
    cdef uint64_t code = 0, unused_below = 0xFEDCBA9876543210ULL  # four bits for each label
    cdef int left, shift
    for left in range(cells, 1, -1):
        shift = (key & 15) << 2
        key >>= 4
        code = code * left + (unused_below >> shift & 15)
        unused_below -= 0x1111111111111110ULL << shift
    return code


cdef int64_t keep_new(
    uint64_t* children, uint64_t* ranks, int64_t count, int cells, uint64_t* seen
) noexcept nogil:
    """Marks the children as seen, and moves those that were not to the front."""
    cdef int64_t i, unseen = 0, kept = 0
    cdef uint64_t code, bit
    for i in range(count):
        ranks[i] = rank(children[i], cells)
        prefetch(seen + (ranks[i] >> 6))
    for i in range(count):  # a plain load rules most children out more cheaply than an atomic
        code = ranks[i]
        children[unseen], ranks[unseen] = children[i], code
        unseen += ~load_shared(seen + (code >> 6)) >> (code & 63) & 1
    for i in range(unseen):
        bit = 1ULL << (ranks[i] & 63)
        children[kept] = children[i]
        kept += not fetch_and_or(seen + (ranks[i] >> 6), bit) & bit
    return kept


cdef class BitsetBfs:
    cdef MoveSet moves
    cdef Buffer seen, layer, next_layer
    cdef readonly list sizes
    cdef readonly bint exhausted

    def __init__(self, const uint16_t[:, ::1] generators, Budget budget not None):
        cdef int cells = generators.shape[1]
        if cells > 16:
            raise ValueError("a census ranks at most 16 cells")
        self.moves = MoveSet(generators, 16)
        self.seen = Buffer(budget.memory, math.factorial(cells) // 8 + 8)
        self.layer, self.next_layer = Buffer(budget.memory, 8), Buffer(budget.memory)
        (<uint64_t*>self.layer.data)[0] = sum(cell << 4 * cell for cell in list(range(cells)))
        (<uint64_t*>self.seen.data)[0] = 1
        self.sizes = [1]

    def grow(self, Budget budget not None):
        cdef int64_t first, size = self.sizes[len(self.sizes) - 1], found = 0
        cdef int64_t step = max(1, SLICE // self.moves.count)
        cdef Buffer scratch = Buffer(budget.memory, 8 * budget.threads * self.room())
        first = 0
        while first < size:
            budget.check()
            self.next_layer.reserve(8 * (found + min(step, size - first) * self.moves.count))
            with nogil:
                self.expand(first, min(size, first + step), &found, <uint64_t*>scratch.data, budget)
            first += step
        self.layer, self.next_layer = self.next_layer, self.layer
        self.exhausted = found == 0
        if found:
            self.sizes.append(found)

    cdef int64_t room(self) noexcept nogil:
        """The words of scratch for one thread: rows, children and their ranks."""
        return ROW_WORDS + 2 * max(<int>BLOCK, self.moves.count)

    cdef void expand(
        self, int64_t first, int64_t last, int64_t* found, uint64_t* scratch, Budget budget
    ) noexcept nogil:
        cdef int64_t block, parents, new, step = max(1, BLOCK // self.moves.count)
        cdef uint64_t* rows
        cdef uint64_t* children
        for block in prange(
            (last - first + step - 1) // step,
            num_threads=budget.team(last - first, 4 * step), schedule="dynamic", chunksize=8,
        ):
            rows = scratch + threadid() * self.room()
            children = rows + ROW_WORDS
            parents = min(step, last - first - block * step)
            self.moves.expand(
                <uint64_t*>self.layer.data + first + block * step, parents, children, <uint8_t*>rows
            )
            new = keep_new(
                children, children + step * self.moves.count, parents * self.moves.count,
                self.moves.cells, <uint64_t*>self.seen.data,
            )
            memcpy(<uint64_t*>self.next_layer.data + fetch_and_add(found, new), children, 8 * new)
