"""Move application and the packing of states."""

cimport cython
from libc.stdint cimport int32_t
from libc.string cimport memcpy

from cayleyd.native.machine cimport has_vectors
from cayleyd.native.shuffle cimport (
    expand_small_vector, look_up_vector, pack_portable, pack_vector, unpack_portable, unpack_vector,
)

import numpy as np

from cayleyd.memory import make_room

cdef enum:
    # A shuffle's cost is quadratic in the row. Beyond this many bytes, copying runs is quicker.
    LONGEST_SHUFFLE = 160
    NO_CELL = 0xFF
    LARGE_RUNS = 1 << 20


cdef inline void copy_cells(uint8_t* target, const uint8_t* source, int size) noexcept nogil:
    if size == 1:
        target[0] = source[0]
    elif size == 2:
        memcpy(target, source, 2)
    else:
        memcpy(target, source, size)


cdef inline void copy_run(Run run, const uint8_t* row, uint8_t* child, int size) noexcept nogil:
    cdef int64_t i, target = run.target, source = run.source
    if run.step > 0:
        copy_cells(child + target * size, row + source * size, run.length * size)
    elif size == 1:
        for i in range(run.length):
            child[target + i] = row[source - i]
    else:
        for i in range(run.length):
            (<uint16_t*>child)[target + i] = (<const uint16_t*>row)[source - i]


cdef int add_runs(vector[Run]& runs, const uint16_t* move, int cells) except -1 nogil:
    cdef int cell = 0, end, step
    if runs.size() + cells > runs.capacity() > LARGE_RUNS:
        with gil:
            make_room(2 * runs.capacity() * sizeof(Run))
            runs.reserve(2 * runs.capacity())
    while cell < cells:
        end = cell + 1
        if move[cell] != cell:
            step = -1 if end < cells and move[end] == move[cell] - 1 else 1
            while end < cells and move[end] == move[end - 1] + step:
                end += 1
            runs.push_back(Run(cell, move[cell], end - cell, step))
        cell = end
    return 0


@cython.final
cdef class MoveSet:
    def __init__(self, const uint16_t[:, ::1] permutations, int labels):
        self.count, self.cells = permutations.shape[0], permutations.shape[1]
        self.cell_bytes = 1 if labels <= 256 else 2
        self.packing.bytes = self.cells * self.cell_bytes
        self.packing.bits = min(8, max(1, int(labels - 1).bit_length()))
        self.packing.words = self.words = (self.packing.bytes * self.packing.bits + 63) // 64
        self.stride = (self.packing.bytes + 31) // 32 * 32
        self.vectors = has_vectors()
        self.shuffles = self.vectors and self.cell_bytes == 1 and self.cells <= LONGEST_SHUFFLE

        cdef size_t move, cell
        with nogil:
            if self.shuffles:
                self.controls.resize(<size_t>self.count * self.stride, NO_CELL)
                for move in range(<size_t>self.count):
                    for cell in range(<size_t>self.cells):
                        self.controls[move * self.stride + cell] = permutations[move, cell]
            else:
                self.first_run.push_back(0)
                for move in range(<size_t>self.count):
                    add_runs(self.runs, &permutations[move, 0], self.cells)
                    self.first_run.push_back(self.runs.size())

    cdef void load(self, const uint16_t* state, uint8_t* row) noexcept nogil:
        cdef int cell, cells = self.cells
        if self.cell_bytes == 2:
            memcpy(row, state, 2 * cells)
        else:
            for cell in range(cells):
                row[cell] = state[cell]

    cdef void save(self, const uint8_t* row, uint16_t* state) noexcept nogil:
        cdef int cell, cells = self.cells
        if self.cell_bytes == 2:
            memcpy(state, row, 2 * cells)
        else:
            for cell in range(cells):
                state[cell] = row[cell]

    cdef void pack_row(self, const uint8_t* row, uint64_t* key) noexcept nogil:
        if self.vectors:
            pack_vector(self.packing, row, key)
        else:
            pack_portable(self.packing, row, key)

    cdef void unpack_row(self, const uint64_t* key, uint8_t* row) noexcept nogil:
        if self.vectors:
            unpack_vector(self.packing, key, row)
        else:
            unpack_portable(self.packing, key, row)

    cdef void apply(self, int move, const uint8_t* row, uint8_t* child) noexcept nogil:
        cdef int size = self.cell_bytes
        cdef size_t i
        if self.shuffles:
            look_up_vector(
                row, (self.cells + 15) >> 4, &self.controls[<size_t>move * self.stride],
                self.stride, child,
            )
            return
        memcpy(child, row, self.stride)
        for i in range(self.first_run[move], self.first_run[move + 1]):
            copy_run(self.runs[i], row, child, size)

    cdef void play(self, int move, uint8_t* row, uint8_t* spare) noexcept nogil:
        cdef int size = self.cell_bytes
        cdef size_t i
        cdef Run run
        if self.shuffles:
            self.apply(move, row, spare)
            memcpy(row, spare, self.stride)
            return
        for i in range(self.first_run[move], self.first_run[move + 1]):
            copy_run(self.runs[i], row, spare, size)
        for i in range(self.first_run[move], self.first_run[move + 1]):
            run = self.runs[i]
            copy_cells(row + run.target * size, spare + run.target * size, run.length * size)

    cdef void expand(
        self, const uint64_t* keys, int64_t count, uint64_t* children, uint8_t* rows
    ) noexcept nogil:
        cdef int64_t i
        cdef int move
        if self.shuffles and self.cells <= 16 and self.packing.bits <= 4:
            expand_small_vector(self.packing, self.controls.data(), self.count, keys, count, children)
            return
        for i in range(count):
            self.unpack_row(keys + i * self.words, rows)
            for move in range(self.count):
                self.apply(move, rows, rows + self.stride)
                self.pack_row(rows + self.stride, children)
                children += self.words

    def pack(self, const uint16_t[:, ::1] states):
        require_width(states.shape[1], self.cells)
        packed = np.empty((states.shape[0], self.words), np.uint64)
        cdef uint64_t[:, ::1] keys = packed
        cdef vector[uint8_t] row = vector[uint8_t](self.stride)
        cdef int64_t i
        with nogil:
            for i in range(states.shape[0]):
                self.load(&states[i, 0], row.data())
                self.pack_row(row.data(), &keys[i, 0])
        return packed

    def unpack(self, const uint64_t[:, ::1] keys):
        require_width(keys.shape[1], self.words)
        unpacked = np.empty((keys.shape[0], self.cells), np.uint16)
        cdef uint16_t[:, ::1] states = unpacked
        cdef vector[uint8_t] row = vector[uint8_t](self.stride)
        cdef int64_t i
        with nogil:
            for i in range(keys.shape[0]):
                self.unpack_row(&keys[i, 0], row.data())
                self.save(row.data(), &states[i, 0])
        return unpacked

    def children(self, const uint64_t[:, ::1] keys):
        require_width(keys.shape[1], self.words)
        expanded = np.empty((keys.shape[0] * self.count, self.words), np.uint64)
        cdef uint64_t[:, ::1] children = expanded
        cdef vector[uint8_t] rows = vector[uint8_t](2 * self.stride)
        with nogil:
            self.expand(&keys[0, 0], keys.shape[0], &children[0, 0], rows.data())
        return expanded


cdef int require_width(int64_t found, int64_t expected) except -1:
    if found != expected:
        raise ValueError(f"expected rows of {expected} items, not {found}")
    return 0


def replay(MoveSet moves not None, const uint16_t[::1] state, const int32_t[::1] word):
    require_width(state.shape[0], moves.cells)
    played = np.empty(moves.cells, np.uint16)
    cdef uint16_t[::1] end = played
    cdef vector[uint8_t] rows = vector[uint8_t](2 * moves.stride)
    cdef int64_t i
    with nogil:
        moves.load(&state[0], rows.data())
        for i in range(word.shape[0]):
            if not 0 <= word[i] < moves.count:
                raise IndexError(f"there is no move number {word[i]}")
            moves.play(word[i], rows.data(), rows.data() + moves.stride)
        moves.save(rows.data(), &end[0])
    return played


def involutions(const uint16_t[:, ::1] permutations):
    cdef int64_t move, cell
    cdef bint alike = True
    with nogil:
        for move in range(permutations.shape[0]):
            for cell in range(permutations.shape[1]):
                alike &= permutations[move, permutations[move, cell]] == cell
            if not alike:
                break
    return alike
