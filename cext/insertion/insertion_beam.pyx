"""A beam over whole paths, in which each step inserts one 3-cycle.

The shared beam cannot serve: its states are rows of one size, and grow only at the path's end.
"""

from cython.parallel cimport prange, threadid
from libc.stdint cimport INT64_MAX, int64_t, uint8_t, uint64_t
from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

from cayleyd.native.axes cimport Axes
from cayleyd.native.budget cimport Budget
from cayleyd.native.machine cimport mix
from cayleyd.native.candidates cimport (
    MOVE, Offer, Scanner, Standing, Terms, rank, seek_cuts, seek_mends, want_key,
)
from cayleyd.native.orbits cimport Orbit, Orbits, trace
from cayleyd.native.residue cimport Rings, find_rings
from cayleyd.native.three_cycle_table cimport spell

import numpy as np

cdef enum:
    QUOTA = 24         # offers kept for each path: trades speed for a greedier beam
    CHUNK = 64         # most paths scanned under one cutoff, which keeps threads out of the result
    GRAIN = 2000       # moves to scan that pay for waking a thread
    KEEP = 8           # finished paths that are returned
    LONGEST_WORD = 16  # a generous mean, for the memory lease

cdef double BY_CELLS = 0.35, CELLS_A_CYCLE = 2.6


cdef struct Node:
    vector[int] path
    vector[uint8_t] want  # the chosen orbits' pieces, end to end
    Standing standing


cdef inline bint by_outcome(const Offer& a, const Offer& b) noexcept nogil:
    if a.standing.key != b.standing.key:
        return a.standing.key < b.standing.key
    return a.rank < b.rank if a.rank != b.rank else a.parent < b.parent


cdef inline bint by_rank(const Offer& a, const Offer& b) noexcept nogil:
    return a.rank < b.rank if a.rank != b.rank else a.standing.key < b.standing.key


cdef object to_word(const vector[int]& path):
    return np.array(<int[:path.size()]><int*>path.data()) if path.size() else np.empty(0, np.int32)


cdef vector[int] from_word(const int[::1] word):
    cdef vector[int] path
    if word.shape[0]:
        path.assign(&word[0], &word[0] + word.shape[0])
    return path


cdef void splice(
    Axes axes, const Orbit* orbit, const vector[int]& path, const Offer* offer, vector[int]& spliced
) noexcept nogil:
    cdef vector[int] word
    cdef int move
    spell(orbit.table, offer.rewrite, word)
    spliced.assign(path.data(), path.data() + offer.position)
    for move in word:
        axes.push(spliced, orbit.spelled[move])
    axes.extend(spliced, path.data() + offer.position, path.size() - offer.position)


cdef class Beam:
    cdef Orbits problem
    cdef Budget budget
    cdef Terms terms
    cdef int width, keep
    cdef vector[int] chosen, offsets
    cdef vector[Node] nodes, children
    cdef vector[Scanner] scanners
    cdef vector[vector[Offer]] found
    cdef vector[Offer] pool
    cdef vector[vector[int]] finished, trail
    cdef vector[int] trail_wrong

    cdef void plant(self, const vector[int]& path) noexcept nogil:
        cdef Node node
        cdef Rings rings
        cdef const Orbit* orbit
        cdef uint8_t* want
        cdef int i, p
        node.path = path
        node.want.resize(self.offsets.back())
        node.standing = Standing(path.size(), 0, 0, 0)
        for i in range(<int>self.chosen.size()):
            orbit, want = &self.problem.orbits[self.chosen[i]], &node.want[self.offsets[i]]
            trace(orbit, path, want)
            find_rings(&rings, &orbit.labels, want)
            node.standing.wrong += rings.wrong * orbit.stickers
            node.standing.need += rings.need
            for p in range(orbit.labels.pieces):
                node.standing.key += want_key(i, p, want[p])
        self.children.push_back(node)

    cdef void run(self, bint trailing) noexcept nogil:
        self.promote()
        while not self.nodes.empty() and not self.budget.over():
            if trailing:
                self.trail.push_back(self.nodes[0].path)
                self.trail_wrong.push_back(self.nodes[0].standing.wrong)
            self.gather()
            self.insert()
            self.promote()

    cdef int team(self, int count) noexcept nogil:
        cdef int64_t moves = (self.nodes[0].path.size() + 1) * self.chosen.size()
        return self.budget.team(count * moves, GRAIN)

    cdef void gather(self) noexcept nogil:
        """Fills the pool with the best offers. Chunks start small, to find a cutoff early."""
        cdef int begin = 0, count, i
        cdef size_t sifted = 0
        self.pool.clear()
        self.terms.cutoff = INT64_MAX
        while begin < <int>self.nodes.size() and not self.budget.over():
            count = min(<int>self.nodes.size() - begin, CHUNK, max(2, begin))
            for i in prange(count, schedule="dynamic", num_threads=self.team(count)):
                self.scan(begin + i, &self.scanners[threadid()], self.found[i])
            for i in range(count):
                self.pool.insert(self.pool.end(), self.found[i].begin(), self.found[i].end())
            begin += count
            if self.pool.size() >= max(<size_t>self.width, sifted + self.width // 2):
                self.sift()
                sifted = self.pool.size()
        self.sift()

    cdef void scan(self, int parent, Scanner* scanner, vector[Offer]& found) noexcept nogil:
        cdef Node* node = &self.nodes[parent]
        cdef int i
        scanner.terms, scanner.standing, scanner.parent = self.terms, node.standing, parent
        scanner.offers.clear()
        for i in range(<int>self.chosen.size()):
            if self.budget.over():
                break
            scanner.number, scanner.orbit = i, &self.problem.orbits[self.chosen[i]]
            seek_mends(scanner, self.problem.axes, node.path, &node.want[self.offsets[i]])
        found.swap(scanner.offers)

    cdef void sift(self) noexcept nogil:
        cdef size_t kept = 0, i
        sort(self.pool.begin(), self.pool.end(), &by_outcome)
        for i in range(self.pool.size()):
            if kept == 0 or self.pool[i].standing.key != self.pool[kept - 1].standing.key:
                self.pool[kept] = self.pool[i]
                kept += 1
        self.pool.resize(kept)
        sort(self.pool.begin(), self.pool.end(), &by_rank)
        if <int>kept >= self.width:
            self.pool.resize(self.width)
            self.terms.cutoff = self.pool.back().rank

    cdef void insert(self) noexcept nogil:
        cdef int count = self.pool.size(), i
        self.children.resize(count)
        for i in prange(count, num_threads=self.team(count // 16)):
            self.grow(&self.pool[i], &self.children[i])

    cdef void grow(self, const Offer* offer, Node* node) noexcept nogil:
        cdef const Node* parent = &self.nodes[offer.parent]
        cdef const Orbit* orbit = &self.problem.orbits[self.chosen[offer.orbit]]
        splice(self.problem.axes, orbit, parent.path, offer, node.path)
        node.standing = offer.standing
        node.standing.length = node.path.size()
        node.want = parent.want
        cdef uint8_t* want = &node.want[self.offsets[offer.orbit]]
        want[offer.p], want[offer.q], want[offer.r] = want[offer.q], want[offer.r], want[offer.p]

    cdef void promote(self) noexcept nogil:
        """The children become the beam, but for those that are finished or too long to win."""
        cdef size_t kept = 0, i
        cdef Node* node
        for i in range(self.children.size()):
            if self.children[i].standing.wrong <= self.terms.allowance:
                self.finish(self.children[i].path)
        self.nodes.resize(max(self.nodes.size(), self.children.size()))
        for i in range(self.children.size()):
            node = &self.children[i]
            if node.standing.wrong > self.terms.allowance and self.may_win(&node.standing):
                self.nodes[kept].path.swap(node.path)
                self.nodes[kept].want.swap(node.want)
                self.nodes[kept].standing = node.standing
                kept += 1
        self.nodes.resize(kept)

    cdef bint may_win(self, const Standing* standing) noexcept nogil:
        """A 3-cycle seldom comes for less than two moves."""
        cdef int cycles = 1 if self.terms.allowance else standing.need
        return self.finished.empty() or standing.length + 2 * cycles < <int>self.finished[0].size()

    cdef void finish(self, const vector[int]& path) noexcept nogil:
        cdef int at = self.finished.size()
        while at > 0 and self.finished[at - 1].size() > path.size():
            at -= 1
        if at < self.keep:
            self.finished.insert(self.finished.begin() + at, path)
            self.finished.resize(min(<int>self.finished.size(), self.keep))


cdef void set_prices(Terms* terms, double price, double wildcards_an_orbit) noexcept:
    """What is left is judged by cycles and by cells, and by cells alone if wildcards abound."""
    cdef double by_cells = min(1, BY_CELLS + wildcards_an_orbit / 3)
    terms.cycle_price = <int>(MOVE * price * (1 - by_cells))
    terms.cell_price = <int>(MOVE * price * by_cells / CELLS_A_CYCLE)


cdef Beam search(
    Orbits problem, paths, chosen, int allowance, int width, double price, uint64_t seed,
    Budget budget, bint trailing,
):
    cdef Beam beam = Beam()
    cdef vector[vector[int]] roots
    cdef size_t i
    beam.problem, beam.budget, beam.width = problem, budget, width
    beam.keep = min(width, KEEP)
    beam.terms = Terms(0, 0, allowance, min(width, QUOTA), 0, seed)
    set_prices(&beam.terms, price, allowance / <double>max(1, len(chosen)))
    beam.chosen = chosen
    beam.offsets.push_back(0)
    for i in chosen:
        beam.offsets.push_back(beam.offsets.back() + problem.orbits[i].labels.pieces)
    beam.scanners.resize(budget.threads)
    beam.found.resize(CHUNK)
    for path in paths:
        roots.push_back(from_word(path))
    longest = max(map(len, paths)) + LONGEST_WORD * beam.offsets.back() // 2
    with budget.memory.lease(2 * max(width, len(paths)) * (4 * longest + 4 * sizeof(Offer))):
        with nogil:
            for i in range(roots.size()):
                if not budget.over():
                    beam.plant(roots[i])
            beam.run(trailing)
    budget.check()
    return beam


def mend(problem, paths, chosen, allowance, width, price, seed, budget):
    cdef Beam beam = search(problem, paths, chosen, allowance, width, price, seed, budget, False)
    return [to_word(beam.finished[i]) for i in range(beam.finished.size())]


def stages(problem, orbit, allowance, width, price, seed, budget):
    nothing = [np.empty(0, np.int32)]
    cdef Beam beam = search(problem, nothing, [orbit], allowance, width, price, seed, budget, True)
    stops = [(beam.trail_wrong[i], to_word(beam.trail[i])) for i in range(beam.trail.size())]
    if not beam.finished.empty():
        stops.append((allowance, to_word(beam.finished[0])))
    return stops


def loosen(Orbits problem, word, int orbit, int cuts, uint64_t seed):
    cdef vector[int] path = from_word(word), spliced
    cdef Scanner scanner
    cdef Offer* best
    cdef Offer* offer
    cdef size_t i
    scanner.orbit = &problem.orbits[orbit]
    with nogil:
        for _ in range(cuts):
            scanner.offers.clear()
            seek_cuts(&scanner, problem.axes, path)
            best = NULL
            for i in range(scanner.offers.size()):
                seed = mix(seed + 1)
                offer = &scanner.offers[i]
                offer.rank = 256 * offer.rewrite.cost + <int>(seed % 1024)  # noise of four moves
                if offer.rewrite.cost < 0 and (not best or offer.rank < best.rank):
                    best = offer
            if not best:
                break
            splice(problem.axes, scanner.orbit, path, best, spliced)
            path.swap(spliced)
    return to_word(path)
