"""Layer sizes for up to 16 distinct labels, with one bit for each permutation in place of a hash.

Only the last layer is kept as states. The bits are few enough to stay in the processor's cache
far longer than a hash store does.
"""

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint64_t
from libc.string cimport memcpy

from cayleyd.native.budget cimport Budget, Buffer
from cayleyd.native.machine cimport fetch_and_add, fetch_and_or, load_shared, prefetch, share
from cayleyd.native.moves cimport MoveSet

import math

cdef enum:
    BLOCK = 1024      # children that one thread ranks before it tests any
    GRAIN = 1 << 13   # children that pay for waking a thread
    SLICE = 1 << 19   # children for a thread between looks at the clock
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


cdef struct Slice:
    void* search
    int64_t first, size  # of the parents
    int64_t found        # in the next layer so far
    uint64_t* scratch
    int parts


cdef void expand_part(void* context, int part, int worker) noexcept nogil:
    cdef Slice* run = <Slice*>context
    (<BitsetBfs>run.search).expand(
        run.first + share(run.size, part, run.parts), run.first + share(run.size, part + 1, run.parts),
        &run.found, run.scratch + worker * (<BitsetBfs>run.search).room(),
    )


cdef class BitsetBfs:
    cdef MoveSet moves
    cdef Buffer seen, layer, next_layer
    cdef readonly list sizes
    cdef readonly bint exhausted

    def __init__(self, const uint16_t[:, ::1] generators, Budget budget not None):
        cdef int cells = generators.shape[1]
        if cells > 16:
            raise ValueError("a bitset search ranks at most 16 cells")
        self.moves = MoveSet(generators, 16)
        self.seen = Buffer(budget.memory, math.factorial(cells) // 8 + 8)
        self.layer, self.next_layer = Buffer(budget.memory, 8), Buffer(budget.memory)
        (<uint64_t*>self.layer.data)[0] = sum(cell << 4 * cell for cell in list(range(cells)))
        (<uint64_t*>self.seen.data)[0] = 1
        self.sizes = [1]

    def grow(self, Budget budget not None):
        cdef int64_t size = self.sizes[len(self.sizes) - 1], moves = self.moves.count
        cdef Buffer scratch = Buffer(budget.memory, 8 * budget.threads * self.room())
        cdef Slice run = Slice(<void*>self, 0, 0, 0, <uint64_t*>scratch.data, 0)
        while run.first < size:
            budget.check()
            run.size = min(size - run.first, max(1, SLICE // moves) * budget.team(size * moves, GRAIN))
            run.parts = budget.parts(run.size * moves, GRAIN)
            self.next_layer.reserve(8 * (run.found + run.size * moves))
            with nogil:
                budget.spread(run.parts, expand_part, &run)
            run.first += run.size
        self.layer, self.next_layer = self.next_layer, self.layer
        self.exhausted = run.found == 0
        if run.found:
            self.sizes.append(run.found)

    cdef int64_t room(self) noexcept nogil:
        """The words of scratch for one thread: rows, children and their ranks."""
        return ROW_WORDS + 2 * max(<int>BLOCK, self.moves.count)

    cdef void expand(self, int64_t first, int64_t last, int64_t* found, uint64_t* rows) noexcept nogil:
        cdef int64_t parents, new, step = max(1, BLOCK // self.moves.count)
        cdef uint64_t* children = rows + ROW_WORDS
        while first < last:
            parents = min(step, last - first)
            self.moves.expand(<uint64_t*>self.layer.data + first, parents, children, <uint8_t*>rows)
            first += parents
            new = keep_new(
                children, children + step * self.moves.count, parents * self.moves.count,
                self.moves.cells, <uint64_t*>self.seen.data,
            )
            memcpy(<uint64_t*>self.next_layer.data + fetch_and_add(found, new), children, 8 * new)
