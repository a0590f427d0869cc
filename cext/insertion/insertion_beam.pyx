"""A beam over whole paths, in which each step inserts one 3-cycle.

The shared beam cannot serve: its states are rows of one size, and grow only at the path's end.
"""

from libc.limits cimport INT_MAX
from libc.stdint cimport INT64_MAX
from libcpp.algorithm cimport sort

from cayleyd.native.candidates cimport MOVE, find_insertions, least_length, want_key
from cayleyd.native.machine cimport share
from cayleyd.native.orbits cimport Orbit, trace
from cayleyd.native.residue cimport Cycles, find_cycles, trade
from cayleyd.native.three_cycle_table cimport spell

import numpy as np

cdef enum:
    QUOTA = 24         # candidates kept for each path: trades speed for a greedier beam
    FIRST_CHUNK = 32   # paths scanned under one cutoff, which keeps threads out of the result:
    CHUNK = 256        # fewer find a tight cutoff sooner, and more keep more threads busy
    GRAIN = 2000       # moves to scan that pay for waking a thread
    LONGEST_WORD = 16  # a generous mean, for the memory lease
    WIDENING = 8       # how much wider than at first the beam may get, if the work allows
    UNBOUNDED = 1 << 30
    NODE_WORK = 300
    CANDIDATE_WORK = 100

cdef double BY_CELLS = 0.35, CELLS_A_CYCLE = 2.6
# Of the price, how far behind its best sibling a candidate may be: trades speed for variety.
cdef double MARGIN = 0.6
# In a metric, how many of a word's moves may come free. More weighs more words by their real cost.
cdef double LUCK = 3


cdef inline bint by_outcome(const Candidate& a, const Candidate& b) noexcept nogil:
    if a.status.key != b.status.key:
        return a.status.key < b.status.key
    return a.rank < b.rank if a.rank != b.rank else a.parent < b.parent


cdef inline bint by_rank(const Candidate& a, const Candidate& b) noexcept nogil:
    return a.rank < b.rank if a.rank != b.rank else a.status.key < b.status.key


cdef object to_word(const vector[int]& path):
    return np.array(<int[:path.size()]><int*>path.data()) if path.size() else np.empty(0, np.int32)


cdef vector[int] from_word(const int[::1] word):
    cdef vector[int] path
    if word.shape[0]:
        path.assign(&word[0], &word[0] + word.shape[0])
    return path


cdef void splice(
    Orbits problem, const vector[int]& path, Insertion insertion, vector[int]& spliced
) noexcept nogil:
    cdef const Orbit* orbit = &problem.orbits[insertion.orbit]
    cdef vector[int] word
    cdef int move
    spell(orbit.table, insertion.rewrite, word)
    spliced.assign(path.data(), path.data() + insertion.position)
    for move in word:
        problem.axes.push(spliced, orbit.spelled[move])
    problem.axes.extend(spliced, path.data() + insertion.position, path.size() - insertion.position)


cdef void scan_part(void* beam, int part, int worker) noexcept nogil:
    (<InsertionBeam>beam).scan(part, worker)


cdef void grow_part(void* beam, int part, int worker) noexcept nogil:
    (<InsertionBeam>beam).grow(part)


cdef class InsertionBeam:
    def __init__(self, Orbits problem, double price, Budget budget, bint parallel):
        self.problem, self.price, self.budget, self.parallel = problem, price, budget, parallel
        self.scanners.resize(min(budget.threads, CHUNK) if parallel else 1)

    cdef void begin(
        self, const vector[int]& chosen, int allowance, int width, int longest, uint64_t seed
    ) noexcept nogil:
        # What is left is judged by cycles and by cells, and by cells alone if wildcards abound.
        cdef double by_cells = min(1, BY_CELLS + allowance / (3.0 * max(1, <int>chosen.size())))
        cdef size_t i, pieces
        self.terms.cycle_price = <int>(MOVE * self.price * (1 - by_cells))
        self.terms.cell_price = <int>(MOVE * self.price * by_cells / CELLS_A_CYCLE)
        self.terms.margin = <int>(MOVE * self.price * MARGIN)
        self.terms.scale = <int>(MOVE * self.problem.axes.scale)
        self.terms.luck = 0 if self.problem.axes.costs.empty() else <int>(LUCK * self.terms.scale)
        self.terms.allowance, self.terms.longest, self.terms.seed = allowance, longest, seed
        self.chosen, self.width, self.finished, self.work = chosen, width, False, 0
        self.offsets.assign(1, 0)
        for i in range(chosen.size()):
            pieces = self.problem.orbits[chosen[i]].labels.pieces
            self.offsets.push_back(self.offsets.back() + pieces)
        self.children.clear()

    cdef void plant(self, const vector[int]& path) noexcept nogil:
        cdef Node node
        cdef Cycles cycles
        cdef const Orbit* orbit
        cdef uint8_t* want
        cdef int i, p
        node.path = path
        node.want.resize(self.offsets.back())
        node.status = Status(self.problem.axes.count(path), 0, 0, 0)
        for i in range(<int>self.chosen.size()):
            orbit, want = &self.problem.orbits[self.chosen[i]], &node.want[self.offsets[i]]
            trace(orbit, path, want)
            find_cycles(&cycles, &orbit.labels, want)
            node.status.wrong += cycles.wrong * orbit.stickers
            node.status.need += cycles.need
            for p in range(orbit.labels.pieces):
                node.status.key += want_key(i, p, want[p])
            self.work += NODE_WORK + 4 * path.size()
        self.children.push_back(node)

    cdef bint step(self) noexcept nogil:
        self.promote()
        if self.nodes.empty() or self.budget.over():
            return False
        self.gather()
        self.count = self.pool.size()
        self.children.resize(self.count)
        cdef int64_t work = self.count * (NODE_WORK + self.nodes[0].path.size() // 4)
        self.work += work
        self.parts = self.budget.parts(work, 25 * GRAIN) if self.parallel else 1
        self.budget.spread(self.parts, grow_part, <void*>self)
        return True

    cdef void gather(self) noexcept nogil:
        """Fills the pool with the best candidates."""
        cdef int64_t moves = (self.nodes[0].path.size() + 1) * self.chosen.size()
        cdef size_t selected = 0
        cdef int scans, i
        self.pool.clear()
        self.terms.cutoff, self.terms.quota = INT64_MAX, min(self.width, QUOTA)
        self.first = 0
        while self.first < <int>self.nodes.size() and not self.budget.over():
            self.count = min(CHUNK, max(FIRST_CHUNK if self.parallel else 1, self.first))
            self.count = min(self.count, <int>self.nodes.size() - self.first)
            self.groups = FIRST_CHUNK // self.count if self.parallel and self.first == 0 else 1
            self.groups = max(1, min(self.groups, <int>self.chosen.size()))
            scans = self.count * self.groups
            self.parts = self.budget.parts(self.count * moves, GRAIN) if self.parallel else 1
            self.parts = min(self.parts, scans)
            self.found.resize(max(scans, <int>self.found.size()))
            self.budget.spread(self.parts, scan_part, <void*>self)
            for i in range(scans):
                self.pool.insert(self.pool.end(), self.found[i].begin(), self.found[i].end())
            self.first += self.count
            if self.pool.size() >= max(<size_t>self.width, selected + self.width // 2):
                self.select()
                selected = self.pool.size()
        self.select()
        for i in range(<int>self.scanners.size()):
            self.work += self.scanners[i].work
            self.scanners[i].work = 0

    cdef void scan(self, int part, int worker) noexcept nogil:
        cdef Scanner* scanner = &self.scanners[worker]
        cdef Node* node
        cdef int count = self.count * self.groups, at, i
        for at in range(share(count, part, self.parts), share(count, part + 1, self.parts)):
            scanner.parent = self.first + at // self.groups
            node = &self.nodes[scanner.parent]
            scanner.terms, scanner.status = self.terms, node.status
            scanner.candidates.clear()
            i = at % self.groups
            while i < <int>self.chosen.size() and not self.budget.over():
                scanner.number, scanner.orbit = i, &self.problem.orbits[self.chosen[i]]
                find_insertions(scanner, self.problem.axes, node.path, &node.want[self.offsets[i]])
                i += self.groups
            self.found[at].swap(scanner.candidates)

    cdef void select(self) noexcept nogil:
        cdef size_t kept = 0, i
        self.work += CANDIDATE_WORK * self.pool.size()
        sort(self.pool.begin(), self.pool.end(), &by_outcome)
        for i in range(self.pool.size()):
            if kept == 0 or self.pool[i].status.key != self.pool[kept - 1].status.key:
                self.pool[kept] = self.pool[i]
                kept += 1
        self.pool.resize(kept)
        sort(self.pool.begin(), self.pool.end(), &by_rank)
        if <int>kept >= self.width:
            self.pool.resize(self.width)
            self.terms.cutoff = self.pool.back().rank

    cdef void grow(self, int part) noexcept nogil:
        cdef const Candidate* best
        cdef const Node* parent
        cdef Node* node
        cdef uint8_t* want
        cdef int count = self.count, at
        for at in range(share(count, part, self.parts), share(count, part + 1, self.parts)):
            best, node = &self.pool[at], &self.children[at]
            parent = &self.nodes[best.parent]
            node.history = parent.history
            node.history.push_back(Insertion(self.chosen[best.orbit], best.position, best.rewrite))
            splice(self.problem, parent.path, node.history.back(), node.path)
            node.status = best.status
            node.status.length = self.problem.axes.count(node.path)
            node.want = parent.want
            want = &node.want[self.offsets[best.orbit]]
            trade(&self.problem.orbits[self.chosen[best.orbit]].labels, want, best.p, best.q, best.r)

    cdef void promote(self) noexcept nogil:
        """The children become the beam, but for those that are finished or too long to win."""
        cdef size_t kept = 0, i
        cdef Node* node
        for i in range(self.children.size()):
            node = &self.children[i]
            if node.status.wrong > self.terms.allowance:
                continue
            if node.status.length <= self.terms.longest:
                self.best, self.finished = node[0], True
                self.terms.longest = node.status.length - 1
        self.nodes.resize(max(self.nodes.size(), self.children.size()))
        for i in range(self.children.size()):
            node = &self.children[i]
            if least_length(&self.terms, &node.status) <= self.terms.longest:
                self.nodes[kept].path.swap(node.path)
                self.nodes[kept].want.swap(node.want)
                self.nodes[kept].history.swap(node.history)
                self.nodes[kept].status = node.status
                kept += 1
        self.nodes.resize(kept)


cdef object lease(InsertionBeam beam, int paths, int length):
    cdef int longest = length + LONGEST_WORD * beam.offsets.back() // 2
    return beam.budget.memory.lease(2L * paths * (5L * longest + 4 * sizeof(Candidate)))


cdef int affordable(InsertionBeam beam, double work, int64_t last_step) noexcept nogil:
    """The width at which the steps that are left would use up the work."""
    cdef const Status* status = &beam.pool[0].status
    cdef double left = status.need * (1 - beam.terms.allowance / (status.wrong + 1.0))
    cdef double width = (work - beam.work - last_step) * <double>beam.nodes.size() / last_step
    return <int>max(1, min(width / max(1, left - 1), INT_MAX))


def insert(
    Orbits problem, paths, int allowance, int width, double price, uint64_t seed, double work,
    Budget hurry, Budget budget,
):
    cdef InsertionBeam beam = InsertionBeam(problem, price, budget, True)
    cdef vector[vector[int]] roots
    cdef int64_t before
    cdef size_t i
    for path in paths:
        roots.push_back(from_word(path))
    beam.begin(range(problem.orbits.size()), allowance, width, UNBOUNDED, seed)
    with lease(beam, max(WIDENING * width, len(paths)), max(map(len, paths))), nogil:
        for i in range(roots.size()):
            if not budget.over():
                beam.plant(roots[i])
        before = beam.work
        while beam.step() and not beam.pool.empty():
            beam.width = affordable(beam, work / units(1), beam.work - before)
            beam.width = 1 if hurry.over() else min(beam.width, WIDENING * width)
            beam.children.resize(min(<int>beam.children.size(), WIDENING * beam.width))
            before = beam.work
    budget.check()
    return to_word(beam.best.path) if beam.finished else None, units(beam.work)


def in_turn(
    Orbits problem, word, vector[int] allowances, double price, uint64_t seed, Budget budget
):
    cdef InsertionBeam beam = InsertionBeam(problem, price, budget, False)
    cdef vector[int] chosen = [0]
    cdef int64_t work = 0
    cdef size_t orbit
    beam.best.path, beam.finished = from_word(word), True
    with nogil:
        for orbit in range(allowances.size()):
            chosen[0] = orbit
            beam.begin(chosen, allowances[orbit], 1, UNBOUNDED, seed + orbit)
            beam.plant(beam.best.path)
            while beam.step():
                pass
            work += beam.work
            if not beam.finished:
                break
    budget.check()
    return to_word(beam.best.path) if beam.finished else None, units(work)


def stages(
    Orbits problem, int orbit, int allowance, int width, double price, uint64_t seed, Budget budget
):
    cdef InsertionBeam beam = InsertionBeam(problem, price, budget, False)
    cdef vector[int] nothing
    cdef bint going = True
    stops = []
    beam.begin([orbit], allowance, width, UNBOUNDED, seed)
    beam.plant(nothing)
    with lease(beam, width, 0):
        while going:
            with nogil:
                going = beam.step()
            if going:
                stops.append((beam.nodes[0].status.wrong, to_word(beam.nodes[0].path)))
    budget.check()
    if beam.finished:
        stops.append((allowance, to_word(beam.best.path)))
    return stops, units(beam.work)
