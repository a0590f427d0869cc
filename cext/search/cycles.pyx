"""The cycles that repeated words trace: their sizes and their states.

A cycle ends when any single move brings the origin back, which may be in the middle of a word.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint64_t
from libc.string cimport memcmp, memcpy
from libcpp.numeric cimport gcd
from libcpp.vector cimport vector

from cayleyd.native.budget cimport Budget, Buffer
from cayleyd.native.machine cimport mix
from cayleyd.native.moves cimport MoveSet
from cayleyd.native.shuffle cimport Packing
from cayleyd.native.store cimport Store

import numpy as np

cdef extern from "cycles.h" namespace "cayley" nogil:
    void trace_small_vector(
        Packing packing, const uint8_t* controls, const uint8_t* origin,
        const int32_t* word, int length, int64_t count, uint64_t* keys,
    ) noexcept

cdef enum:
    SLICE = 128  # moves between looks at the clock

# One more factor of up to 65,535 must still fit 63 bits.
cdef int64_t LARGEST_ORDER = 1LL << 46


cdef struct Size:
    int64_t moves, unique


cdef struct Seat:
    # Where a label sits among the loops (the cycles, in the sense of algebra) of a relabelling.
    uint64_t loop  # a hash that is one to one
    int32_t place, length


@cython.final
cdef class Laps:
    """Sizes a cycle from its first lap alone, where all labels differ.

    Playing the word once relabels the origin, and each later lap is the lap before it under that
    same relabelling. So the states at one step of all laps form an orbit of the relabelling, and
    two steps either share their orbit, some number of laps apart, or never meet.
    """

    cdef MoveSet moves
    cdef int length
    cdef Buffer lap  # `length` + 1 rows, from the origin
    cdef int64_t order
    cdef vector[uint16_t] image
    cdef vector[Seat] seats
    cdef vector[uint64_t] marks  # for each step: equal for steps that share an orbit
    cdef vector[int] leaders     # the first step in the same orbit
    cdef vector[int64_t] leads   # by how many laps this step is ahead of its leader
    cdef vector[int] turns       # the steps whose states are not earlier in the first lap

    def __init__(self, MoveSet moves, const uint16_t[::1] origin, int length, memory):
        self.moves, self.length = moves, length
        self.lap = Buffer(memory, <size_t>(length + 1) * moves.stride)
        moves.load(&origin[0], self.row(0))
        self.image.resize(moves.cells)
        self.seats.resize(moves.cells)
        self.marks.resize(length)
        self.leaders.resize(length)
        self.leads.resize(length)
        self.turns.resize(length)

    cdef inline uint8_t* row(self, int step) noexcept nogil:
        return <uint8_t*>self.lap.data + <size_t>step * self.moves.stride

    cdef inline int label(self, const uint8_t* row, int cell) noexcept nogil:
        return row[cell] if self.moves.cell_bytes == 1 else (<const uint16_t*>row)[cell]

    cdef bint play(self, const int32_t* word) noexcept nogil:
        """Plays the first lap and finds the relabelling. False if its order is too large."""
        cdef int step, cell
        for step in range(self.length):
            self.moves.apply(word[step], self.row(step), self.row(step + 1))
        for cell in range(self.moves.cells):
            self.image[self.label(self.row(0), cell)] = self.label(self.row(self.length), cell)
            self.seats[cell].length = 0
        self.order = 1
        for cell in range(self.moves.cells):
            if self.seats[cell].length == 0:
                self.seat_loop(cell)
                if self.order > LARGEST_ORDER:
                    return False
        return True

    cdef void seat_loop(self, int first) noexcept nogil:
        cdef int place, length = 1, label = self.image[first]
        while label != first:
            label = self.image[label]
            length += 1
        for place in range(length):
            self.seats[label] = Seat(mix(first), place, length)
            label = self.image[label]
        if length > 1:
            self.order *= length // gcd(self.order, <int64_t>length)

    cdef uint64_t mark(self, int step) noexcept nogil:
        cdef const uint8_t* row = self.row(step)
        cdef uint64_t value = 0
        cdef int cell
        for cell in range(self.moves.cells):
            value = (value << 1 | value >> 63) + self.seats[self.label(row, cell)].loop
        return value

    cdef int64_t lead(self, int step, int other) noexcept nogil:
        """After how many laps `other` shows the state that `step` shows at first, or -1."""
        cdef int64_t laps = 0, period = 1
        cdef int cell, turn, tries
        cdef Seat here, there
        cdef const uint8_t* ours = self.row(step)
        cdef const uint8_t* theirs = self.row(other)
        if memcmp(ours, theirs, self.moves.stride) == 0:
            return 0
        for cell in range(self.moves.cells):
            here = self.seats[self.label(ours, cell)]
            there = self.seats[self.label(theirs, cell)]
            if here.loop != there.loop:
                return -1
            turn = here.place - there.place + (here.length if here.place < there.place else 0)
            # The Chinese remainder theorem, by sieving.
            tries = 1 if period % here.length == 0 else here.length // gcd(period, <int64_t>here.length)
            for _ in range(tries):
                if laps % here.length == turn:
                    break
                laps += period
            else:
                return -1
            period *= tries
        return laps

    cdef bint place(self, int step, int turns) noexcept nogil:
        """Finds a step's leader among the first `turns`, and says whether its state is new."""
        cdef int i, other
        cdef int64_t lead
        self.marks[step], self.leaders[step], self.leads[step] = self.mark(step), step, 0
        for i in range(turns):
            other = self.turns[i]
            if self.marks[other] != self.marks[step]:
                continue
            if self.leaders[other] == other and self.leaders[step] == step:
                lead = self.lead(step, other)
                if lead >= 0:
                    self.leaders[step], self.leads[step] = other, lead
            if self.leaders[other] == self.leaders[step] and self.leads[other] == self.leads[step]:
                return False
        return True

    cdef inline int64_t wait(self, int step, int other) noexcept nogil:
        """After how many laps `step` shows the first state of `other`, of the same orbit."""
        cdef int64_t laps = self.leads[other] - self.leads[step]
        return laps + self.order if laps < 0 else laps

    cdef int64_t moves_home(self, int64_t limit) noexcept nogil:
        cdef int64_t lead, moves = min(limit, self.order * self.length)
        cdef int step
        for step in range(1, self.length):
            lead = self.lead(0, step)
            if lead >= 0:
                moves = min(moves, lead * self.length + step)
        return moves

    cdef Size size(self, int64_t limit) noexcept nogil:
        cdef Size size = Size(min(limit, self.order * self.length), 0)
        cdef int step, i, j, turns = 0
        cdef int64_t fresh
        for step in range(self.length):
            if step >= size.moves:
                break
            if self.place(step, turns):
                self.turns[turns] = step
                turns += 1
            if step and self.leaders[step] == 0:
                size.moves = min(size.moves, self.wait(step, 0) * self.length + step)
        # A step shows new states until the cycle ends, or it runs into those of another step.
        for i in range(turns):
            step = self.turns[i]
            fresh = <int>(size.moves - step + self.length - 1) // self.length
            for j in range(turns):
                if j != i and self.leaders[self.turns[j]] == self.leaders[step]:
                    fresh = min(fresh, self.wait(step, self.turns[j]))
            size.unique += fresh
        return size


@cython.final
cdef class Walker:
    """Sizes any cycle, by walking it."""

    cdef MoveSet moves
    cdef Budget budget
    cdef Store seen
    cdef Buffer keys
    cdef vector[uint8_t] rows  # the origin, the present state, and a spare

    def __init__(self, MoveSet moves, const uint16_t[::1] origin, Budget budget):
        self.moves, self.budget = moves, budget
        self.seen = Store(moves.words, budget.memory)
        self.keys = Buffer(budget.memory, 8 * SLICE * moves.words)
        self.rows.resize(3 * moves.stride)
        moves.load(&origin[0], self.rows.data())

    cdef Size size(self, const int32_t* word, int length, int64_t limit, bint unique) except * nogil:
        cdef int stride = self.moves.stride, count
        cdef uint8_t* row = self.rows.data() + stride
        cdef uint64_t* keys = <uint64_t*>self.keys.data
        cdef int64_t moves = 0, room = 0
        cdef bint home = False
        memcpy(row, self.rows.data(), stride)
        self.seen.empty(self.budget)
        while moves < limit and not home and not self.budget.over():
            count = 0
            while count < SLICE and moves < limit and not home:
                if unique:
                    self.moves.pack_row(row, keys + count * self.moves.words)
                self.moves.play(word[moves % length], row, row + stride)
                home = memcmp(row, self.rows.data(), stride) == 0
                count, moves = count + 1, moves + 1
            if not unique:
                continue
            if moves > room:
                room = 2 * moves
                with gil:
                    self.seen.reserve(room, SLICE, self.budget)
            self.seen.insert(keys, count, self.budget)
        return Size(moves, self.seen.count)


cdef int require_fit(MoveSet moves, origin, words) except -1:
    words = np.asarray(words)
    if len(origin) != moves.cells or not words.size:
        raise ValueError("a cycle needs a whole state and a word")
    if not 0 <= words.min() <= words.max() < moves.count:
        raise IndexError("a word holds a move that the puzzle lacks")
    return 0


@cython.final
cdef class Cycles:
    cdef MoveSet move_set
    cdef Budget budget
    cdef object origin
    cdef int64_t limit

    def __init__(self, MoveSet moves not None, origin, int limit, Budget budget not None):
        self.move_set, self.origin, self.limit, self.budget = moves, origin, limit, budget

    def moves(self, words):
        return self.measure(words, False)[0]

    def sizes(self, words):
        return tuple(self.measure(words, True))

    cdef measure(self, const int32_t[:, ::1] words, bint unique):
        require_fit(self.move_set, self.origin, words)
        sizes = np.zeros((2, words.shape[0]), np.int64)
        cdef int64_t[:, ::1] found = sizes
        cdef int i, length = words.shape[1]
        cdef bint distinct = np.bincount(self.origin, minlength=self.move_set.cells).min() == 1
        cdef Laps laps = Laps(self.move_set, self.origin, length, self.budget.memory)
        cdef Walker walker = Walker(self.move_set, self.origin, self.budget)
        cdef Size size
        with nogil:
            for i in range(words.shape[0]):
                if not (distinct and laps.play(&words[i, 0])):
                    size = walker.size(&words[i, 0], length, self.limit, unique)
                elif unique:
                    size = laps.size(self.limit)
                else:
                    size = Size(laps.moves_home(self.limit), 0)
                found[0, i], found[1, i] = size.moves, size.unique
                if self.budget.over():
                    break
        self.budget.check()
        return sizes


cdef void trace(
    MoveSet moves, const uint16_t* origin, const int32_t* word, int length, int64_t count,
    uint8_t* rows, uint64_t* keys, Budget budget,
) noexcept nogil:
    cdef int64_t i
    cdef int step = 0
    cdef uint8_t* spare = rows + moves.stride
    moves.load(origin, rows)
    if moves.shuffles and moves.cells <= 16 and moves.packing.bits <= 4:
        trace_small_vector(moves.packing, moves.controls.data(), rows, word, length, count, keys)
        return
    for i in range(count):
        moves.pack_row(rows, keys + i * moves.words)
        moves.apply(word[step], rows, spare)
        rows, spare = spare, rows
        step = step + 1 if step + 1 < length else 0
        if i % SLICE == 0 and budget.over():
            return


def cycle_states(
    MoveSet moves not None, const uint16_t[::1] origin, const int32_t[:, ::1] words,
    const int64_t[::1] counts, Budget budget not None,
):
    require_fit(moves, origin, words)
    if counts.shape[0] != words.shape[0] or np.min(counts) < 1:
        raise ValueError("each word needs a count of at least one")
    cdef Buffer states = Buffer(budget.memory, 8 * moves.words * int(np.sum(counts)))
    cdef uint64_t* keys = <uint64_t*>states.data
    cdef vector[uint8_t] rows = vector[uint8_t](2 * moves.stride)
    cdef int i
    with nogil:
        for i in range(words.shape[0]):
            if budget.over():
                break
            trace(
                moves, &origin[0], &words[i, 0], words.shape[1], counts[i], rows.data(), keys, budget
            )
            keys += counts[i] * moves.words
    budget.check()
    return np.frombuffer(states, np.uint64).reshape(-1, moves.words)
