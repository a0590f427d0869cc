"""Annealing of paths on two crossing rings, by inserting commutators anywhere in them.

A cursor walks along the path. There, each cell has a label, from the start played forward, and a
wanted label, from the goal played backward. With `u` and `v` the rings, `u^a v^b u^-a v^-b` cycles
just three cells at each crossing, so what it solves and what it costs are known in constant time.
It often costs nothing: it may only move some turns of one ring past some of the other.

A ring is a tape that lies still while its crossings travel. The pieces at the crossings are held
apart from both tapes, and a turn puts them down on one and picks others up.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint16_t, uint64_t
from libc.stdlib cimport abs
from libcpp.vector cimport vector

from cayleyd.native.population cimport Chain
from cayleyd.native.random cimport draw

import numpy as np

cdef enum:
    DRAWS = 1024  # entries in each table of random draws
    TRIES = 8     # short commutators tried at each place in the path, in one sweep
    AIMING = 8    # one sweep in this many also aims at wrong cells, which it must first look for
    AIMED = 12

cdef double MEAN_TURN = 2.5  # longer turns reach more cells, but are seldom worth their moves
cdef double TRY_WORK = 22e-9
cdef float[DRAWS] luck = (-np.log((np.arange(DRAWS) + 0.5) / DRAWS)).tolist()


cdef struct Cell:
    uint16_t label, wanted


cdef struct Turn:
    int32_t ring, amount


cdef inline int differs(uint16_t label, Cell* cell) noexcept nogil:
    return label != cell.wanted


cdef inline int leading(vector[Turn]& turns, int ring) noexcept nogil:
    """The amount of the turn at the cursor, if it is one of `ring`."""
    return 0 if turns.empty() or turns.back().ring != ring else turns.back().amount


cdef inline void note(vector[Turn]& turns, size_t depth, int* amounts) noexcept nogil:
    """Each ring's amount in the turn that lies `depth` from the cursor."""
    amounts[0] = amounts[1] = 0
    if depth < turns.size():
        amounts[turns[turns.size() - 1 - depth].ring] = turns[turns.size() - 1 - depth].amount


@cython.final
cdef class RingPath(Chain):
    cdef vector[Cell] tapes[2]
    cdef vector[Cell] spare
    cdef vector[uint16_t] places[2]  # four laps of each tape, which spare a division
    cdef int sizes[2]
    cdef int gaps[2]       # from the first crossing to the second
    cdef int offsets[2]    # where on each tape the first crossing is
    cdef Cell held[2]
    cdef vector[int] strays[2]  # the places on each tape that were wrong when last looked for
    cdef int stray_counts[2]
    cdef vector[Turn] before, after  # stacks that meet at the cursor
    cdef int[2] behind, ahead, beyond  # by ring: the turn before the cursor, and the two after it
    cdef vector[Turn] best
    cdef readonly int length, wrong
    cdef int wildcards, best_length
    cdef int dearest  # turn: 1 where any amount is one move
    cdef uint64_t draws
    cdef int amounts[DRAWS]
    cdef int endings[2]    # the amounts by which the last turn may change

    def __init__(
        self, rings, start, goal, int wildcards, bint even, turns, uint64_t seed, bint jumps=False
    ):
        cdef int ring, amount, i
        self.dearest = 1 if jumps else 1 << 30
        crossing = max(set(rings[0].tolist()).intersection(rings[1].tolist()) - {rings[0][0]})
        for ring in range(2):
            self.sizes[ring] = len(rings[ring])
            self.gaps[ring] = rings[ring].tolist().index(crossing)
            self.places[ring] = list(range(self.sizes[ring])) * 4
            self.strays[ring].resize(self.sizes[ring])
            self.endings[ring] = 2 if even and self.sizes[ring] % 2 == 0 else 1
            for label, wanted in zip(start[rings[ring]].tolist(), goal[rings[ring]].tolist()):
                self.tapes[ring].push_back(Cell(label, wanted))
        self.held[0], self.held[1] = self.tapes[0][0], self.tapes[0][self.gaps[0]]
        self.wildcards, self.draws, self.best_length = wildcards, seed, -1
        for i in range(DRAWS):
            amount = 1 + <int>((MEAN_TURN - 0.5) * luck[i])
            if jumps or i % 16 < 2:
                amount = 1 + draw(&self.draws) % (min(self.sizes[0], self.sizes[1]) // 2)
            self.amounts[i] = amount if i % 2 else -amount
        for ring, amount in turns:
            self.append(ring, amount)
        self.count_wrong()
        self.keep_if_best()

    cdef inline Cell* cell(self, int ring, int place) noexcept nogil:
        """That at `place` after the first crossing, for a place within one lap either way."""
        cdef int size = self.sizes[ring]
        place += self.offsets[ring]
        return &self.tapes[ring][self.places[ring][place + size]]

    cdef void put_down(self, int ring) noexcept nogil:
        self.cell(ring, 0)[0] = self.held[0]
        self.cell(ring, self.gaps[ring])[0] = self.held[1]

    cdef void pick_up(self, int ring) noexcept nogil:
        self.held[0], self.held[1] = self.cell(ring, 0)[0], self.cell(ring, self.gaps[ring])[0]

    cdef void turn(self, int ring, int amount) noexcept nogil:
        cdef int size = self.sizes[ring], offset = self.offsets[ring] + amount
        self.put_down(ring)
        self.offsets[ring] = offset if 0 <= offset < size else (offset % size + size) % size
        self.pick_up(ring)

    cdef inline int moves(self, int amount) noexcept nogil:
        return min(abs(amount), self.dearest)

    cdef void push(self, vector[Turn]& turns, int ring, int amount) noexcept nogil:
        cdef int joined = leading(turns, ring)
        if joined:
            turns.pop_back()
        amount += joined
        if self.dearest == 1 and 2 * abs(amount) > self.sizes[ring]:
            amount += self.sizes[ring] if amount < 0 else -self.sizes[ring]
        self.length += self.moves(amount) - self.moves(joined)
        if amount:
            turns.push_back(Turn(ring, amount))

    cdef void advance(self) noexcept nogil:
        cdef Turn turn = self.after.back()
        cdef int step = turn.amount if self.dearest == 1 else 1 if turn.amount > 0 else -1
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
        cdef int64_t product
        while not self.after.empty():
            turn = self.after.back()
            product = leading(self.before, turn.ring) * <int64_t>turn.amount
            if product == 0 or (product > 0 and self.dearest > 1):
                return
            self.advance()

    cdef void append(self, int ring, int amount) noexcept nogil:
        """Plays a turn with the cursor at the path's end, where the wanted labels stay put."""
        cdef int i, size = self.sizes[ring], shift = (amount % size + size) % size
        self.put_down(ring)
        self.spare = self.tapes[ring]
        for i in range(size - shift):
            self.tapes[ring][i].label = self.spare[i + shift].label
        for i in range(shift):
            self.tapes[ring][size - shift + i].label = self.spare[i].label
        self.pick_up(ring)
        self.push(self.before, ring, amount)

    cdef void count_wrong(self) noexcept nogil:
        cdef int ring, i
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
        amount = abs(amount)
        return amount != 0 and amount != gap and amount != size - gap

    cdef inline void look_around(self) noexcept nogil:
        note(self.before, 0, self.behind)
        note(self.after, 0, self.ahead)
        note(self.after, 1, self.beyond)

    cdef inline void try_nearby(self, float heat, float price) noexcept nogil:
        cdef uint64_t bits = draw(&self.draws)
        cdef int u = bits & 1, ahead = self.ahead[1 - u]
        cdef int a = self.amounts[(bits >> 8) % DRAWS], b = self.amounts[(bits >> 24) % DRAWS]
        b += (ahead - b) * ((ahead != 0) & (bits & 6 != 0))
        self.try_commutator(u, a, b, heat * luck[(bits >> 40) % DRAWS], price)

    cdef void find_strays(self) noexcept nogil:
        cdef int ring, place, count
        cdef Cell* tape
        cdef int* strays
        for ring in range(2):
            self.put_down(ring)
            tape, strays, count = self.tapes[ring].data(), self.strays[ring].data(), 0
            for place in range(self.sizes[ring]):
                strays[count] = place
                count += tape[place].label != tape[place].wanted
            self.stray_counts[ring] = count

    cdef inline int aim(self, int ring, int side) noexcept nogil:
        """The turn that brings a wrong cell to a crossing: the shorter for two random cells."""
        cdef uint64_t bits = draw(&self.draws)
        cdef int amount, best = self.sizes[ring], size = self.sizes[ring]
        for _ in range(2 if self.stray_counts[ring] else 0):
            amount = self.strays[ring][(bits & 0xFFFF) * self.stray_counts[ring] >> 16]
            amount -= self.offsets[ring] + side * self.gaps[ring]
            amount = self.places[ring][amount + 2 * size + size // 2] - size // 2
            best, bits = amount if abs(amount) < abs(best) else best, bits >> 16
        return best

    cdef void try_aimed(self, float heat, float price) noexcept nogil:
        cdef uint64_t bits = draw(&self.draws)
        cdef int u = bits & 1, side = bits >> 1 & 1, a = self.aim(u, side)
        cdef int b = self.aim(1 - u, side) if bits & 4 else self.amounts[(bits >> 8) % DRAWS]
        self.try_commutator(u, a, b, heat * luck[(bits >> 40) % DRAWS], price)
        self.try_commutator(1 - u, b, a, heat * luck[(bits >> 50) % DRAWS], price)

    cdef inline void try_commutator(
        self, int u, int a, int b, float slack, float price
    ) noexcept nogil:
        """Inserts it if the energy rises by at most `slack`. Nearly all fail, on one branch."""
        cdef int v = 1 - u, side, wrong = self.wrong
        cdef int behind = self.behind[u], ahead = self.ahead[v]
        cdef int beyond = self.beyond[u] * (b == ahead)
        cdef int longer = self.moves(behind + a) - self.moves(behind) + self.moves(b)
        longer += self.moves(ahead - b) - self.moves(ahead) + self.moves(beyond - a) - self.moves(beyond)
        if (abs(a) >= self.sizes[u]) | (abs(b) >= self.sizes[v]):
            return
        cdef Cell* cycles[2][3]
        cdef Cell** cycle
        for side in range(2):
            cycle = cycles[side]
            cycle[0] = self.held + side
            cycle[1] = self.cell(u, side * self.gaps[u] + a)
            cycle[2] = self.cell(v, side * self.gaps[v] + b)
            wrong += solved(cycle[0], cycle[1]) + solved(cycle[1], cycle[2])
            wrong += solved(cycle[2], cycle[0])
        if longer + price * (self.excess(wrong) - self.excess(self.wrong)) > slack:
            return
        if not (self.is_plain(u, a) and self.is_plain(v, b)):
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
        self.look_around()
        self.keep_if_best()

    cdef void try_ending(self, float heat, float price) noexcept nogil:
        """Commutators keep how far each ring turns in all. Only this changes it."""
        cdef uint64_t bits = draw(&self.draws)
        cdef int ring = bits & 1, amount = self.endings[ring] * (1 if bits & 2 else -1)
        cdef int length = self.length, wrong = self.wrong, excess = self.excess(wrong)
        self.append(ring, amount)
        self.count_wrong()
        cdef float worse = self.length - length + price * (self.excess(self.wrong) - excess)
        if worse > heat * luck[(bits >> 40) % DRAWS]:
            self.append(ring, -amount)
            self.wrong = wrong
        self.keep_if_best()

    cdef double sweep(self, float heat, float price) noexcept nogil:
        cdef int64_t tries = 0
        cdef bint aiming = draw(&self.draws) % AIMING == 0
        self.rewind()
        while True:
            self.look_around()
            for _ in range(TRIES):
                self.try_nearby(heat, price)
            tries += TRIES + 2
            if aiming:
                self.find_strays()
                for _ in range(AIMED):
                    self.try_aimed(heat, price)
                tries += 3 * AIMED + self.sizes[0] // 8
            if self.after.empty():
                break
            self.advance()
        self.try_ending(heat, price)
        return (tries + self.sizes[0] // 4) * TRY_WORK

    def energy(self, double price):
        return self.length + price * self.excess(self.wrong)

    def imitate(self, RingPath other not None):
        cdef int i
        for i in range(2):
            self.tapes[i], self.offsets[i] = other.tapes[i], other.offsets[i]
            self.held[i] = other.held[i]
        self.before, self.after = other.before, other.after
        self.length, self.wrong = other.length, other.wrong

    @property
    def word(self):
        return spelled(self.before)

    @property
    def least(self):
        return self.best_length

    @property
    def shortest(self):
        return None if self.best_length < 0 else spelled(self.best)


cdef object spelled(const vector[Turn]& turns):
    cdef vector[int32_t] moves
    cdef size_t i
    for i in range(turns.size()):
        moves.resize(moves.size() + abs(turns[i].amount), 2 * turns[i].ring + (turns[i].amount < 0))
    return np.frombuffer(bytearray((<char*>moves.data())[: 4 * moves.size()]), np.int32)


cdef inline int solved(Cell* cell, Cell* source) noexcept nogil:
    """The change in wrong cells when `cell` takes the label of `source`."""
    return differs(source.label, cell) - differs(cell.label, cell)
