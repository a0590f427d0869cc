"""A Bloom filter that spares most keys a look into a hash store.

A key sets four bits of one word, so a look costs one load and no branch. It may pass a key that it
never saw, and never stops one that it saw: what passes must still be compared whole.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from cayleyd.native.budget cimport Budget, Buffer
from cayleyd.native.layers cimport Layers
from cayleyd.native.machine cimport fetch_and_or, hash_words, load_shared, prefetch, share

import numpy as np

cdef enum:
    KEYS_A_WORD = 4  # fewer would stop more strangers, and leave the cache sooner
    SLICE = 1 << 18  # key words between looks at the clock
    BATCH = 512      # keys whose words are fetched together


cdef inline uint64_t scatter(const uint64_t* key, int words) noexcept nogil:
    """Only the top bits are well mixed."""
    if words == 1:
        return (key[0] ^ key[0] >> 29) * 0x9E3779B97F4A7C15ULL
    return hash_words(key, words)


cdef inline uint64_t bits_of(uint64_t hashed) noexcept nogil:
    cdef uint64_t some = 1ULL << (hashed >> 20 & 63) | 1ULL << (hashed >> 26 & 63)
    return some | 1ULL << (hashed >> 8 & 63) | 1ULL << (hashed >> 14 & 63)


@cython.final
cdef class BloomFilter:
    def __init__(self, capacity, memory):
        bits = max(6, int(capacity // KEYS_A_WORD).bit_length())
        self.table, self.shift = Buffer(memory, 8 << bits), 64 - bits
        self.capacity = KEYS_A_WORD << bits

    def add(self, const uint64_t[:, ::1] keys, Budget budget not None):
        cdef uint64_t* table = <uint64_t*>self.table.data
        cdef int words = keys.shape[1], shift = self.shift
        cdef int64_t first, i, run = SLICE // words
        cdef uint64_t hashed
        for first in range(0, keys.shape[0], run):
            budget.check()
            with nogil:
                for i in range(first, min(first + run, keys.shape[0])):
                    hashed = scatter(&keys[i, 0], words)
                    table[hashed >> shift] |= bits_of(hashed)

    def add_around(self, Layers ball not None, int steps, inverses, Budget budget not None):
        Surroundings(self, ball, steps, inverses, budget).add()

    cdef void fetch(self, const uint64_t* keys, int words, int count, uint64_t* hashes) noexcept nogil:
        cdef int i
        for i in range(count):
            hashes[i] = scatter(keys + i * words, words)
            prefetch(<uint64_t*>self.table.data + (hashes[i] >> self.shift))

    cdef void insert(self, const uint64_t* keys, int words, int count, uint64_t* hashes) noexcept nogil:
        cdef uint64_t* word
        cdef int i
        self.fetch(keys, words, count, hashes)
        for i in range(count):
            word = <uint64_t*>self.table.data + (hashes[i] >> self.shift)
            if bits_of(hashes[i]) & ~load_shared(word):
                fetch_and_or(word, bits_of(hashes[i]))

    cdef void test(self, const uint64_t* keys, int words, int count, uint64_t* hashes) noexcept nogil:
        cdef int i
        self.fetch(keys, words, count, hashes)
        for i in range(count):
            hashes[i] = not bits_of(hashes[i]) & ~(<uint64_t*>self.table.data)[hashes[i] >> self.shift]

    def passed(self, const uint64_t[:, ::1] keys, Budget budget not None):
        rows = np.empty(keys.shape[0], np.int64)
        cdef int64_t[::1] found = rows
        cdef const uint64_t* table = <uint64_t*>self.table.data
        cdef int words = keys.shape[1], shift = self.shift
        cdef int64_t first, i, count = 0, run = SLICE // words
        cdef uint64_t hashed
        for first in range(0, keys.shape[0], run):
            budget.check()
            with nogil:
                for i in range(first, min(first + run, keys.shape[0])):
                    hashed = scatter(&keys[i, 0], words)
                    found[count] = i
                    count += not bits_of(hashed) & ~table[hashed >> shift]
        return rows[:count].copy()


cdef void add_part(void* surroundings, int part, int worker) noexcept nogil:
    (<Surroundings>surroundings).add_part(part, worker)


@cython.final
cdef class Surroundings:
    # Adds a ball's states, and all that some more moves lead to from its last layer.
    cdef BloomFilter bloom
    cdef Layers ball
    cdef Budget budget
    cdef const int32_t[::1] inverses
    cdef int steps, parts, batch
    cdef size_t room  # words for each worker: hashes, two rows, and each step's keys and moves
    cdef Buffer scratch

    def __init__(self, BloomFilter bloom, Layers ball, int steps, inverses, Budget budget):
        self.bloom, self.ball, self.steps, self.inverses, self.budget = bloom, ball, steps, inverses, budget
        self.batch = max(<int>BATCH, ball.moves.count)
        self.room = self.batch * (1 + steps * (ball.moves.words + 1)) + ball.moves.stride // 4
        self.scratch = Buffer(budget.memory, 8 * self.room * budget.threads)
        self.parts = budget.parts(len(ball), BATCH)

    def add(self):
        with nogil:
            self.budget.spread(self.parts, add_part, <void*>self)
        self.budget.check()

    cdef void add_part(self, int part, int worker) noexcept nogil:
        cdef int64_t inner = self.ball.ends[self.ball.ends.size() - 2] if self.ball.ends.size() > 1 else 0
        cdef int64_t outer = self.ball.ends.back() - inner, first = share(outer, part, self.parts)
        cdef int64_t own = share(inner, part, self.parts), words = self.ball.moves.words
        cdef uint64_t* scratch = <uint64_t*>self.scratch.data + worker * self.room
        cdef const uint64_t* keys = self.ball.store.keys
        self.spread(keys + own * words, share(inner, part + 1, self.parts) - own, NULL, 0, scratch)
        self.spread(keys + (inner + first) * words, share(outer, part + 1, self.parts) - first, NULL, self.steps, scratch)

    cdef void spread(
        self, const uint64_t* keys, int64_t count, const int64_t* made_by, int steps, uint64_t* scratch
    ) noexcept nogil:
        """It leaves out the first step's states that are in the ball, and later moves that undo."""
        cdef int some, child, kept, word, words = self.ball.moves.words, moves = self.ball.moves.count
        cdef uint64_t* children = scratch + self.room - steps * self.batch * (words + 1)
        cdef int64_t* numbers = <int64_t*>(children + self.batch * words)
        cdef int64_t first = 0
        cdef int parent, move
        cdef bint new
        while first < count and (made_by or not self.budget.over()):
            some, kept = min(count - first, <int64_t>(self.batch // moves if steps else self.batch)), 0
            self.bloom.insert(keys + first * words, words, some, scratch)
            if steps:
                self.ball.moves.expand(keys + first * words, some, children, <uint8_t*>(scratch + self.batch))
                if not made_by:
                    self.ball.store.numbers(children, some * moves, numbers)
                for parent in range(some):
                    for move in range(moves):
                        child = parent * moves + move
                        if made_by:
                            new = move != self.inverses[made_by[first + parent]]
                        else:
                            new = not 0 <= numbers[child] < self.ball.ends.back()
                        for word in range(words):
                            children[kept * words + word] = children[child * words + word]
                        numbers[kept] = move
                        kept += new
                self.spread(children, kept, numbers, steps - 1, scratch)
            first += some
