"""A short word for every 3-cycle of an orbit, by conjugating the seeds breadth first."""

from libc.stdint cimport uintptr_t
from libc.string cimport memset
from libcpp.algorithm cimport reverse

from cayleyd.native.budget cimport Budget

import numpy as np

cdef enum:
    POLL = 4096


cdef class ThreeCycleTable:
    def __init__(self, moves, letters, following, memory):
        cdef int pieces = moves.shape[1]
        cdef size_t entries = <size_t>pieces * pieces * pieces
        self.arrays = []
        self.table.moves = len(moves)
        self.table.pieces = pieces
        self.table.stride = (pieces + 31) // 32 * 32
        padded = np.tile(np.arange(self.table.stride), (len(moves), 1))
        padded[:, :pieces] = moves
        self.table.sources = <uint8_t*>hold(self, padded, np.uint8)
        self.table.letters = <int32_t*>hold(self, letters, np.int32)
        self.table.following = <int32_t*>hold(self, following, np.int32)
        self.length_buffer = Buffer(memory, entries)
        self.origin_buffer = Buffer(memory, entries * sizeof(int32_t))
        self.table.lengths = <uint8_t*>self.length_buffer.data
        self.table.origins = <int32_t*>self.origin_buffer.data
        memset(self.table.lengths, NO_WORD, entries)

    @property
    def nbytes(self):
        held = sum(array.nbytes for array in self.arrays)
        return held + self.length_buffer.size + self.origin_buffer.size

    @property
    def lengths(self):
        return np.frombuffer(self.length_buffer, np.uint8).reshape((self.table.pieces,) * 3)

    def conjugate(
        self, const uint8_t[:, :, ::1] cycles, const long[::1] sizes, const long[::1] setups,
        Budget budget,
    ):
        cdef vector[vector[int]] levels = vector[vector[int]](NO_WORD)
        cdef const uint8_t* cells
        cdef int i, twist
        self.table.shortest = np.min(sizes, initial=NO_WORD)
        with nogil:
            for twist in range(cycles.shape[0]):
                for i in range(sizes.shape[0]):
                    cells = &cycles[twist, i, 0]
                    improve(&self.table, cells[0], cells[1], cells[2], sizes[i], ~i, levels)
            for i in range(NO_WORD):
                spread(&self.table, i, &setups[0], levels, budget)
        budget.check()

    def index(self, masks, first_child, first_rewrite, rewrites):
        self.table.mask_words = masks.shape[1]
        self.table.masks = <uint64_t*>hold(self, masks, np.uint64)
        self.table.first_child = <int32_t*>hold(self, first_child, np.int32)
        self.table.first_rewrite = <int32_t*>hold(self, first_rewrite, np.int32)
        self.table.rewrites = <Rewrite*>hold(self, rewrites, rewrites.dtype)

    def word(self, int a, int b, int c):
        cdef vector[int] word
        if self.table.lengths[cube_index(&self.table, a, b, c)] == NO_WORD:
            return None
        spell(&self.table, Rewrite(a, b, c, 0, -1), word)
        return np.array(word, np.int32)


cdef void* hold(ThreeCycleTable owner, array, dtype) except? NULL:
    array = np.ascontiguousarray(array, dtype)
    owner.arrays.append(array)
    return <void*><uintptr_t>array.ctypes.data


cdef inline void improve(
    Table* table, int a, int b, int c, int length, int origin, vector[vector[int]]& levels
) noexcept nogil:
    if length >= table.lengths[cube_index(table, a, b, c)]:
        return
    table.origins[rising_index(table, a, b, c)] = origin
    levels[length].push_back(a << 16 | b << 8 | c)
    for _ in range(3):
        table.lengths[cube_index(table, a, b, c)] = length
        table.lengths[cube_index(table, a, c, b)] = length
        a, b, c = b, c, a


cdef void spread(
    Table* table, int length, const long* setups, vector[vector[int]]& levels, Budget budget
) noexcept nogil:
    cdef const uint8_t* before
    cdef int a, b, c, move
    cdef size_t i
    for i in range(levels[length].size()):
        if i % POLL == 0 and budget.over():
            return
        a, b, c = levels[length][i] >> 16, levels[length][i] >> 8 & 255, levels[length][i] & 255
        for move in range(table.moves):
            before = sources(table, move)
            improve(table, before[a], before[b], before[c], length + setups[move], move, levels)


cdef void spell(const Table* table, Rewrite rewrite, vector[int]& word) noexcept nogil:
    cdef int a = rewrite.a, b = rewrite.b, c = rewrite.c, rotation = rewrite.rotation
    cdef int origin, letter, setup, i
    cdef const uint8_t* after
    word.clear()
    while rotation < 0:
        origin = table.origins[rising_index(table, a, b, c)]
        rotation = ~origin
        if origin >= 0:
            word.push_back(origin)
            after = targets(table, origin)
            a, b, c = after[a], after[b], after[c]
    setup = word.size()
    letter = rotation
    while <int>word.size() == setup or letter != rotation:
        word.push_back(table.letters[letter])
        a = targets(table, word.back())[a]
        letter = table.following[letter]
    if a != b:
        reverse(word.begin() + setup, word.end())
        for i in range(setup, <int>word.size()):
            word[i] ^= 1
    for i in range(setup - 1, -1, -1):
        word.push_back(word[i] ^ 1)
