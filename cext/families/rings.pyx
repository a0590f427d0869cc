"""Annealing of paths on two crossing rings, by inserting commutators anywhere in them.

A cursor walks along the path. There, each cell has a label, from the start played forward, and a
wanted label, from the goal played backward. With `u` and `v` the rings, `u^a v^b u^-a v^-b` cycles
just three cells at each crossing, so what it mends and what it costs are known in constant time.
It often costs nothing: it may only move some turns of one ring past some of the other.

A ring is a tape that lies still while its crossings travel. The pieces at the crossings are held
apart from both tapes, and a turn puts them down on one and picks others up.
"""

cimport cython
from libc.math cimport log
from libc.stdint cimport int32_t, int64_t, uint16_t, uint64_t
from libc.stdlib cimport abs
from libcpp.vector cimport vector

from cayleyd.native.budget cimport Budget
from cayleyd.native.machine cimport mix

import numpy as np

cdef enum:
    DRAWS = 1024  # entries in each table of random draws
    TRIES = 8     # short commutators tried at each place in the path, in one sweep
    AIMING = 8    # one sweep in this many also aims at wrong cells, which it must first look for
    AIMED = 24

cdef double MEAN_TURN = 2.5  # longer turns reach more cells, but are seldom worth their moves


cdef struct Cell:
    uint16_t label, wanted


cdef struct Turn:
    int32_t ring, amount


cdef inline int differs(uint16_t label, Cell* cell) noexcept nogil:
    return label != cell.wanted


cdef inline int leading(vector[Turn]& turns, int ring, size_t depth) noexcept nogil:
    """The amount of the turn that lies `depth` from the cursor, if it is one of `ring`."""
    if turns.size() <= depth or turns[turns.size() - 1 - depth].ring != ring:
        return 0
    return turns[turns.size() - 1 - depth].amount


@cython.final
cdef class RingPath:
    cdef vector[Cell] tapes[2]
    cdef int sizes[2]
    cdef int gaps[2]       # from the first crossing to the second
    cdef int offsets[2]    # where on each tape the first crossing is
    cdef Cell held[2]
    cdef vector[int] strays[2]  # the places on each tape that were wrong when last looked for
    cdef vector[Turn] before, after  # stacks that meet at the cursor
    cdef vector[Turn] best
    cdef readonly int length, wrong
    cdef int wildcards, best_length
    cdef uint64_t draws
    cdef int amounts[DRAWS]
    cdef float luck[DRAWS]

    def __init__(self, rings, start, goal, int wildcards, turns, uint64_t seed):
        cdef int ring, amount, i
        crossings = np.flatnonzero(np.isin(rings[0], rings[1]))
        for ring in range(2):
            self.sizes[ring] = len(rings[ring])
            self.gaps[ring] = np.flatnonzero(rings[ring] == rings[0][crossings[1]])[0]
            for label, wanted in zip(start[rings[ring]].tolist(), goal[rings[ring]].tolist()):
                self.tapes[ring].push_back(Cell(label, wanted))
        self.held[0], self.held[1] = self.tapes[0][0], self.tapes[0][self.gaps[0]]
        self.wildcards, self.draws, self.best_length = wildcards, mix(seed), -1
        for i in range(DRAWS):
            self.luck[i] = -log((i + 0.5) / DRAWS)
            amount = 1 + <int>((MEAN_TURN - 0.5) * self.luck[i])
            if i % 16 < 2:
                amount = 1 + self.draw() % (min(self.sizes[0], self.sizes[1]) // 2)
            self.amounts[i] = amount if i % 2 else -amount
        self.append(0, 0)  # counts the wrong cells, even if there are no turns
        for ring, amount in turns:
            self.append(ring, amount)
        self.keep_if_best()

    cdef inline uint64_t draw(self) noexcept nogil:
        self.draws += 0x9E3779B97F4A7C15ULL
        return mix(self.draws)

    cdef inline Cell* cell(self, int ring, int place) noexcept nogil:
        """That at `place` after the first crossing, for a place within one lap either way."""
        cdef int size = self.sizes[ring]
        place += self.offsets[ring]
        place += size if place < 0 else 0
        place -= size if place >= size else 0
        place -= size if place >= size else 0
        return &self.tapes[ring][place]

    cdef void put_down(self, int ring) noexcept nogil:
        self.cell(ring, 0)[0] = self.held[0]
        self.cell(ring, self.gaps[ring])[0] = self.held[1]

    cdef void pick_up(self, int ring) noexcept nogil:
        self.held[0], self.held[1] = self.cell(ring, 0)[0], self.cell(ring, self.gaps[ring])[0]

    cdef void turn(self, int ring, int amount) noexcept nogil:
        cdef int size = self.sizes[ring]
        self.put_down(ring)
        self.offsets[ring] = (self.offsets[ring] + amount % size + size) % size
        self.pick_up(ring)

    cdef void push(self, vector[Turn]& turns, int ring, int amount) noexcept nogil:
        cdef int joined = leading(turns, ring, 0)
        if joined:
            turns.pop_back()
        self.length += abs(joined + amount) - abs(joined)
        if joined + amount:
            turns.push_back(Turn(ring, joined + amount))

    cdef void advance(self) noexcept nogil:
        cdef Turn turn = self.after.back()
        cdef int step = 1 if turn.amount > 0 else -1
        self.push(self.after, turn.ring, -step)
        self.push(self.before, turn.ring, step)
        self.turn(turn.ring, step)

    cdef void rewind(self) noexcept nogil:
        cdef Turn turn
        while not self.before.empty():
            turn = self.before.back()
            self.push(self.before, turn.ring, -turn.amount)
            self.push(self.after, turn.ring, turn.amount)
            self.turn(turn.ring, -turn.amount)

    cdef void cancel_at_cursor(self) noexcept nogil:
        cdef Turn turn
        while not self.after.empty():
            turn = self.after.back()
            if leading(self.before, turn.ring, 0) * <int64_t>turn.amount >= 0:
                return
            self.advance()

    cdef void append(self, int ring, int amount) noexcept nogil:
        """Plays a turn with the cursor at the path's end, where the wanted labels stay put."""
        cdef int i, size = self.sizes[ring], shift = (amount % size + size) % size
        self.put_down(ring)
        cdef vector[Cell] old = self.tapes[ring]
        for i in range(size):
            self.tapes[ring][i].label = old[i + shift - (size if i + shift >= size else 0)].label
        self.pick_up(ring)
        self.push(self.before, ring, amount)
        self.wrong = -differs(self.held[0].label, self.held)  # both tapes will count the crossings
        self.wrong -= differs(self.held[1].label, self.held + 1)
        for ring in range(2):
            self.put_down(ring)
            for i in range(self.sizes[ring]):
                self.wrong += differs(self.tapes[ring][i].label, &self.tapes[ring][i])

    cdef inline int excess(self, int wrong) noexcept nogil:
        return max(0, wrong - self.wildcards)

    cdef void keep_if_best(self) noexcept nogil:
        if self.wrong <= self.wildcards and not 0 <= self.best_length <= self.length:
            self.best, self.best_length = self.before, self.length
            self.best.insert(self.best.end(), self.after.rbegin(), self.after.rend())

    cdef inline bint is_plain(self, int ring, int amount) noexcept nogil:
        """Whether a turn keeps the crossings off each other's places, as the 3-cycles need."""
        cdef int size = self.sizes[ring], gap = self.gaps[ring]
        return 0 < abs(amount) < size and abs(amount) != gap and abs(amount) != size - gap

    cdef void try_nearby(self, float heat, float price) noexcept nogil:
        cdef uint64_t bits = self.draw()
        cdef int u = bits & 1, ahead = leading(self.after, 1 - u, 0)
        cdef int a = self.amounts[(bits >> 8) % DRAWS], b = self.amounts[(bits >> 24) % DRAWS]
        self.try_commutator(u, a, ahead if ahead and bits & 6 else b, heat, price)

    cdef void find_strays(self) noexcept nogil:
        cdef int ring, place, size
        cdef Cell* tape
        for ring in range(2):
            self.put_down(ring)
            self.strays[ring].clear()
            tape, size = self.tapes[ring].data(), self.sizes[ring]
            for place in range(size):
                if tape[place].label != tape[place].wanted:
                    self.strays[ring].push_back(place)

    cdef inline int aim(self, int ring, int side) noexcept nogil:
        """The turn that brings a wrong cell to a crossing: the shorter for two random cells."""
        cdef uint64_t bits = self.draw()
        cdef int amount, best = self.sizes[ring], size = self.sizes[ring]
        for _ in range(2 if self.strays[ring].size() else 0):
            amount = self.strays[ring][(bits & 0xFFFF) * self.strays[ring].size() >> 16]
            amount -= self.offsets[ring] + side * self.gaps[ring]
            amount += size if 2 * amount < -size else 0
            amount += size if 2 * amount < -size else 0
            amount -= size if 2 * amount > size else 0
            best, bits = amount if abs(amount) < abs(best) else best, bits >> 16
        return best

    cdef void try_aimed(self, float heat, float price) noexcept nogil:
        cdef uint64_t bits = self.draw()
        cdef int u = bits & 1, side = bits >> 1 & 1, a = self.aim(u, side)
        cdef int b = self.aim(1 - u, side) if bits & 4 else self.amounts[(bits >> 8) % DRAWS]
        if bits & 8:
            self.try_commutator(u, a, b, heat, price)
        else:
            self.try_commutator(1 - u, b, a, heat, price)

    cdef inline void try_commutator(
        self, int u, int a, int b, float heat, float price
    ) noexcept nogil:
        cdef int v = 1 - u, side, wrong = self.wrong
        cdef int behind = leading(self.before, u, 0), ahead = leading(self.after, v, 0)
        cdef int beyond = leading(self.after, u, 1)
        if not (self.is_plain(u, a) and self.is_plain(v, b)):
            return
        cdef int longer = abs(behind + a) - abs(behind) + abs(b) + abs(ahead - b) - abs(ahead)
        longer += abs(beyond - a) - abs(beyond) if b == ahead else abs(a)
        cdef Cell* cycles[2][3]
        cdef Cell** cycle
        for side in range(2):
            cycle = cycles[side]
            cycle[0] = self.held + side
            cycle[1] = self.cell(u, side * self.gaps[u] + a)
            cycle[2] = self.cell(v, side * self.gaps[v] + b)
            wrong += mended(cycle[0], cycle[1]) + mended(cycle[1], cycle[2])
            wrong += mended(cycle[2], cycle[0])
        cdef float worse = longer + price * (self.excess(wrong) - self.excess(self.wrong))
        if worse > heat * self.luck[self.draw() % DRAWS]:
            return
        for side in range(2):
            cycle = cycles[side]
            cycle[0].label, cycle[1].label, cycle[2].label = (
                cycle[1].label, cycle[2].label, cycle[0].label
            )
        self.wrong = wrong
        self.push(self.before, u, a)
        self.push(self.before, v, b)
        self.push(self.before, u, -a)
        self.push(self.before, v, -b)
        self.cancel_at_cursor()
        self.keep_if_best()

    cdef void try_ending(self, float heat, float price) noexcept nogil:
        """Commutators keep how far each ring turns in all. Only this changes it."""
        cdef uint64_t bits = self.draw()
        cdef int ring = bits & 1, amount = 1 if bits & 2 else -1
        cdef int length = self.length, excess = self.excess(self.wrong)
        self.append(ring, amount)
        cdef float worse = self.length - length + price * (self.excess(self.wrong) - excess)
        if worse > heat * self.luck[(bits >> 40) % DRAWS]:
            self.append(ring, -amount)
        self.keep_if_best()

    cdef int64_t sweep(self, float heat, float price) noexcept nogil:
        cdef int64_t tries = 0
        cdef bint aiming = self.draw() % AIMING == 0
        self.rewind()
        while True:
            for _ in range(TRIES):
                self.try_nearby(heat, price)
            tries += TRIES + 2
            if aiming:
                self.find_strays()
                for _ in range(AIMED):
                    self.try_aimed(heat, price)
                tries += AIMED + self.sizes[0] // 8
            if self.after.empty():
                break
            self.advance()
        self.try_ending(heat, price)
        return tries + self.sizes[0]

    def anneal(self, int64_t tries, float heat, float price, Budget budget not None):
        with nogil:
            while tries > 0 and not budget.over():
                tries -= self.sweep(heat, price)
        budget.check()

    @property
    def turns(self):
        return [(turn.ring, turn.amount) for turn in self.before]

    @property
    def shortest(self):
        return None if self.best_length < 0 else [(turn.ring, turn.amount) for turn in self.best]


cdef inline int mended(Cell* cell, Cell* source) noexcept nogil:
    """The change in wrong cells when `cell` takes the label of `source`."""
    return differs(source.label, cell) - differs(cell.label, cell)
