"""Loops over long words: gathering powers of a generator, and walking a path's states."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint64_t
from libcpp.numeric cimport gcd
from libcpp.unordered_map cimport unordered_map
from libcpp.vector cimport vector

from cayleyd.native.budget cimport Budget
from cayleyd.native.layers cimport Near
from cayleyd.native.machine cimport hash_words
from cayleyd.native.moves cimport MoveSet

import numpy as np

cdef enum:
    POLL_BYTES = 1 << 22  # of states walked between looks at the clock

cdef int64_t VAST = 1LL << 40  # an order that no word within the limits can wrap around


def orders(const uint16_t[:, ::1] permutations):
    result = np.ones(permutations.shape[0], np.int64)
    cdef int64_t[::1] order = result
    cdef vector[int64_t] seen = vector[int64_t](permutations.shape[1], -1)
    cdef int64_t row, first, cell, length
    with nogil:
        for row in range(permutations.shape[0]):
            for first in range(permutations.shape[1]):
                cell, length = first, 0
                while seen[cell] != row:
                    seen[cell] = row
                    cell = permutations[row, cell]
                    length += 1
                if length > 1 and order[row] < VAST:
                    order[row] = min(VAST, order[row] // gcd(order[row], length) * length)
    return result


cdef struct Syllable:
    int32_t base
    int32_t earlier  # the live syllable of the same base before this one, or -1
    int64_t power    # zero once it has cancelled


cdef class Syllables:
    """A word as powers of base generators. A new power joins the last one that it can reach."""

    cdef const uint16_t[:, ::1] generators
    cdef vector[Syllable] word
    cdef vector[int32_t] last  # for each base, its last live syllable, or -1
    cdef vector[int32_t] bases
    cdef unordered_map[int64_t, bint] commuting

    cdef bint commute(self, int32_t a, int32_t b) noexcept nogil:
        cdef int64_t cell, pair = <int64_t>min(a, b) << 32 | max(a, b)
        cdef const uint16_t* p = &self.generators[a, 0]
        cdef const uint16_t* q = &self.generators[b, 0]
        if not self.commuting.count(pair):
            self.commuting[pair] = True
            for cell in range(self.generators.shape[1]):
                if p[q[cell]] != q[p[cell]]:
                    self.commuting[pair] = False
                    break
        return self.commuting[pair]

    cdef bint reaches(self, int32_t base) noexcept nogil:
        """Whether `base` commutes with all that follows its last syllable."""
        cdef int32_t other, twin = self.last[base]
        cdef int64_t i
        if self.word.size() - twin > self.bases.size():
            for other in self.bases:
                if self.last[other] > twin and not self.commute(base, other):
                    return False
            return True
        for i in range(<int64_t>self.word.size() - 1, twin, -1):
            if self.word[i].power and not self.commute(base, self.word[i].base):
                return False
        return True

    cdef int append(self, int32_t base, int64_t power, int64_t order) except -1 nogil:
        cdef int32_t twin = self.last[base]
        if twin >= 0 and self.reaches(base):
            self.word[twin].power = (self.word[twin].power + power) % order
            if self.word[twin].power == 0:
                self.last[base] = self.word[twin].earlier
            while not self.word.empty() and self.word.back().power == 0:
                self.word.pop_back()
        elif power:
            self.last[base] = self.word.size()
            self.word.push_back(Syllable(base, twin, power))
        return 0


def gather_powers(
    const uint16_t[:, ::1] generators,
    const int32_t[::1] bases,
    const int64_t[::1] powers,
    const int64_t[::1] orders,
    const int32_t[::1] word,
):
    cdef Syllables syllables = Syllables()
    cdef int64_t i, count = 0
    cdef Syllable syllable
    syllables.generators = generators
    syllables.last.resize(generators.shape[0], -1)
    syllables.bases = np.unique(np.take(bases, word)).tolist()
    gathered = np.empty((2, word.shape[0]), np.int64)
    cdef int64_t[:, ::1] out = gathered
    with nogil:
        for i in range(word.shape[0]):
            syllables.append(bases[word[i]], powers[word[i]], orders[bases[word[i]]])
        for syllable in syllables.word:
            if syllable.power:
                out[0, count], out[1, count] = syllable.base, syllable.power
                count += 1
    return gathered[0, :count], gathered[1, :count]


def walk(MoveSet moves not None, const uint16_t[::1] start, const int32_t[::1] word):
    visited = np.empty((word.shape[0] + 1, moves.words), np.uint64)
    cdef uint64_t[:, ::1] keys = visited
    cdef vector[uint8_t] rows = vector[uint8_t](2 * moves.stride)
    cdef int64_t i
    with nogil:
        moves.load(&start[0], rows.data())
        moves.pack_row(rows.data(), &keys[0, 0])
        for i in range(word.shape[0]):
            moves.play(word[i], rows.data(), rows.data() + moves.stride)
            moves.pack_row(rows.data(), &keys[i + 1, 0])
    return visited


def fingerprints(
    MoveSet moves not None,
    const uint16_t[::1] start,
    const int32_t[::1] word,
    Near goal not None,
    Budget budget not None,
):
    visited = np.empty((word.shape[0] + 1, 1), np.uint64)
    cdef uint64_t[:, ::1] hashes = visited
    cdef vector[uint64_t] rows = vector[uint64_t](moves.stride // 4)
    cdef uint8_t* row = <uint8_t*>rows.data()
    cdef int64_t i = 0, poll = POLL_BYTES // moves.stride
    with nogil:
        moves.load(&start[0], row)
        while True:
            hashes[i, 0] = hash_words(rows.data(), moves.stride // 8)
            if i == word.shape[0] or goal.holds(row) or (i % poll == 0 and budget.over()):
                break
            moves.play(word[i], row, row + moves.stride)
            i += 1
    budget.check()
    return visited[: i + 1]


def skip_loops(const int64_t[::1] visits):
    kept = np.zeros(visits.shape[0] - 1, np.bool_)
    cdef uint8_t[::1] keep = kept.view(np.uint8)
    cdef vector[int64_t] last = vector[int64_t](visits.shape[0])
    cdef int64_t i
    with nogil:
        for i in range(visits.shape[0]):
            last[visits[i]] = i
        i = last[visits[0]]
        while i < keep.shape[0]:
            keep[i] = True
            i = last[visits[i + 1]]
    return kept
