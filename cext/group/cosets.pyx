"""A perfect index for the states of one labelling, which are the cosets of its stabiliser.

A coarser labelling is the *base*. Its states are listed, one *representative* for each class under
the symmetries. The states that share a base state are its *fibre*, and all fibres are copies of the
goal's, which is listed too. A *frame* says in which cells a fibre lies. Frames are chosen least in
their coset, so that the moves between them *shuffle* the fibre in only a few ways.

Both lists are found by a hash. It is checked to tell all their states apart, so it is exact.
"""

cimport cython
from libc.string cimport memcmp, memcpy

from cayleyd.native.machine cimport prefetch
from cayleyd.native.random cimport draw

import numpy as np

from cayleyd.errors import OutOfMemory

cdef enum:
    AHEAD = 256  # children whose slots are fetched together
    BATCH = 256  # rows that are located together
    CLASSES = 1 << (32 - SYMMETRY_BITS)

MOST_CLASSES = CLASSES


class Collision(Exception):
    """Two states have one hash. Another seed will tell them apart, if the cells that are read do."""


cdef inline uint64_t home(Orbit orbit, uint64_t key) noexcept nogil:
    return (key >> 32) * orbit.capacity >> 32


cdef inline uint64_t* slot_of(Orbit orbit, uint64_t key) noexcept nogil:
    """The one with the key's fingerprint, or else an empty one."""
    cdef uint64_t at = home(orbit, key)
    while orbit.slots[at] >> 32 != <uint32_t>(key | 1) and orbit.slots[at]:
        at = at + 1 if at + 1 < orbit.capacity else 0
    return orbit.slots + at


cdef inline void gather(const uint8_t* row, const uint8_t* cells, int count, uint8_t* target) noexcept nogil:
    cdef int cell
    for cell in range(count):
        target[cell] = row[cells[cell]]


cdef inline const uint8_t* representative(Orbit orbit, int64_t number) noexcept nogil:
    return <uint8_t*>orbit.rows.data + number * orbit.cells


@cython.final
cdef class Orbit:
    def __init__(
        self, const uint8_t[::1] goal, generators, images, renamings, read, int64_t expected,
        uint64_t seed, Budget budget not None,
    ):
        self.generators, self.images, self.renamings, self.read = generators, images, renamings, read
        self.cells, self.moves, self.symmetries = len(goal), len(generators), len(images)
        self.weights = [draw(&seed) for _ in read]
        self.rows, self.edges = Buffer(budget.memory), Buffer(budget.memory)
        self.parents, self.sizes = Buffer(budget.memory), Buffer(budget.memory)
        self.memory = budget.memory
        self.rehash(max(1024, (4 if expected < 1 << 18 else 2) * expected + 4 * self.symmetries))
        self.add_class(&goal[0], 0)

        cdef uint8_t[256] child
        cdef int64_t code, edge, end, done = 0
        with nogil:
            while done < self.classes * self.moves:
                end = min(done + AHEAD, self.classes * self.moves)
                for edge in range(done, end):
                    gather(representative(self, edge // self.moves), &self.generators[edge % self.moves, 0], self.cells, child)
                    prefetch(self.slots + home(self, self.key(child)))
                for edge in range(done, end):
                    gather(representative(self, edge // self.moves), &self.generators[edge % self.moves, 0], self.cells, child)
                    if (code := self.code(child)) < 0:
                        code = self.classes << SYMMETRY_BITS
                        self.add_class(child, edge // self.moves)
                    (<uint32_t*>self.edges.data)[edge] = code
                done = end
                if budget.over():
                    with gil:
                        budget.check()

    def find(self, const uint8_t[::1] row):
        cdef int64_t code = self.code(&row[0])
        return None if code < 0 else divmod(code, 1 << SYMMETRY_BITS)

    def word(self, int64_t number):
        cdef uint32_t* edges = <uint32_t*>self.edges.data
        cdef int64_t parent, move
        word = []
        while number:
            parent, move = (<uint32_t*>self.parents.data)[number], 0
            while edges[parent * self.moves + move] != number << SYMMETRY_BITS:
                move += 1
            word.append(move)
            number = parent
        return np.array(word[::-1], np.int32)

    @property
    def representatives(self):
        return np.frombuffer(self.rows, np.uint8, self.classes * self.cells).reshape(-1, self.cells)

    @property
    def class_sizes(self):
        return np.frombuffer(self.sizes, np.uint16, self.classes)

    cdef uint64_t key(self, const uint8_t* row) noexcept nogil:
        cdef uint64_t key = 0
        cdef size_t i
        for i in range(self.read.size()):
            key += self.weights[i] * row[self.read[i]]
        return key

    cdef int64_t code(self, const uint8_t* row) noexcept nogil:
        """That of this very state, or -1."""
        cdef uint64_t slot = slot_of(self, self.key(row))[0]
        cdef int cell, symmetry = <uint8_t>slot
        cdef const uint8_t* wanted = representative(self, <uint32_t>slot >> SYMMETRY_BITS)
        if not slot:
            return -1
        for cell in range(self.cells):
            if self.renamings[symmetry, row[self.images[symmetry, cell]]] != wanted[cell]:
                return -1
        return <uint32_t>slot

    cdef int add_class(self, const uint8_t* row, uint32_t parent) except -1 nogil:
        cdef int64_t count = self.classes + 1
        if 2 * count > <int64_t>self.sizes.size or count > CLASSES:
            with gil:
                if count > CLASSES:
                    raise OutOfMemory(f"a pattern is past the limit of {CLASSES:,} classes")
                self.sizes.reserve(2 * count + 64)
                count = self.sizes.size // 2
                self.rows.reserve(count * self.cells)
                self.edges.reserve(4 * count * self.moves)
                self.parents.reserve(4 * count)
        if 5 * (self.states + self.symmetries) > 3 * <int64_t>self.capacity:
            with gil:
                self.rehash(2 * self.capacity)
        memcpy(<void*>representative(self, self.classes), row, self.cells)
        (<uint32_t*>self.parents.data)[self.classes] = parent
        self.classes += 1
        return self.enter(self.classes - 1)

    cdef int enter(self, int64_t number) except -1 nogil:
        """Gives a slot to each state of a class."""
        cdef const uint8_t* row = representative(self, number)
        cdef uint8_t[256] image, unnamed
        cdef int symmetry, cell, size = 0
        cdef uint64_t key
        cdef uint64_t* slot
        for symmetry in range(self.symmetries):
            for cell in range(self.cells):
                unnamed[self.renamings[symmetry, cell]] = cell
            for cell in range(self.cells):
                image[self.images[symmetry, cell]] = unnamed[row[cell]]
            if symmetry and memcmp(image, row, self.cells) == 0:
                self.stabilisers.push_back(number << SYMMETRY_BITS | symmetry)
            key = self.key(image)
            if not (slot := slot_of(self, key))[0]:
                slot[0] = (key | 1) << 32 | number << SYMMETRY_BITS | symmetry
                size += 1
            elif self.code(image) >> SYMMETRY_BITS != number:
                with gil:
                    raise Collision
        (<uint16_t*>self.sizes.data)[number] = size
        self.states += size
        return 0

    cdef int rehash(self, uint64_t capacity) except -1:
        cdef int64_t number
        self.slot_buffer = None
        self.slot_buffer = Buffer(self.memory, 8 * capacity)
        self.slots, self.capacity, self.states = <uint64_t*>self.slot_buffer.data, capacity, 0
        self.stabilisers.clear()
        with nogil:
            for number in range(self.classes):
                self.enter(number)
        return 0


cdef void tabulate(void* space, int part, int worker) noexcept nogil:
    (<CosetSpace>space).tabulate(part)


@cython.final
cdef class CosetSpace:
    def __init__(
        self, Orbit base not None, Orbit fibre not None, cells, outer, inner, renamings, transversals,
        Budget budget not None,
    ):
        self.base, self.fibre, self.outer, self.inner, self.renamings = base, fibre, outer, inner, renamings
        self.width, self.actions = fibre.cells, base.moves + base.symmetries
        self.row_entries = (fibre.states + 31) // 32 * 32
        self.levels = [[point, *elements.ravel().tolist()] for point, elements in transversals]
        self.lease = budget.memory.lease()
        cdef string nothing = bytes([*range(self.width), 0])
        self.shuffle_numbers[nothing] = 0
        self.shuffles.push_back(nothing)
        self.canonical(bytes(cells), &nothing)
        self.find_frames(budget)

        self.preimages = Buffer(budget.memory, 4 * self.shuffles.size() * fibre.states)
        with nogil:
            budget.spread(self.shuffles.size(), tabulate, <void*>self)
        if self.broken:
            raise RuntimeError("the moves do not keep to the fibres")
        cdef size_t frame, i
        for frame in range(self.frames.size()):
            for i in range(fibre.read.size()):
                self.frame_reads.push_back(self.frames[frame][fibre.read[i]])

    @property
    def nbytes(self):
        return self.base.slot_buffer.size + self.fibre.slot_buffer.size + self.class_frames.size + self.lease.size

    def forget_edges(self):
        for orbit in self.base, self.fibre:
            (<Orbit>orbit).rows = (<Orbit>orbit).edges = (<Orbit>orbit).parents = None
        self.preimages = None

    cdef int32_t canonical(self, string frame, string* shuffle) except -1 nogil:
        """The number of the least frame of its coset. `shuffle` is carried along."""
        cdef uint8_t[256] spare
        cdef uint8_t* cells = <uint8_t*>&frame[0]
        cdef uint8_t* sources = <uint8_t*>&shuffle[0][0]
        cdef const uint8_t* elements
        cdef size_t level, at, least, point
        for level in range(self.levels.size()):
            point, elements, least = self.levels[level][0], &self.levels[level][1], 0
            for at in range(self.levels[level].size() // self.width):
                if cells[elements[at * self.width + point]] < cells[elements[least + point]]:
                    least = at * self.width
            gather(cells, elements + least, self.width, spare)
            memcpy(cells, spare, self.width)
            gather(sources, elements + least, self.width, spare)
            memcpy(sources, spare, self.width)
        if not self.frame_numbers.count(frame):
            self.frame_numbers[frame] = self.frames.size()
            self.frames.push_back(frame)
            self.steps.resize(self.frames.size() * self.actions, Step(-1, 0))
        return self.frame_numbers[frame]

    cdef const Step* step(self, int32_t frame, int action) except NULL nogil:
        """An action is a move, or else a symmetry. A shuffle ends with the number of its renaming."""
        cdef size_t at = <size_t>frame * self.actions + action
        if self.steps[at].frame >= 0:
            return &self.steps[at]
        cdef string cells = self.frames[frame], shuffle = self.shuffles[0]
        cdef int cell
        for cell in range(self.width):
            shuffle[cell] = self.inner[action, cell]
            cells[cell] = self.outer[action, <uint8_t>self.frames[frame][self.inner[action, cell]]]
        shuffle[self.width] = max(0, action - self.base.moves)
        frame = self.canonical(cells, &shuffle)
        if not self.shuffle_numbers.count(shuffle):
            self.shuffle_numbers[shuffle] = self.shuffles.size()
            self.shuffles.push_back(shuffle)
        self.steps[at] = Step(frame, self.shuffle_numbers[shuffle])
        return &self.steps[at]

    cdef int find_frames(self, Budget budget) except -1:
        """A class has the frame of the edge that found it, and every other edge must agree."""
        self.class_frames = Buffer(budget.memory, 4 * self.base.classes)
        cdef int32_t* frames = <int32_t*>self.class_frames.data
        cdef const uint32_t* edges = <uint32_t*>self.base.edges.data
        cdef int64_t edge, target, known = 1, moves = self.base.moves
        cdef int32_t frame
        cdef uint32_t code
        with nogil:
            for edge in range(self.base.classes * moves):
                frame = self.step(frames[edge // moves], edge % moves).frame
                frame = self.step(frame, moves + <uint8_t>edges[edge]).frame
                if (target := edges[edge] >> SYMMETRY_BITS) == known:
                    frames[target], known = frame, known + 1
                self.broken |= frames[target] != frame
                if edge % 65536 == 0:
                    with gil:
                        self.lease.resize(self.frames.size() * (3 * self.width + 8 * self.actions + 128))
                        budget.check()
            for code in self.base.stabilisers:
                frame = frames[code >> SYMMETRY_BITS]
                self.broken |= self.step(frame, moves + <uint8_t>code).frame != frame
        return 0

    cdef void tabulate(self, int shuffle) noexcept nogil:
        cdef const uint8_t* sources = <const uint8_t*>self.shuffles[shuffle].data()
        cdef uint32_t* preimages = <uint32_t*>self.preimages.data + shuffle * self.fibre.states
        cdef uint8_t[256] image
        cdef int64_t state, code
        for state in range(self.fibre.states):
            gather(representative(self.fibre, state), sources, self.width, image)
            gather(&self.renamings[sources[self.width], 0], image, self.width, image)
            if (code := self.fibre.code(image)) < 0:
                self.broken = True
                return
            preimages[code >> SYMMETRY_BITS] = state

    cdef void locate(
        self, const Viewpoint* view, const uint8_t* rows, int stride, const uint16_t* which, int count,
        uint64_t* entries,
    ) noexcept nogil:
        """Each pass fetches what the next one reads."""
        cdef uint64_t[BATCH] slots
        cdef const int32_t* frames = <int32_t*>self.class_frames.data
        cdef const uint64_t* weights = self.base.weights.data()
        cdef const uint8_t* row
        cdef const uint8_t* frame = self.frame_reads.data()
        cdef const uint8_t* cells = view.base_cells
        cdef const uint8_t* labels = view.base_labels
        cdef int i, j, reads = self.base.read.size()
        cdef bint framed = self.frames.size() > 1
        cdef uint64_t key
        if count > BATCH:
            self.locate(view, rows, stride, which + BATCH, count - BATCH, entries + BATCH)
            count = BATCH
        for i in range(count):
            row, key = rows + which[i] * stride, 0
            for j in range(reads):
                key += weights[j] * labels[row[cells[j]]]
            entries[i] = key
            prefetch(self.base.slots + home(self.base, key))
        for i in range(count):
            slots[i] = slot_of(self.base, entries[i])[0]
            if framed:
                prefetch(frames + (<uint32_t>slots[i] >> SYMMETRY_BITS))
        weights, reads = self.fibre.weights.data(), self.fibre.read.size()
        for i in range(count):
            row, key = rows + which[i] * stride, 0
            cells, labels = view.fibre_cells + 256 * <uint8_t>slots[i], view.fibre_labels + 256 * <uint8_t>slots[i]
            if framed:
                frame = &self.frame_reads[<size_t>frames[<uint32_t>slots[i] >> SYMMETRY_BITS] * reads]
            for j in range(reads):
                key += weights[j] * labels[row[cells[frame[j]]]]
            entries[i] = key
            prefetch(self.fibre.slots + home(self.fibre, key))
        for i in range(count):
            key = slot_of(self.fibre, entries[i])[0]
            entries[i] = (<uint32_t>slots[i] >> SYMMETRY_BITS) * self.row_entries + (<uint32_t>key >> SYMMETRY_BITS)
            entries[i] |= <uint64_t>((key == 0) | (slots[i] == 0)) << 63
