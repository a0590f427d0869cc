"""Collects *seeds*: short words that cycle three pieces of an orbit, and move nothing else.

Two words that share just one piece have such a commutator, and the shortest of those are listed.
Words that move a few more of the orbit's pieces are collected too.
"""

from cython.operator cimport dereference

from cayleyd.native.budget cimport Budget
from cayleyd.native.machine cimport mix
from cayleyd.native.turns cimport images, read, spell, undone

from itertools import islice

cdef enum:
    SEED_SLACK = 4    # words are kept that are so much longer than the shortest of their kind
    SPARSE_SLACK = 2
    TURN_WORK = 12
    NONE = -1
    SEVERAL = -2


cdef class Seeds:
    def __init__(self, TurnSet turns, orbit_of, piece_of, twists, int most, int most_sparse):
        cdef vector[Shelf] shelves = vector[Shelf](MOST_MOVED + 1)
        cdef int pieces
        self.turns, self.orbit_of, self.piece_of, self.twists = turns, orbit_of, piece_of, twists
        for pieces in range(3, MOST_MOVED + 1):
            shelves[pieces].shortest = LONGEST + 1
            shelves[pieces].room = most if pieces == 3 else most_sparse
            shelves[pieces].slack = SEED_SLACK if pieces == 3 else SPARSE_SLACK
        self.shelves.assign(len(twists), shelves)

    def shortest(self, int orbit):
        cdef int length = self.shelves[orbit][3].shortest
        return length if length <= LONGEST else None

    def seeds(self, int orbit, most=None):
        return list(islice(words_of(self, orbit, 3), most))

    def sparse(self, int orbit):
        cdef int longest = self.shelves[orbit][3].shortest + SPARSE_SLACK, pieces
        words = []
        for pieces in range(4, MOST_MOVED + 1):  # more pieces are only worth fewer moves
            words += [word for word in words_of(self, orbit, pieces) if len(word) <= longest]
            longest = min(longest, self.shelves[orbit][pieces].shortest + SPARSE_SLACK)
        return words

    def add_copies(self, const int[:, ::1] renamings, Budget budget):
        cdef vector[Shelf] shelves
        cdef Element copy
        cdef Turn turn
        cdef size_t words, i
        cdef int move
        for shelves in vector[vector[Shelf]](self.shelves):
            for shelf in shelves:
                words = 0
                for kept in shelf.words:
                    budget.check()
                    for i in range(renamings.shape[0] if words < 2 * shelf.room else 0):
                        copy.word.clear()
                        for turn in kept.second:
                            move = renamings[i, turn.layer]
                            turn.layer = move // 2
                            turn.amount %= self.turns.layers[turn.layer].order
                            if turn.amount:
                                copy.word.push_back(undone(self.turns, turn) if move % 2 else turn)
                        self.play(copy)
                        self.inspect(copy)
                        words += 1

    def list_commutators(self, int64_t work, Budget budget):
        cdef vector[vector[int]] layers_of = vector[vector[int]](self.turns.cells)
        cdef vector[Turn] turns
        cdef int64_t pairs, number, pair
        cdef int layer, amount, cell
        cdef Element element
        cdef Turn y, z
        for layer in self.turns.moving:
            for amount in self.turns.layers[layer].amounts:
                turns.push_back(Turn(layer, amount))
            for cell in self.turns.layers[layer].cells:
                if self.piece_of[cell] == cell:
                    layers_of[cell].push_back(layer)
        self.work, pairs = 0, turns.size() * turns.size()
        with nogil:
            for y in turns:
                element.word.assign(1, y)
                self.cross(element, layers_of)
            for number in range(pairs):
                if self.work > work or budget.over():
                    break
                pair = number * 1_000_003 % pairs  # a prime, so that any beginning is a sample
                y, z = turns[pair // turns.size()], turns[pair % turns.size()]
                if self.turns.layers[y.layer].clashes[z.layer]:
                    element.word.assign(1, y)
                    element.word.push_back(z)
                    element.word.push_back(undone(self.turns, y))
                    self.cross(element, layers_of)
                    element.word.push_back(undone(self.turns, z))
                    self.cross(element, layers_of)
        budget.check()

    cdef void cross(self, Element& element, const vector[vector[int]]& layers_of) noexcept nogil:
        """Keeps its commutators with the layers that share one piece with it."""
        cdef vector[int] shared = vector[int](self.turns.layers.size(), NONE)
        cdef vector[Turn] word
        cdef int layer, cell, amount, orbit
        cdef size_t i
        self.play(element)
        for cell in range(self.turns.cells):
            for i in range(layers_of[cell].size() if element.images[cell] != cell else 0):
                layer = layers_of[cell][i]
                shared[layer] = cell if shared[layer] == NONE else SEVERAL
        for layer in self.turns.moving:
            cell = shared[layer]
            if cell < 0 or self.piece_of[element.images[cell]] == cell:
                continue
            orbit = self.orbit_of[cell]
            if orbit == <int>self.twists.size() or 2 * element.length + 2 > self.longest(orbit, 3):
                continue
            for amount in self.turns.layers[layer].amounts:
                if self.piece_of[images(self.turns, layer, amount)[cell]] != cell:
                    word = element.word
                    self.turns.insert(word, word.size(), Turn(layer, amount))
                    self.extend(word, element.word, True)
                    self.turns.insert(word, word.size(), undone(self.turns, Turn(layer, amount)))
                    self.keep(orbit, 3, word)

    cdef int longest(self, int orbit, int pieces) noexcept nogil:
        cdef Shelf* shelf = &self.shelves[orbit][min(pieces, MOST_MOVED)]
        if pieces > MOST_MOVED or not shelf.room:
            return 0
        cdef int longest = min(shelf.shortest + shelf.slack, LONGEST)
        if shelf.words.size() == shelf.room:
            return min(longest, <int>(dereference(shelf.words.rbegin()).first >> 56))
        return longest

    cdef void inspect(self, Element& element) noexcept nogil:
        cdef const uint16_t* image = element.images.data()
        cdef int orbit = NONE, pieces = 0, cell
        cdef bint cycles = True
        for cell in range(self.turns.cells):
            if image[cell] != cell:
                if orbit not in (NONE, self.orbit_of[cell]):
                    return
                orbit, pieces = self.orbit_of[cell], pieces + (self.piece_of[cell] == cell)
                cycles &= self.piece_of[image[cell]] != self.piece_of[cell]
                cycles &= image[image[image[cell]]] == cell
        cdef vector[Turn] word = element.word
        if 0 <= orbit < <int>self.twists.size() and (pieces > 3 or cycles):
            self.keep(orbit, pieces, word)

    cdef void keep(self, int orbit, int pieces, vector[Turn]& word) noexcept nogil:
        cdef int length = self.tighten(word), size = word.size(), i, k
        cdef uint64_t key = 0, forward, back
        cdef Turn turn
        if length > self.longest(orbit, pieces):
            return
        for i in range(size):
            forward = back = 0
            for k in range(min(size, 6)):
                turn = word[(i + k) % size]
                forward = mix(forward + (turn.layer << 16 | turn.amount))
                turn = undone(self.turns, word[(i + size - k) % size])
                back = mix(back + (turn.layer << 16 | turn.amount))
            key += forward + back
        self.work += 6 * TURN_WORK * size
        cdef Shelf* shelf = &self.shelves[orbit][pieces]
        shelf.words[<uint64_t>length << 56 | key >> 8] = word
        shelf.shortest = min(shelf.shortest, length)
        if shelf.words.size() > shelf.room:
            shelf.words.erase(dereference(shelf.words.rbegin()).first)

    cdef void play(self, Element& element) noexcept nogil:
        cdef const uint16_t* step
        cdef int cell, cells = self.turns.cells
        cdef Turn turn
        element.images.resize(cells)
        cdef uint16_t* image = element.images.data()
        for cell in range(cells):
            image[cell] = cell
        element.length = 0
        for turn in element.word:
            step = images(self.turns, turn.layer, turn.amount)
            for cell in range(cells):
                image[cell] = step[image[cell]]
            element.length += min(turn.amount, undone(self.turns, turn).amount)
        self.work += cells * (1 + element.word.size())

    cdef void extend(self, vector[Turn]& word, const vector[Turn]& more, bint invert) noexcept nogil:
        cdef int size = more.size(), i
        for i in range(size):
            self.turns.insert(
                word, word.size(), undone(self.turns, more[size - 1 - i]) if invert else more[i]
            )
        self.work += TURN_WORK * size

    cdef int tighten(self, vector[Turn]& word) noexcept nogil:
        cdef int idle = 0, length = 0, size
        cdef Turn turn
        while idle < min(3, <int>word.size()):
            size, turn = word.size(), word[0]
            word.erase(word.begin())
            self.turns.insert(word, word.size(), turn)
            idle = idle + 1 if <int>word.size() == size else 0
        for turn in word:
            length += min(turn.amount, undone(self.turns, turn).amount)
        self.work += 4 * TURN_WORK
        return length


def words_of(Seeds seeds, int orbit, int pieces):
    for kept in seeds.shelves[orbit][pieces].words:
        if <int>(kept.first >> 56) <= seeds.longest(orbit, pieces):
            yield spell(seeds.turns, kept.second)
