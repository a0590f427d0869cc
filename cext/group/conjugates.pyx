"""The conjugates of some 3-cycles, or of some double swaps, of one orbit's pieces.

An entry is one 64-bit key of four cells (a, b, c, d), each standing for its piece as seen from it:

    3-cycle       a takes from b, b from c and c from a; d is 0
    double swap   a and b change places, and so do c and d

Playing a move before an entry's word and undoing it afterwards maps these cells through the move.
Entries are stored by the length of their words, so they need no word, length or parent: a set-up is
rebuilt by looking for a conjugate that is two moves shorter.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint64_t
from libcpp.algorithm cimport upper_bound
from libcpp.vector cimport vector

from cayleyd.native.budget cimport Budget, Buffer
from cayleyd.native.machine cimport share
from cayleyd.native.moves cimport MoveSet
from cayleyd.native.store cimport Store

import numpy as np

cdef enum:
    SLICE = 1 << 16  # entries made or scored between looks at the clock
    GRAIN = 4096     # entries that pay for waking a thread
    LEAST_GAIN = -4


cdef inline uint64_t pack(uint64_t a, uint64_t b, uint64_t c, uint64_t d) noexcept nogil:
    return a | b << 16 | c << 32 | d << 48


cdef inline uint16_t cell_of(uint64_t key, int place) noexcept nogil:
    return <uint16_t>(key >> (16 * place))


cdef inline int gain_of(
    uint64_t key, int size, const uint16_t* state, const uint16_t* goal
) noexcept nogil:
    cdef uint16_t a = cell_of(key, 0), b = cell_of(key, 1), c = cell_of(key, 2), d = cell_of(key, 3)
    cdef int gain = <int>(state[b] == goal[a]) - <int>(state[a] == goal[a])
    gain -= <int>(state[b] == goal[b]) + <int>(state[c] == goal[c])
    if size == 3:
        return gain + <int>(state[c] == goal[b]) + <int>(state[a] == goal[c])
    gain += <int>(state[a] == goal[b]) + <int>(state[d] == goal[c]) + <int>(state[c] == goal[d])
    return gain - <int>(state[d] == goal[d])


@cython.final
cdef class Shape:
    cdef readonly int size
    cdef int width
    cdef const int32_t[::1] leads
    cdef const uint16_t[:, ::1] mates
    cdef vector[uint8_t] turns  # the column of `mates` that holds each cell's lead

    def __init__(self, int size, const int32_t[::1] leads, const uint16_t[:, ::1] mates):
        self.size, self.width, self.leads, self.mates = size, mates.shape[1], leads, mates
        self.turns.resize(leads.shape[0])
        cdef int cell, turn
        for cell in range(leads.shape[0]):
            for turn in range(self.width):
                if mates[cell, turn] == leads[cell]:
                    self.turns[cell] = turn

    cdef inline uint64_t swap(self, uint16_t a, uint16_t b) noexcept nogil:
        if self.width == 1:
            return pack(min(a, b), max(a, b), 0, 0)
        if self.leads[b] < self.leads[a]:
            a, b = b, a
        return pack(self.leads[a], self.mates[b, self.turns[a]], 0, 0)

    cdef inline uint64_t cycle(self, uint16_t a, uint16_t b, uint16_t c) noexcept nogil:
        if self.width == 1:
            return min(pack(a, b, c, 0), pack(b, c, a, 0), pack(c, a, b, 0))
        while self.leads[a] > min(self.leads[b], self.leads[c]):
            a, b, c = b, c, a
        return pack(self.leads[a], self.mates[b, self.turns[a]], self.mates[c, self.turns[a]], 0)

    cdef inline uint64_t key(self, uint16_t a, uint16_t b, uint16_t c, uint16_t d) noexcept nogil:
        """The one key of a permutation, in whatever order and from whichever cells it is given."""
        if self.size == 3:
            return self.cycle(a, b, c)
        cdef uint64_t one = self.swap(a, b), other = self.swap(c, d)
        return min(one, other) | max(one, other) << 32

    cdef inline uint64_t image(self, uint64_t key, const uint16_t* move) noexcept nogil:
        return self.key(
            move[cell_of(key, 0)], move[cell_of(key, 1)], move[cell_of(key, 2)],
            move[cell_of(key, 3)],
        )

    cdef uint64_t read(self, const uint16_t* p, int cells) noexcept nogil:
        """The key of a permutation of this shape, or 0."""
        cdef int cell, moved = 0, found = 0
        cdef uint16_t[4] pieces
        for cell in range(cells):
            moved += p[cell] != cell
        if moved != self.size * self.width:
            return 0
        for cell in range(cells):
            if self.leads[cell] == cell and self.leads[p[cell]] != cell:
                pieces[found] = cell
                found += 1
        if found != self.size:
            return 0
        cdef uint16_t a = pieces[0], b = p[a], c = p[b]
        if self.size == 3:
            return self.key(a, b, c, 0) if p[c] == a else 0
        cdef uint16_t other = pieces[1] if pieces[1] != self.leads[b] else pieces[2]
        return self.key(a, b, other, p[other]) if c == a and p[p[other]] == other else 0

    def recognise(
        self, MoveSet moves not None, const int32_t[:, ::1] words, Budget budget not None
    ):
        found = np.zeros(words.shape[0], np.uint64)
        cdef uint64_t[::1] keys = found
        cdef const uint16_t[::1] identity = np.arange(moves.cells, dtype=np.uint16)
        cdef vector[uint16_t] played = vector[uint16_t](moves.cells)
        cdef vector[uint8_t] rows = vector[uint8_t](2 * moves.stride)
        cdef int64_t i, at
        with nogil:
            for i in range(words.shape[0]):
                if budget.over():
                    break
                moves.load(&identity[0], rows.data())
                for at in range(words.shape[1]):
                    moves.play(words[i, at], rows.data(), rows.data() + moves.stride)
                moves.save(rows.data(), played.data())
                keys[i] = self.read(played.data(), moves.cells)
        budget.check()
        return found


cdef struct Conjugation:
    void* shape
    const uint16_t* move
    const uint64_t* keys
    uint64_t* images
    int64_t size
    int parts


cdef void conjugate_part(void* context, int part, int worker) noexcept nogil:
    cdef Conjugation job = (<Conjugation*>context)[0]
    cdef int64_t i
    for i in range(share(job.size, part, job.parts), share(job.size, part + 1, job.parts)):
        job.images[i] = (<Shape>job.shape).image(job.keys[i], job.move)


cdef struct Choice:
    void* table
    void* budget
    const uint16_t* state
    const uint16_t* goal
    int64_t first, end
    int64_t* winners  # of each slice


cdef void choose_part(void* context, int part, int worker) noexcept nogil:
    cdef Choice* choice = <Choice*>context
    cdef int64_t first = choice.first + <int64_t>part * SLICE
    if not (<Budget>choice.budget).over():
        choice.winners[part] = (<Conjugates>choice.table).best_between(
            first, min(choice.end, first + SLICE), choice.state, choice.goal
        )


@cython.final
cdef class Conjugates:
    cdef readonly Shape shape
    cdef readonly Store store
    cdef const uint16_t[:, ::1] moves
    cdef const int32_t[::1] inverses
    cdef vector[int64_t] begins     # entries from begins[n] up to begins[n + 1] take n moves
    cdef vector[int64_t] seed_ends  # of those, the ones before seed_ends[n] need no set-up

    def __init__(
        self, Shape shape not None, const uint16_t[:, ::1] moves, const int32_t[::1] inverses,
        memory,
    ):
        self.shape, self.moves, self.inverses = shape, moves, inverses
        self.store = Store(1, memory)
        self.begins.push_back(0)

    def __len__(self):
        return self.store.count

    @property
    def sizes(self):
        return np.diff(self.begins).tolist()

    def extend(self, const uint64_t[::1] seeds, int64_t most, Budget budget not None):
        cdef int length = self.seed_ends.size()
        self.store.add(np.asarray(seeds).reshape(-1, 1), budget)
        self.seed_ends.push_back(self.store.count)
        if length >= 2:
            self.conjugate(self.begins[length - 2], self.begins[length - 1], most, budget)
        self.begins.push_back(self.store.count)

    cdef int conjugate(self, int64_t begin, int64_t end, int64_t most, Budget budget) except -1:
        """Goes move by move: the first few mostly complete a table, and the rest are spared."""
        cdef int64_t move, first, size
        cdef Conjugation job
        cdef Buffer room = Buffer(budget.memory, 8 * min(<int64_t>SLICE, end - begin))
        cdef uint64_t* images = <uint64_t*>room.data
        with nogil:
            for move in range(self.moves.shape[0]):
                first = begin
                while first < end and self.store.count < most and not budget.over():
                    size = min(<int64_t>SLICE, end - first)
                    self.store.reserve(self.store.count + size, size, budget)
                    job = Conjugation(
                        <void*>self.shape, &self.moves[move, 0], self.store.keys + first, images,
                        size, budget.parts(size, GRAIN),
                    )
                    budget.spread(job.parts, conjugate_part, &job)
                    self.store.insert(images, size, budget)
                    first += size
        return budget.check()

    cpdef int length(self, int64_t number) except -1:
        if not 0 <= number < self.begins.back():
            raise IndexError(f"there is no entry number {number}")
        return upper_bound(self.begins.begin(), self.begins.end(), number) - self.begins.begin() - 1

    def trace(self, int64_t number):
        cdef int move, length = self.length(number)
        cdef uint64_t key
        cdef int64_t parent
        setup = []
        while number >= self.seed_ends[length]:
            for move in range(self.moves.shape[0]):
                key = self.shape.image(self.store.keys[number], &self.moves[self.inverses[move], 0])
                parent = self.store.number(&key)
                if 0 <= parent < self.begins[length - 1]:
                    break
            setup.append(move)
            number, length = parent, self.length(parent)
        return setup, self.store.keys[number]

    def best(
        self, int length, const uint16_t[::1] state, const uint16_t[::1] goal,
        Budget budget not None,
    ):
        cdef int64_t first = self.begins[length], end = self.begins[length + 1]
        cdef int64_t part, parts = (end - first + SLICE - 1) // SLICE, best = first
        cdef vector[int64_t] winners = vector[int64_t](parts, first)
        cdef int gain, most = LEAST_GAIN - 1
        cdef Choice choice = Choice(
            <void*>self, <void*>budget, &state[0], &goal[0], first, end, winners.data()
        )
        with nogil:
            budget.spread(parts, choose_part, &choice)
        budget.check()
        for part in winners:
            gain = gain_of(self.store.keys[part], self.shape.size, &state[0], &goal[0])
            if gain > most:
                best, most = part, gain
        return best, most

    cdef int64_t best_between(
        self, int64_t first, int64_t end, const uint16_t* state, const uint16_t* goal
    ) noexcept nogil:
        cdef int64_t number, best = first
        cdef int gain, most = LEAST_GAIN, size = self.shape.size
        cdef const uint64_t* keys = self.store.keys
        for number in range(first, end):
            gain = gain_of(keys[number], size, state, goal)
            if gain > most:
                best, most = number, gain
        return best

    def touching(self, const uint8_t[::1] marked, int least, int64_t most, Budget budget not None):
        cdef vector[int64_t] found
        cdef int64_t number
        cdef int place, touched
        with nogil:
            for number in range(self.store.count):
                if <int64_t>found.size() == most or (number % SLICE == 0 and budget.over()):
                    break
                touched = 0
                for place in range(self.shape.size):
                    touched += marked[cell_of(self.store.keys[number], place)]
                if touched >= least:
                    found.push_back(number)
        budget.check()
        return found
