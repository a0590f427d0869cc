"""One iteration of IDA*: is there a path of at most some length?

The search is depth first, but a block of states at a time, so that their table entries are fetched
together. It prunes by the largest entry, and its last moves are left to the goal ball.

Every thread walks the top of the tree, and they deal out the blocks at one depth. The path from the
earliest block wins, so it is the one that a single thread would find.
"""

cimport cython
from cython.parallel cimport prange
from libc.stdint cimport INT64_MAX, int64_t, uint8_t, uint64_t
from libcpp.vector cimport vector

from cayleyd.native.beam cimport Child
from cayleyd.native.budget cimport Budget, Buffer
from cayleyd.native.layers cimport Layers
from cayleyd.native.machine cimport compare_and_swap, fetch_and_add, load_shared
from cayleyd.native.moves cimport MoveSet
from cayleyd.native.scorer cimport BLOCK, Scorer

import numpy as np

cdef enum:
    FOUND = 1
    STOPPED = 2
    BLOCKS_A_THREAD = 8  # dealt out at least: fewer leave threads idle, and more are walked by all


cdef struct Level:
    # One block of states, and their children that are still to be searched.
    uint8_t* rows
    Child* children
    int* last_moves


cdef struct Walker:
    Level* levels
    uint8_t* scratch
    uint64_t* keys
    int64_t* numbers
    int64_t* sizes      # states expanded at each depth
    int* word
    int64_t met, ticket  # blocks met at the depth that is dealt out, and the next that is its own
    int64_t arrival      # the number, in the ball, of the state that `word` leads to
    int origin           # while a path is unwound: the place of its state in the level's block


@cython.final
cdef class IdaStar:
    cdef Scorer scorer
    cdef MoveSet moves
    cdef Layers ball
    cdef const uint8_t[:, ::1] follows
    cdef const uint8_t[::1] values
    cdef const uint64_t[::1] start
    cdef int length, depth, split
    cdef int64_t tickets
    cdef uint64_t earliest
    cdef readonly object sizes

    def __init__(self, Scorer scorer not None, values, follows, start):
        self.scorer, self.moves = scorer, scorer.moves
        self.values, self.follows, self.start = values, follows, start
        self.sizes = np.zeros(0, np.int64)

    def within(self, int length, Layers ball not None, Budget budget not None):
        self.ball = ball
        try:
            return self.iterate(length, budget)
        finally:
            self.ball = None

    cdef iterate(self, int length, Budget budget):
        self.length, self.depth = length, length - self.ball.depth
        if self.depth < 1:
            raise ValueError("the goal ball already answers for this length")
        wide = np.flatnonzero(self.sizes >= BLOCKS_A_THREAD * BLOCK * budget.threads)
        cdef int part, threads = budget.threads if len(wide) else 1
        self.split = wide[0] if len(wide) else -1
        self.tickets, self.earliest = 0, INT64_MAX
        cdef vector[Walker] walkers = vector[Walker](threads)
        cdef vector[int] outcomes = vector[int](threads)
        cdef int64_t[:, ::1] sizes = np.zeros((threads, self.depth + 8), np.int64)
        cdef int[:, ::1] words = np.zeros((threads, self.depth), np.int32)
        rooms = []
        for part in range(threads):
            rooms.append(self.equip(&walkers[part], budget))
            walkers[part].sizes, walkers[part].word = &sizes[part, 0], &words[part, 0]
        for part in prange(threads, nogil=True, num_threads=threads, schedule="static"):
            outcomes[part] = self.search(&walkers[part], 0, 1, budget)
        budget.check()

        self.sizes = np.sum(sizes, axis=0)
        self.sizes[: max(self.split, 0)] //= threads
        for part in range(threads):
            if outcomes[part] == FOUND and <uint64_t>walkers[part].met == self.earliest:
                return np.array(words[part]), walkers[part].arrival
        return None

    cdef Buffer equip(self, Walker* walker, Budget budget):
        """Lays out a walker's memory, which lives as long as the buffer that is returned."""
        cdef size_t children = BLOCK * self.moves.count + 16, stride = self.moves.stride
        cdef size_t level = BLOCK * (stride + sizeof(int)) + children * sizeof(Child)
        cdef size_t scratch = (self.scorer.scratch + 63) // 64 * 64
        cdef Buffer room = Buffer(
            budget.memory,
            scratch + 8 * BLOCK * (self.moves.words + 1) + (self.depth + 1) * (level + sizeof(Level)),
        )
        cdef uint8_t* at
        cdef int depth
        walker.scratch = <uint8_t*>room.data
        walker.keys = <uint64_t*>(walker.scratch + scratch)
        walker.numbers = <int64_t*>(walker.keys + BLOCK * self.moves.words)
        walker.levels = <Level*>(walker.numbers + BLOCK)
        at = <uint8_t*>(walker.levels + self.depth + 1)
        for depth in range(self.depth + 1):
            walker.levels[depth].rows = at + depth * level
            walker.levels[depth].last_moves = <int*>(walker.levels[depth].rows + BLOCK * stride)
            walker.levels[depth].children = <Child*>(walker.levels[depth].last_moves + BLOCK)
        self.moves.unpack_row(&self.start[0], walker.levels[0].rows)
        walker.levels[0].last_moves[0] = self.moves.count
        walker.met, walker.ticket = 0, -1
        return room

    cdef int search(self, Walker* walker, int depth, int count, Budget budget) noexcept nogil:
        """Searches below the block of `count` states at that depth."""
        if depth == self.depth:
            return self.arrive(walker, count)
        if budget.over() or <uint64_t>walker.met > load_shared(&self.earliest):
            return STOPPED
        cdef Level* level = walker.levels + depth
        cdef int outcome, block, first, last, children = self.expand(walker, depth, count)
        cdef int blocks = (children + BLOCK - 1) // BLOCK
        for block in range(blocks):
            if depth + 1 == self.split and not self.claim(walker):
                continue
            first, last = children * block // blocks, children * (block + 1) // blocks
            self.make(level, level.children + first, last - first)
            outcome = self.search(walker, depth + 1, last - first, budget)
            if outcome == FOUND:
                walker.word[depth] = level.children[first + walker.origin].action
                walker.origin = level.children[first + walker.origin].parent
            if outcome:
                return outcome
        return 0

    cdef bint claim(self, Walker* walker) noexcept nogil:
        """Whether the next block at the depth that is dealt out is this walker's."""
        if walker.ticket < walker.met:
            walker.ticket = fetch_and_add(&self.tickets, 1)
        walker.met += 1
        return walker.ticket == walker.met - 1

    cdef int expand(self, Walker* walker, int depth, int count) noexcept nogil:
        """Lists the children that may still arrive in time, and says how many."""
        cdef Level* level = walker.levels + depth
        cdef int cutoff = self.values[min(self.length - depth - 1, 255)]
        cdef int i, kept = 0
        cdef Child child
        walker.sizes[depth] += count
        for i in range(self.scorer.score(level.rows, count, True, cutoff, level.children, walker.scratch)):
            child = level.children[i]
            level.children[kept] = child
            kept += self.follows[level.last_moves[child.parent], child.action]
        return kept

    cdef void make(self, Level* level, const Child* children, int count) noexcept nogil:
        cdef int i, stride = self.moves.stride
        for i in range(count):
            level[1].last_moves[i] = children[i].action
            self.moves.apply(
                children[i].action, level.rows + children[i].parent * stride, level[1].rows + i * stride
            )

    cdef int arrive(self, Walker* walker, int count) noexcept nogil:
        cdef const uint8_t* rows = walker.levels[self.depth].rows
        cdef int64_t inside = self.ball.ends[self.length - self.depth]
        cdef uint64_t earliest
        cdef int i
        walker.sizes[self.depth] += count
        for i in range(count):
            self.moves.pack_row(rows + i * self.moves.stride, walker.keys + i * self.moves.words)
        self.ball.store.numbers(walker.keys, count, walker.numbers)
        for i in range(count):
            if 0 <= walker.numbers[i] < inside:
                walker.origin, walker.arrival = i, walker.numbers[i]
                earliest = load_shared(&self.earliest)
                while <uint64_t>walker.met < earliest:
                    compare_and_swap(&self.earliest, earliest, walker.met)
                    earliest = load_shared(&self.earliest)
                return FOUND
        return 0
