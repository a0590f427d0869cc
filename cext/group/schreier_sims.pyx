"""A stabiliser chain by Schreier-Sims, and backtrack search through it."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint16_t, uint64_t
from libc.string cimport memcmp, memcpy
from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

from cayleyd.native.budget cimport Budget
from cayleyd.native.permutations cimport (
    find_root, first_moved, invert, multiply, set_identity, unite,
)
from cayleyd.native.random cimport draw_below

import numpy as np

from cayleyd.errors import OutOfMemory

ctypedef vector[uint16_t] Row

cdef enum:
    # A level starts from a few random elements, since verifying it costs a sift for each pair of
    # a generator and a cell. Too few, or too little mixed, leave gaps that need more generators.
    STARTERS = 3
    STARTER_FACTORS = 5
    FIRST_NODES = 2000  # how long the first backtrack search runs before it is started afresh


cdef cppclass Level:
    # The group of this level fixes the bases of all earlier ones.
    int base
    vector[int] generators  # rows
    vector[int] tested      # for each generator, how much of the orbit has been verified with it
    vector[int] orbit       # of the base
    vector[int] undo        # for each cell of the orbit, a row that maps it to the base; else -1
    vector[uint64_t] parts  # every cell, as its orbit's least cell << 16 | itself, sorted


@cython.final
cdef class Chain:
    cdef int cells, absorbed
    cdef int64_t room
    cdef uint64_t seed
    cdef const uint16_t[:, ::1] given
    cdef vector[Row] rows
    cdef vector[Level] levels
    cdef Row element, spare
    cdef bint full
    cdef readonly bint verified

    def __init__(self, const uint16_t[:, ::1] generators, int64_t room):
        self.given, self.cells, self.room = generators, generators.shape[1], room
        self.element.resize(self.cells)
        self.spare.resize(self.cells)

    @property
    def orbit_sizes(self):
        return [self.levels[depth].orbit.size() for depth in range(self.levels.size())]

    def verify(self, Budget budget not None):
        with nogil:
            if self.absorbed == 0:
                self.start()
            while not self.verified and self.close(budget):
                if self.absorbed < self.given.shape[0]:
                    memcpy(self.element.data(), &self.given[self.absorbed, 0], 2 * self.cells)
                    self.absorbed += 1
                    self.absorb(0)
                else:
                    self.list_parts()
                    self.verified = True
        if self.full:
            self.rows.clear()
            self.levels.clear()
            raise OutOfMemory(f"the stabiliser chain is past its limit of {self.room >> 20} MiB")
        if not self.verified:
            budget.check()

    cdef int start(self) except -1 nogil:
        """Guesses the whole chain from the first few generators."""
        cdef int depth = 0, _starter, _factor
        cdef Row product = self.spare
        while self.absorbed < min(STARTERS, self.given.shape[0]):
            memcpy(self.element.data(), &self.given[self.absorbed, 0], 2 * self.cells)
            self.absorbed += 1
            self.add_generator(0, 0)
        while depth < <int>self.levels.size() and not self.full:
            for _starter in range(STARTERS):
                set_identity(product.data(), self.cells)
                for _factor in range(STARTER_FACTORS):
                    self.schreier(
                        depth,
                        draw_below(&self.seed, self.levels[depth].generators.size()),
                        draw_below(&self.seed, self.levels[depth].orbit.size()),
                    )
                    multiply(self.element.data(), product.data(), product.data(), self.cells)
                self.element = product
                self.add_generator(depth + 1, depth + 1)
                if self.full:
                    break
            depth += 1
        return 0

    cdef int close(self, Budget budget) except -1 nogil:
        """Sifts every Schreier generator not yet tested, deepest first. False if cut short."""
        cdef int depth = <int>self.levels.size() - 1, generator
        cdef Level* level
        while depth >= 0:
            if self.full or budget.over():
                return False
            level, generator = &self.levels[depth], 0
            while generator < <int>level.tested.size() and level.tested[generator] == <int>level.orbit.size():
                generator += 1
            if generator == <int>level.tested.size():
                depth -= 1
                continue
            self.schreier(depth, generator, level.tested[generator])
            level.tested[generator] += 1
            depth = max(depth, self.absorb(depth + 1))
        return not self.full

    cdef void schreier(self, int depth, int generator, int index) noexcept nogil:
        """Sets `element` to the Schreier generator of one edge in a level's orbit."""
        cdef Level* level = &self.levels[depth]
        cdef const uint16_t* move = self.rows[level.generators[generator]].data()
        cdef const uint16_t* before = self.rows[level.undo[level.orbit[index]]].data()
        cdef const uint16_t* after = self.rows[level.undo[move[level.orbit[index]]]].data()
        cdef uint16_t* element = self.element.data()
        cdef int cell
        for cell in range(self.cells):
            element[before[cell]] = after[move[cell]]

    cdef int absorb(self, int first) except -2 nogil:
        """Sifts `element` from a level on. Returns the last level that gained a generator, or -1."""
        cdef uint16_t* element = self.element.data()
        cdef int depth = first, image
        while depth < <int>self.levels.size():
            image = element[self.levels[depth].base]
            if self.levels[depth].undo[image] < 0:
                break
            if image != self.levels[depth].base:
                multiply(self.rows[self.levels[depth].undo[image]].data(), element, element, self.cells)
            depth += 1
        return depth if self.add_generator(first, depth) else -1

    cdef int add_generator(self, int first, int last) except -1 nogil:
        """Adds `element` to a range of levels, unless it is the identity."""
        cdef int depth, moved = first_moved(self.element.data(), 0, self.cells)
        if moved == self.cells:
            return False
        if last == <int>self.levels.size():
            self.add_level(moved)
        cdef int row = self.keep(self.element)
        for depth in range(first, last + 1):
            self.levels[depth].generators.push_back(row)
            self.levels[depth].tested.push_back(0)
            self.extend_orbit(&self.levels[depth])
        return True

    cdef int add_level(self, int base) except -1 nogil:
        self.levels.resize(self.levels.size() + 1)
        cdef Level* level = &self.levels.back()
        level.base = base
        level.orbit.push_back(base)
        level.undo.resize(self.cells, -1)
        set_identity(self.spare.data(), self.cells)
        level.undo[base] = self.keep(self.spare)
        return 0

    cdef int extend_orbit(self, Level* level) except -1 nogil:
        cdef size_t index = 0
        cdef int row, cell, source
        cdef const uint16_t* move
        cdef const uint16_t* undo
        while index < level.orbit.size() and not self.full:
            source = level.orbit[index]
            for row in level.generators:
                move, undo = self.rows[row].data(), self.rows[level.undo[source]].data()
                if level.undo[move[source]] < 0:
                    for cell in range(self.cells):
                        self.spare[move[cell]] = undo[cell]
                    level.undo[move[source]] = self.keep(self.spare)
                    level.orbit.push_back(move[source])
            index += 1
        return 0

    cdef int keep(self, const Row& row) except -1 nogil:
        self.rows.push_back(row)
        self.full = <int64_t>(2 * self.rows.size() + 12 * self.levels.size()) * self.cells > self.room
        return self.rows.size() - 1

    cdef int list_parts(self) except -1 nogil:
        cdef vector[int32_t] parents
        cdef int depth, row, cell
        cdef Level* level
        for cell in range(self.cells):
            parents.push_back(cell)
        for depth in reversed(range(<int>self.levels.size())):
            level = &self.levels[depth]
            for row in level.generators:
                for cell in range(self.cells):
                    unite(parents.data(), cell, self.rows[row][cell])
            for cell in range(self.cells):
                level.parts.push_back(<uint64_t>find_root(parents.data(), cell) << 16 | cell)
            sort(level.parts.begin(), level.parts.end())
        return 0

    def element_at(self, const int64_t[::1] choices):
        chosen = np.arange(self.cells, dtype=np.uint16)
        cdef uint16_t[::1] element = chosen
        cdef Level* level
        cdef size_t depth
        with nogil:
            for depth in range(self.levels.size()):
                level = &self.levels[depth]
                multiply(
                    self.rows[level.undo[level.orbit[choices[depth]]]].data(),
                    &element[0], &element[0], self.cells,
                )
        return chosen

    def transversals(self):
        cdef size_t depth
        return [
            (
                self.levels[depth].base,
                np.argsort([self.rows[self.levels[depth].undo[cell]] for cell in self.levels[depth].orbit]),
            )
            for depth in range(self.levels.size())
        ]

    def stabiliser_order(self, const uint16_t[::1] labels, int probes):
        cdef Row held = self.element, moved = self.element
        cdef vector[int] fitting
        cdef const uint16_t* undo
        cdef uint64_t seed = 0
        cdef double paths, total = 0
        cdef size_t depth
        cdef int cell
        for _ in range(probes):
            memcpy(held.data(), &labels[0], 2 * self.cells)
            paths = 1
            for depth in range(self.levels.size()):
                fitting.clear()
                for cell in self.levels[depth].orbit:
                    if held[cell] == labels[self.levels[depth].base]:
                        fitting.push_back(cell)
                if not (paths := paths * fitting.size()):
                    break
                undo = self.rows[self.levels[depth].undo[fitting[draw_below(&seed, fitting.size())]]].data()
                for cell in range(self.cells):
                    moved[undo[cell]] = held[cell]
                held.swap(moved)
            total += paths * (memcmp(held.data(), &labels[0], 2 * self.cells) == 0)
        return max(1.0, total / probes)

    def contains(self, const uint16_t[::1] permutation):
        cdef Row element
        cdef size_t depth
        cdef int undo
        element.assign(&permutation[0], &permutation[0] + self.cells)
        for depth in range(self.levels.size()):
            undo = self.levels[depth].undo[element[self.levels[depth].base]]
            if undo < 0:
                return False
            multiply(self.rows[undo].data(), element.data(), element.data(), self.cells)
        return first_moved(element.data(), 0, self.cells) == self.cells

    def carry(self, const uint16_t[::1] start, const uint16_t[::1] goal, int wildcards, Budget budget not None):
        return Backtrack(self, start, goal, wildcards, budget).run()


@cython.final
cdef class Backtrack:
    # Chooses a coset at each level. The rest of the chain keeps labels within its own orbits, so
    # the labels that those orbits lack are a lower bound on the cells that will be left wrong.
    cdef Chain chain
    cdef Budget budget
    cdef const uint16_t[::1] goal
    cdef int cells, wildcards
    cdef int64_t nodes
    cdef uint64_t seed
    cdef vector[Row] states  # one before each level, and the last
    cdef vector[int] chosen  # rows
    cdef vector[int] wanted  # by label; zero between uses

    def __init__(self, Chain chain, const uint16_t[::1] start, const uint16_t[::1] goal, int wildcards, Budget budget):
        if not chain.verified or start.shape[0] != chain.cells or goal.shape[0] != chain.cells:
            raise ValueError("the chain must be verified, and as wide as the states")
        self.chain, self.goal, self.wildcards, self.budget = chain, goal, wildcards, budget
        self.cells = chain.cells
        self.states.resize(chain.levels.size() + 1, chain.spare)
        memcpy(self.states[0].data(), &start[0], 2 * self.cells)
        self.chosen.resize(chain.levels.size())
        self.wanted.resize(1 + int(max(np.max(start), np.max(goal))))

    def run(self):
        # An early wrong choice can hide a huge barren subtree, so the search starts afresh in a
        # new order with ever more nodes. Only a run that ends with nodes to spare is a proof.
        cdef int64_t allowance = FIRST_NODES + 4 * self.cells * self.chosen.size()
        cdef int missing = self.lacking(0)
        cdef bint found
        while True:
            self.nodes = allowance
            with nogil:
                found = missing <= self.wildcards and self.descend(0, missing)
            if found:
                return self.product()
            if self.nodes > 0:
                return None
            self.budget.check()
            allowance += allowance // 4

    cdef bint descend(self, int depth, int missing) noexcept nogil:
        if depth == <int>self.chosen.size():
            return True
        cdef Level* level = &self.chain.levels[depth]
        cdef int size = level.orbit.size(), offset = draw_below(&self.seed, size)
        cdef int wasteful, index, source, lacking
        for wasteful in range(1 + (missing < self.wildcards)):  # wildcards are spent last
            for index in range(size):
                source = level.orbit[(index + offset) % size]
                if not missing and not wasteful and self.states[depth][source] != self.goal[level.base]:
                    continue
                self.nodes = 0 if self.nodes % 64 == 0 and self.budget.over() else self.nodes - 1
                if self.nodes <= 0:
                    return False
                self.choose(depth, level.undo[source])
                lacking = self.lacking(depth + 1)
                if lacking <= self.wildcards and (lacking > missing) == wasteful:
                    if self.descend(depth + 1, lacking):
                        return True
        return False

    cdef void choose(self, int depth, int row) noexcept nogil:
        cdef const uint16_t* undo = self.chain.rows[row].data()
        cdef const uint16_t* state = self.states[depth].data()
        cdef uint16_t* child = self.states[depth + 1].data()
        cdef int cell
        self.chosen[depth] = row
        for cell in range(self.cells):
            child[undo[cell]] = state[cell]

    cdef int lacking(self, int depth) noexcept nogil:
        cdef const uint16_t* state = self.states[depth].data()
        cdef int index, first = 0, end, lacking = 0
        if depth == <int>self.chosen.size():
            for index in range(self.cells):
                lacking += state[index] != self.goal[index]
            return lacking
        cdef const uint64_t* parts = self.chain.levels[depth].parts.data()
        while first < self.cells:
            end = first
            while end < self.cells and parts[end] >> 16 == parts[first] >> 16:
                self.wanted[self.goal[<uint16_t>parts[end]]] += 1
                end += 1
            for index in range(first, end):
                if self.wanted[state[<uint16_t>parts[index]]]:
                    self.wanted[state[<uint16_t>parts[index]]] -= 1
                else:
                    lacking += 1
            for index in range(first, end):
                self.wanted[self.goal[<uint16_t>parts[index]]] = 0
            first = end
        return lacking

    cdef object product(self):
        found = np.empty(self.cells, np.uint16)
        cdef uint16_t[::1] element = found
        cdef Row undo = Row(self.cells)
        cdef int row
        set_identity(undo.data(), self.cells)
        for row in self.chosen:
            multiply(self.chain.rows[row].data(), undo.data(), undo.data(), self.cells)
        invert(undo.data(), &element[0], self.cells)
        return found
