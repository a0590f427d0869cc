"""The beam's guide through a chain of subgroups, by the fitted tables of each phase.

All phases share one beam. A state that enters the next subgroup outranks all that have not, so
its descendants fill the beam within a few steps, and until then other ends join them.
"""

cimport cython
from libc.stdint cimport UINT16_MAX, UINT32_MAX, int64_t, uint16_t
from libc.string cimport memcpy, memset

from cayleyd.native.beam cimport Child
from cayleyd.native.budget cimport Budget, Buffer
from cayleyd.native.machine cimport best_instructions, hash_words, mix
from cayleyd.native.scorer cimport BLOCK, PLACE_STRIDE, Views
from cayleyd.native.shuffle cimport look_up, transpose

import numpy as np

MOST_CELLS, MOST_MOVES = TABLE - 8, NO_MOVE


def row_bytes(int cells):
    return (cells + 7 + 64) // 64 * 64  # the last word holds no cell


def padded(permutations, int size):
    rows = np.full((len(permutations), size), permutations.shape[1], np.uint8)
    rows[:, : permutations.shape[1]] = permutations
    return rows


@cython.final
cdef class Cosets:
    def __init__(self, levels, const uint8_t[::1] labels, const uint8_t[::1] orbits):
        self.cells, self.stride = labels.shape[0], row_bytes(labels.shape[0])
        self.instructions, self.trivial = best_instructions(), len(set(orbits)) == self.cells
        memcpy(self.labels, &labels[0], self.cells)
        memcpy(self.orbits, &orbits[0], self.cells)
        cdef const uint8_t[:, ::1] rows
        transversals = b""
        for base, elements in levels:
            rows = padded(elements, self.stride)
            transversals += bytes(rows)
            for cell in elements[:, base]:
                self.orbit_cells.push_back(cell)
            self.level_ends.push_back(self.orbit_cells.size())
        self.transversals = transversals
        rows = padded(np.arange(self.cells)[None], self.stride)
        self.identity = self.hash(&rows[0, 0])

    def hashes(self, const uint8_t[:, ::1] rows):
        return [self.hash(&rows[i, 0]) for i in range(rows.shape[0])]

    cdef uint64_t hash(self, const uint8_t* row) noexcept nogil:
        """That of the coset's least element, of which the tokens that share a label are alike."""
        cdef uint8_t[2][TABLE] room
        cdef uint64_t[32] words
        cdef uint8_t* now = room[0]
        cdef uint8_t* spare = room[1]
        cdef const uint8_t* orbit = self.orbit_cells.data()
        cdef int end, cell, at = 0, size = (self.cells + 7) // 8
        cdef uint32_t least
        if self.trivial:
            return hash_words(<const uint64_t*>row, size)
        words[size - 1] = 0
        memcpy(now, row, self.stride)
        for end in self.level_ends:
            least = UINT32_MAX
            while at < end:
                least, at = min(least, <uint32_t>now[orbit[at]] << 16 | at), at + 1
            look_up(
                now, self.cells + 1, &self.transversals[(least & UINT16_MAX) * self.stride],
                self.stride, spare, self.instructions,
            )
            now, spare = spare, now
        for cell in range(self.cells):
            (<uint8_t*>words)[now[cell]] = self.labels[cell]
        return hash_words(words, size)

    cdef bint contains(self, const uint8_t* row) noexcept nogil:
        cdef int word, cell, strays = 0
        for word in range((self.cells + 7) // 8):  # a test for each cell would be mispredicted
            for cell in range(8 * word, 8 * word + 8):
                strays |= self.orbits[row[cell]] ^ self.orbits[min(cell, self.cells)]
            if strays:
                return False
        return self.hash(row) == self.identity


@cython.final
cdef class PhaseGuide(Guide):
    def __init__(self, steps, phases, int copies):
        self.cells, self.copies, self.instructions = steps.shape[1], copies, best_instructions()
        self.moves, self.kept = padded(steps, TABLE).tobytes(), list(phases)
        self.stride, self.span, self.block = row_bytes(self.cells), 1, BLOCK
        self.branching, self.identity = len(steps), self.stride
        cdef Views views
        cdef Cosets target
        for views, actions, barred, target in self.kept:
            self.views.push_back(<void*>views)
            self.actions.push_back(actions)
            self.barred.push_back(barred)
            self.targets.push_back(<void*>target)
            self.scratch = max(self.scratch, self.stride * PLACE_STRIDE + views.total_bytes)

    def finish_in(self, Layers ball not None, goal, uint32_t ball_score):
        self.ball, self.goal, self.ball_score = ball, goal, ball_score

    def scores(self, const uint8_t[:, ::1] rows, Budget budget not None):
        cdef Buffer scratch = Buffer(budget.memory, self.scratch)
        cdef vector[Child] children = vector[Child](BLOCK * self.branching)
        cdef uint32_t[:, ::1] scores = np.full((rows.shape[0], self.branching), UINT32_MAX, np.uint32)
        cdef int64_t first, i
        for first in range(0, rows.shape[0], BLOCK):
            for i in range(self.score(
                &rows[first, 0], min(<int64_t>BLOCK, rows.shape[0] - first), 1, UINT32_MAX,
                children.data(), <uint8_t*>scratch.data,
            )):
                scores[first + children[i].parent, children[i].action] = children[i].score
        return np.asarray(scores)

    def rows(self, places):
        cdef uint8_t[:, ::1] rows = padded(places, self.stride)
        cdef int64_t i
        for i in range(rows.shape[0]):
            rows[i, self.stride - 2], rows[i, self.stride - 1] = 0, NO_MOVE
            self.promote(&rows[i, 0])
        return np.asarray(rows)

    cdef int64_t score(
        self, const uint8_t* rows, int count, int cost, uint32_t cutoff, Child* children,
        uint8_t* scratch,
    ) noexcept nogil:
        cdef uint16_t* totals = <uint16_t*>(scratch + self.stride * PLACE_STRIDE)
        cdef const uint8_t* phases = rows + self.stride - 2
        cdef int phase, i, end, first = 0
        cdef int64_t written = 0, child
        cdef uint32_t rank
        while first < count:
            phase, end = phases[first * self.stride], first + 1
            while end < count and phases[end * self.stride] == phase:
                end += 1
            rank = (self.views.size() - 1 - phase) << 16
            if rank <= cutoff and phase < <int>self.views.size():
                transpose(
                    rows + first * self.stride, end - first, self.stride, scratch, PLACE_STRIDE,
                    self.instructions,
                )
                (<Views>self.views[phase]).consult(scratch, end - first, False, totals)
                child = written
                for i in range(first, end):
                    written += (<Views>self.views[phase]).collect(
                        totals, i - first, cutoff - rank,
                        self.barred[phase][phases[i * self.stride + 1]], children + written,
                    )
                while child < written:
                    children[child].score += rank
                    children[child].parent += first
                    children[child].action = self.actions[phase][children[child].action]
                    child += 1
            first = end
        return written

    cdef void apply(self, const uint8_t* row, int32_t action, uint8_t* child) noexcept nogil:
        cdef int phase = row[self.stride - 2]
        look_up(&self.moves[action * TABLE], self.cells + 1, row, self.stride, child, self.instructions)
        child[self.stride - 2], child[self.stride - 1] = phase, action
        self.promote(child)

    cdef void promote(self, uint8_t* row) noexcept nogil:
        cdef uint8_t* phase = row + self.stride - 2
        while phase[0] < self.targets.size() and (<Cosets>self.targets[phase[0]]).contains(row):
            phase[0], phase[1] = phase[0] + 1, NO_MOVE

    cdef uint64_t hash(self, const uint8_t* row, int32_t action, uint8_t* child) noexcept nogil:
        """Before the last phase a coset is kept in a few copies, which lead to different ends."""
        cdef size_t phase = row[self.stride - 2], last = self.targets.size() - 1
        if phase == last:
            look_up(&self.moves[action * TABLE], self.cells + 1, row, self.stride, child, self.instructions)
        else:
            self.apply(row, action, child)
            phase = min(child[self.stride - 2], last)
        cdef uint64_t coset = (<Cosets>self.targets[phase]).hash(child)
        if phase == last:
            return coset
        return mix(coset + phase * self.copies + hash_words(<uint64_t*>child, (self.cells + 7) // 8) % self.copies)

    cdef int remaining(self, const uint8_t* row, uint32_t score, uint8_t* scratch) noexcept nogil:
        cdef int cell
        if row[self.stride - 2] == self.targets.size():
            return 0
        if self.ball is None or score > self.ball_score:
            return -1
        memset(scratch, 0, self.stride)
        for cell in range(self.cells):
            scratch[row[cell]] = self.goal[cell]
        self.ball.moves.pack_row(scratch, <uint64_t*>(scratch + TABLE))
        cdef int64_t number = self.ball.store.number(<uint64_t*>(scratch + TABLE))
        return self.ball.layer_of(number) if 0 <= number < self.ball.ends.back() else -1
