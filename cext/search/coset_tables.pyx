"""Tables of two or four bits for each state of a coset space: their search, and their look-ups.

An entry's code is 0 until its state is reached. Each later layer takes the next code. When the codes
run out, all above 1 move down, so that 1 stands for every early layer.

A thread writes only its own rows, and draws the layer from their neighbours. So rows with symmetries
of their own need no special care, and a table on disk can be searched two blocks at a time.
"""

cimport cython
from libc.stdint cimport uint32_t
from libc.string cimport memset

from cayleyd.native.budget cimport Budget, Buffer
from cayleyd.native.cosets cimport SYMMETRY_BITS, Step
from cayleyd.native.machine cimport count_bits, load_shared, lowest_bit, prefetch, share, store_shared

import numpy as np

cdef enum:
    GRAIN = 1 << 12  # words that pay for waking a thread
    RUN = 256        # words whose entries are listed before any is looked up, so that misses overlap
    SPARSE = 6       # words to an entry, past which most are passed over at a glance
    AHEAD = 64       # words


cdef inline uint64_t lowest_bits(int bits) noexcept nogil:
    return 0x5555555555555555ULL if bits == 2 else 0x1111111111111111ULL


cdef inline uint64_t nonzero(uint64_t word, int bits) noexcept nogil:
    """The lowest bit of each entry that is not zero."""
    word |= word >> 1
    return (word if bits == 2 else word | word >> 2) & lowest_bits(bits)


cdef inline int list_entries(
    const uint64_t* words, int64_t first, int64_t end, uint64_t code, int bits, bint sparse, uint32_t* places
) noexcept nogil:
    """Those with the code. A word's first few are written whether or not it has them, which spares
    a branch that could not be foreseen."""
    cdef uint64_t found, low = lowest_bits(bits), wanted = code * low
    cdef int count = 0, _few
    cdef int64_t at
    for at in range(first, end):
        prefetch(words + at + AHEAD)
        found = nonzero(load_shared(words + at) ^ wanted, bits) ^ low
        while found or not sparse:
            for _few in range(2):
                places[count] = (64 * at + lowest_bit(found | 1ULL << 63)) >> (bits >> 1)
                count += found != 0
                found &= found - 1
            if not found:
                break
    return count


cdef void relax_part(void* sweep, int part, int worker) noexcept nogil:
    (<Sweep>sweep).relax_part(part, worker)


cdef void age_part(void* sweep, int part, int worker) noexcept nogil:
    (<Sweep>sweep).age_part(part)


@cython.final
cdef class Sweep:
    cdef CosetSpace space
    cdef int bits, parts
    cdef int64_t words, first, source_first
    cdef int32_t[::1] last, fresh, seen
    cdef uint64_t code
    cdef uint64_t[:, ::1] target, source
    cdef Buffer marks
    cdef Budget budget

    def __init__(self, CosetSpace space not None, int bits, counts, Budget budget not None):
        self.space, self.bits, self.budget = space, bits, budget
        self.words = space.row_entries * bits // 64
        self.last, self.fresh, self.seen = counts
        self.marks = Buffer(budget.memory, 8 * (self.words + 8) * budget.threads)

    def relax(self, target, int64_t first, source, int64_t source_first, int code):
        self.target, self.first, self.source, self.source_first = target, first, source, source_first
        self.code, self.parts = code, self.budget.parts(len(target) * self.words, GRAIN)
        with nogil:
            self.budget.spread(self.parts, relax_part, <void*>self)
        self.budget.check()

    def age(self, target, int64_t first):
        self.target, self.first = target, first
        self.parts = self.budget.parts(len(target) * self.words, 8 * GRAIN)
        with nogil:
            self.budget.spread(self.parts, age_part, <void*>self)
        self.budget.check()

    cdef void relax_part(self, int part, int worker) noexcept nogil:
        cdef uint64_t* marks = <uint64_t*>self.marks.data + worker * (self.words + 8)
        cdef int64_t rows = self.target.shape[0], row
        cdef int move
        cdef bint marked
        for row in range(share(rows, part, self.parts), share(rows, part + 1, self.parts)):
            if row % 64 == 0 and self.budget.over():
                return
            if self.seen[self.first + row] == self.space.fibre.states:
                continue
            marked = False
            for move in range(self.space.base.moves):
                marked |= self.mark(self.first + row, move, marks)
            if marked:
                self.settle(row, marks)

    cdef bint mark(self, int64_t number, int move, uint64_t* marks) noexcept nogil:
        """Marks the entries of a class that the move takes into the last layer."""
        cdef int moves = self.space.base.moves, actions = self.space.actions, bits = self.bits
        cdef uint32_t edge = (<uint32_t*>self.space.base.edges.data)[number * moves + move]
        cdef int64_t left, row = (edge >> SYMMETRY_BITS) - self.source_first
        if not 0 <= row < self.source.shape[0] or not (left := self.last[edge >> SYMMETRY_BITS]):
            return False
        cdef size_t frame = (<int32_t*>self.space.class_frames.data)[number]
        cdef Step moved = self.space.steps[frame * actions + move]
        cdef Step turned = self.space.steps[<size_t>moved.frame * actions + moves + <uint8_t>edge]
        cdef const uint32_t* unmoved = <uint32_t*>self.space.preimages.data + moved.shuffle * self.space.fibre.states
        cdef const uint32_t* unturned = <uint32_t*>self.space.preimages.data + turned.shuffle * self.space.fibre.states
        cdef const uint64_t* words = &self.source[row, 0]
        cdef uint32_t[32 * RUN + 4] places
        cdef uint32_t place
        cdef int i, count, shift = bits // 2
        cdef int64_t at = 0, end
        cdef bint sparse = left * SPARSE < self.words
        while at < self.words and left:
            end = min(at + RUN, self.words)
            count = list_entries(words, at, end, self.code, 2, sparse, places) if bits == 2 else list_entries(words, at, end, self.code, 4, sparse, places)
            for i in range(count if turned.shuffle else 0):
                places[i] = unturned[places[i]]
            for i in range(count if moved.shuffle else 0):
                places[i] = unmoved[places[i]]
            for i in range(count):
                place = places[i] << shift
                marks[place >> 6] |= 1ULL << (place & 63)
            at, left = at + RUN, left - count
        return True

    cdef void settle(self, int64_t row, uint64_t* marks) noexcept nogil:
        cdef uint64_t* words = &self.target[row, 0]
        cdef uint64_t word, fresh, code = self.code + 1
        cdef int64_t at, count = 0
        for at in range(self.words):
            if marks[at]:
                word = load_shared(words + at)
                fresh = marks[at] & ~nonzero(word, self.bits)
                store_shared(words + at, word | fresh * code)
                count += count_bits(fresh)
        memset(marks, 0, 8 * self.words)
        self.fresh[self.first + row] += count
        self.seen[self.first + row] += count

    cdef void age_part(self, int part) noexcept nogil:
        cdef int64_t rows = self.target.shape[0], count = self.words, row, at
        cdef uint64_t above = ~lowest_bits(self.bits)
        cdef uint64_t* words
        cdef int bits = self.bits
        for row in range(share(rows, part, self.parts), share(rows, part + 1, self.parts)):
            if row % 64 == 0 and self.budget.over():
                return
            if self.seen[self.first + row]:
                words = &self.target[row, 0]
                for at in range(count):
                    words[at] -= nonzero(words[at] & above, bits)


def census(const uint64_t[:, ::1] table, int bits, const uint16_t[::1] weights):
    cdef int64_t[::1] counts = np.zeros(1 << bits, np.int64)
    cdef int64_t[256] bytes_
    cdef const uint8_t* entries
    cdef int64_t row, at, weight
    cdef int shift
    with nogil:
        memset(bytes_, 0, sizeof(bytes_))
        for row in range(table.shape[0]):
            entries, weight = <const uint8_t*>&table[row, 0], weights[row]
            for at in range(8 * table.shape[1]):
                bytes_[entries[at]] += weight
        for at in range(256):
            for shift in range(8 // bits):
                counts[at >> shift * bits & (1 << bits) - 1] += bytes_[at]
    return np.asarray(counts)


cdef inline const uint8_t* first_byte(array):
    cdef const uint8_t[::1] flat = array.reshape(-1)
    return &flat[0]


@cython.final
cdef class Bounds:
    def __init__(self, CosetSpace space not None, table, int bits, values, int cells):
        self.space, self.words, self.bits, self.cells, self.kept = space, table.reshape(-1), bits, cells, []
        for code, value in enumerate(values):
            self.values[code] = value

    def add_view(self, base_cells, base_labels, fibre_cells, fibre_labels, bint inverse, uint64_t stirring):
        arrays = [np.ascontiguousarray(it, np.uint8) for it in (base_cells, base_labels, fibre_cells, fibre_labels)]
        cdef Viewpoint point = Viewpoint(first_byte(arrays[0]), first_byte(arrays[1]), first_byte(arrays[2]), first_byte(arrays[3]))
        self.kept.append(arrays)
        self.views.push_back(View(point, inverse, stirring))

    def places(self, const uint8_t[:, ::1] rows, int view):
        cdef uint64_t[::1] places = np.empty(rows.shape[0], np.uint64)
        cdef uint16_t only = 0
        cdef int64_t i
        for i in range(rows.shape[0]):
            self.space.locate(&self.views[view].point, &rows[i, 0], 0, &only, 1, &places[i])
        return np.asarray(places).astype(np.int64)

    cdef int sift(
        self, Node* nodes, const uint8_t* rows, int stride, uint16_t* alive, int count, int remaining,
        uint8_t* spare, int64_t* looked,
    ) noexcept nogil:
        """A view that has no move to spare also bars those that leave its pattern as it is: from the
        end of the path or, if it is of the inverse state, from the beginning."""
        cdef uint64_t[SIFTED] places
        cdef const uint64_t* words = &self.words[0]
        cdef const View* view
        cdef Node* node
        cdef int i, cell, kept, value, bits = self.bits
        cdef uint64_t tight
        cdef size_t number
        for number in range(self.views.size()):
            view, kept = &self.views[number], 0
            if view.inverse and rows != spare:
                for i in range(count):
                    for cell in range(self.cells):
                        spare[alive[i] * stride + rows[alive[i] * stride + cell]] = cell
                rows = spare
            self.space.locate(&view.point, rows, stride, alive, count, places)
            for i in range(count):
                places[i] *= bits  # which drops the top bit
                prefetch(words + (places[i] >> 6))
            for i in range(count):
                value = self.values[words[places[i] >> 6] >> (places[i] & 63) & (1 << bits) - 1]
                node, tight = nodes + alive[i], view.stirring | -<uint64_t>(value != remaining)
                (&node.next if view.inverse else &node.last)[0] &= tight
                alive[kept] = alive[i]
                kept += (value <= remaining) & (node.last != 0) & (node.next != 0)
            looked[0] += count
            if not (count := kept):
                break
        return count
