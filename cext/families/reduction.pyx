"""The three phases that reduce a 4x4x4 cube to a 3x3x3, each by IDA* on exact distances.

A phase sees the centres as a *mask*: a bit for each that has one of its colours, and above those a
parity. In the last, the wings stay in two halves of twelve, and it also sees their *pairing*: for
each of the first half, the place of its mate in the second. That is an even permutation.
"""

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy
from libcpp.vector cimport vector

from cayleyd.native.budget cimport Budget, Buffer
from cayleyd.native.machine cimport fetch_and_or, load_shared, lowest_bit, prefetch

import numpy as np

cdef enum:
    PIECES = 24
    EDGES = 12
    MOVES = 27
    PHASES = 3
    LONGEST = 45
    PAIRINGS = 239_500_800
    FAR = 10  # pairings that are so many moves from home, or more, are not told apart
    UNREACHED = 255


cdef packed struct Cube:
    uint8_t centres[PIECES]  # their colours
    uint8_t wings[PIECES]    # their homes. Mates' are EDGES apart
    uint8_t odd              # the corners' parity
    uint8_t origin, length
    uint8_t path[LONGEST]


CUBE = np.dtype(
    [("centres", "u1", PIECES), ("wings", "u1", PIECES), ("odd", "u1"), ("origin", "u1"),
     ("length", "u1"), ("path", "u1", LONGEST)]
)
PAIRING_DEPTH = FAR - 1

cdef uint8_t[1 << EDGES] BITS = [bin(bits).count("1") for bits in range(1 << EDGES)]


cdef struct Descent:
    int phase
    Cube start
    uint8_t path[LONGEST]
    int64_t nodes
    size_t wanted
    vector[Cube] ends


cdef inline uint32_t rank_of(const uint8_t* pairing) noexcept nogil:
    cdef uint32_t rank = 0, seen = 0, bit
    cdef int i
    for i in range(EDGES - 2):
        bit = 1 << pairing[i]
        rank, seen = rank * (EDGES - i) + pairing[i] - BITS[seen & (bit - 1)], seen | bit
    return rank


cdef bint is_odd(const uint8_t* items, int count, int modulus) noexcept nogil:
    cdef int i, j, inversions = 0
    for i in range(count):
        for j in range(i):
            inversions += items[j] % modulus > items[i] % modulus
    return inversions & 1


cdef bint find_pairing(const uint8_t* wings, uint8_t* pairing) noexcept nogil:
    """False unless each half has a wing of every edge, in an even permutation."""
    cdef uint8_t[EDGES] places
    cdef int i, edges = 0
    for i in range(EDGES):
        edges |= 1 << wings[i] % EDGES
    if edges != (1 << EDGES) - 1:
        return False
    for i in range(EDGES):
        places[wings[EDGES + i] % EDGES] = i
    for i in range(EDGES):
        pairing[i] = places[wings[i] % EDGES]
    return not is_odd(pairing, EDGES, EDGES)


@cython.final
cdef class Reduction:
    cdef uint8_t centres[MOVES][PIECES]
    cdef uint8_t wings[MOVES][PIECES]
    cdef uint8_t targets[MOVES][PIECES]  # where each wing goes
    cdef uint8_t odd[MOVES]
    cdef uint32_t follows[MOVES + 1]
    cdef uint32_t allowed[PHASES + 1]
    cdef uint32_t colours[PHASES]
    cdef uint32_t flips[PHASES][MOVES]
    cdef uint32_t moved[MOVES][3][256]  # by each byte of a mask
    cdef Buffer masks     # by phase and mask but its lowest bit, one more than the distance
    cdef Buffer pairings  # four bits each: FAR less the distance

    def __init__(self, centres, wings, odd, follows, allowed, colours, memory):
        cdef int move, cell, bits
        self.centres, self.wings, self.targets = centres, wings, wings.argsort()
        self.odd, self.follows, self.allowed, self.colours = odd, follows, allowed, colours
        self.masks, self.pairings = Buffer(memory, PHASES << PIECES), Buffer(memory, PAIRINGS // 2)
        for move in range(MOVES):
            self.flips[1][move] = is_odd(self.wings[move], PIECES, PIECES) << PIECES
            self.flips[2][move] = (self.odd[move] ^ is_odd(self.wings[move], EDGES, EDGES)) << PIECES
            for cell in range(PIECES):
                for bits in range(256):
                    if bits >> self.centres[move][cell] % 8 & 1:
                        self.moved[move][self.centres[move][cell] // 8][bits] |= 1 << cell

    @property
    def nbytes(self):
        return self.masks.size + self.pairings.size

    def measure_centres(self, int phase, vector[uint32_t] masks, Budget budget not None):
        cdef size_t next = 0
        cdef uint32_t mask, child, moves
        with nogil:
            for mask in masks:
                self.entry(phase, mask)[0] = 1
            while next < masks.size() and (next % 4096 or not budget.over()):
                mask, moves, next = masks[next], self.allowed[phase], next + 1
                while moves:
                    child, moves = self.after(phase, lowest_bit(moves), mask), moves & (moves - 1)
                    if not self.entry(phase, child)[0]:
                        self.entry(phase, child)[0] = self.entry(phase, mask)[0] + 1
                        masks.push_back(child)
        budget.check()
        return np.array(<uint32_t[:masks.size()]>masks.data())

    def spread_pairings(self, const uint8_t[:, ::1] pairings, int depth):
        cdef vector[uint8_t] fresh
        cdef uint8_t children[MOVES][EDGES]
        cdef uint32_t[MOVES] ranks
        cdef uint64_t* words = <uint64_t*>self.pairings.data
        cdef uint32_t moves, shift
        cdef int64_t row
        cdef int i, count
        if depth == 1:
            words[0] |= FAR
        with nogil:
            for row in range(pairings.shape[0]):
                moves, count = self.allowed[2], 0
                while moves:
                    self.pair_anew(lowest_bit(moves), &pairings[row, 0], children[count])
                    ranks[count], moves = rank_of(children[count]), moves & (moves - 1)
                    prefetch(words + ranks[count] // 16)
                    count += 1
                for i in range(count):
                    shift = 4 * (ranks[i] % 16)
                    if load_shared(words + ranks[i] // 16) >> shift & 15:
                        continue
                    if not fetch_and_or(words + ranks[i] // 16, <uint64_t>(FAR - depth) << shift) >> shift & 15:
                        if depth < FAR - 1:
                            fresh.insert(fresh.end(), &children[i][0], &children[i][0] + EDGES)
        return np.frombuffer((<char*>fresh.data())[: fresh.size()], np.uint8).reshape(-1, EDGES)

    def bounds(self, int phase, cubes):
        cdef const uint8_t[:, ::1] rows = cubes.view(np.uint8).reshape(-1, sizeof(Cube))
        cdef uint8_t[EDGES] pairing
        cdef int64_t[::1] bounds = np.empty(rows.shape[0], np.int64)
        cdef const Cube* cube
        cdef int64_t row
        for row in range(rows.shape[0]):
            cube = <const Cube*>&rows[row, 0]
            bounds[row] = self.distance(phase, self.mask_of(phase, cube))
            if phase == 2 and find_pairing(cube.wings, pairing):
                bounds[row] = max(bounds[row], self.pairing_distance(rank_of(pairing)))
            bounds[row] += cube.length
        return np.asarray(bounds)

    def ends(self, int phase, cubes, int length, size_t wanted, Budget budget not None):
        cdef const uint8_t[:, ::1] rows = cubes.view(np.uint8).reshape(-1, sizeof(Cube))
        cdef Descent descent
        cdef Cube* start = &descent.start
        cdef uint8_t[PIECES] wings
        cdef int64_t row
        descent.phase, descent.nodes, descent.wanted = phase, 0, wanted
        with nogil:
            for row in range(rows.shape[0] if length <= LONGEST else 0):
                memcpy(start, &rows[row, 0], sizeof(Cube))
                memcpy(wings, start.wings, PIECES)
                if phase == 2:
                    find_pairing(start.wings, wings)
                self.descend(
                    &descent, self.mask_of(phase, start), wings, 0, length - start.length,
                    start.path[start.length - 1] if start.length else MOVES, budget,
                )
        budget.check()
        found = (<char*>descent.ends.data())[: descent.ends.size() * sizeof(Cube)]
        return np.frombuffer(found, CUBE), descent.nodes

    cdef void descend(
        self, Descent* descent, uint32_t mask, const uint8_t* wings, int taken, int left, int last,
        Budget budget,
    ) noexcept nogil:
        """`wings` is the pairing in the last phase. No phase ends with a move of the next."""
        cdef int phase = descent.phase, move, i, count = 0
        cdef uint32_t moves = self.allowed[phase] & self.follows[last]
        cdef uint8_t children[MOVES][PIECES]
        cdef uint32_t[MOVES] masks, ranks, kept
        if left == 0:
            if phase != 1 or find_pairing(wings, children[0]):
                descent.ends.push_back(self.played(descent, taken))
            return
        descent.nodes += 1
        if left > 5 and budget.over():
            return
        moves &= ~self.allowed[phase + 1] if left == 1 else moves
        while moves:
            move, moves = lowest_bit(moves), moves & (moves - 1)
            masks[count], kept[count] = self.after(phase, move, mask), move
            count += self.distance(phase, masks[count]) < left
        for i in range(count if phase == 2 else 0):
            self.pair_anew(kept[i], wings, children[i])
            ranks[i] = rank_of(children[i]) if left <= FAR else 0
            prefetch(<uint8_t*>self.pairings.data + ranks[i] // 2)
        for i in range(count):
            if phase == 1:
                gather(wings, self.wings[kept[i]], children[i])
            if (phase < 2 or self.pairing_distance(ranks[i]) < left) and descent.ends.size() < descent.wanted:
                descent.path[taken] = kept[i]
                self.descend(descent, masks[i], children[i], taken + 1, left - 1, kept[i], budget)

    cdef Cube played(self, const Descent* descent, int taken) noexcept nogil:
        cdef Cube cube = descent.start, before
        cdef int i, move
        for i in range(taken):
            before, move = cube, descent.path[i]
            gather(before.centres, self.centres[move], cube.centres)
            gather(before.wings, self.wings[move], cube.wings)
            cube.odd ^= self.odd[move]
            cube.path[cube.length], cube.length = move, cube.length + 1
        return cube

    cdef uint32_t mask_of(self, int phase, const Cube* cube) noexcept nogil:
        """The second phase's parity is the wings'. The third's is the edges' against the corners'."""
        cdef uint32_t mask = 0
        cdef int cell
        for cell in range(PIECES):
            mask |= (self.colours[phase] >> cube.centres[cell] & 1) << cell
        if phase == 1:
            mask |= is_odd(cube.wings, PIECES, PIECES) << PIECES
        elif phase == 2:
            mask |= (cube.odd ^ is_odd(cube.wings, EDGES, EDGES)) << PIECES
        return mask

    cdef inline uint32_t after(self, int phase, int move, uint32_t mask) noexcept nogil:
        return (
            self.moved[move][0][mask & 255] | self.moved[move][1][mask >> 8 & 255]
            | self.moved[move][2][mask >> 16 & 255] | mask & 1 << PIECES ^ self.flips[phase][move]
        )

    cdef inline uint8_t* entry(self, int phase, uint32_t mask) noexcept nogil:
        return <uint8_t*>self.masks.data + (phase << PIECES | mask >> 1)

    cdef inline int distance(self, int phase, uint32_t mask) noexcept nogil:
        return (self.entry(phase, mask)[0] - 1) & UNREACHED

    cdef inline int pairing_distance(self, uint32_t rank) noexcept nogil:
        return FAR - ((<uint64_t*>self.pairings.data)[rank // 16] >> 4 * (rank % 16) & 15)

    cdef inline void pair_anew(self, int move, const uint8_t* pairing, uint8_t* child) noexcept nogil:
        cdef int i
        for i in range(EDGES):
            child[i] = self.targets[move][EDGES + pairing[self.wings[move][i]]] - EDGES


cdef inline void gather(const uint8_t* pieces, const uint8_t* sources, uint8_t* moved) noexcept nogil:
    cdef int i
    for i in range(PIECES):
        moved[i] = pieces[sources[i]]
