"""Any puzzle as layers that turn by some amount, for the kernels that work on whole turns."""

from cayleyd.native.budget cimport Budget

import numpy as np

cdef enum:
    MOST_AMOUNTS = 6  # of a layer, the cheapest so many are tried


cdef class TurnSet:
    def __init__(self, sources, orders, costs, Budget budget):
        cdef const uint16_t[:, ::1] rows
        cdef int number, other
        cdef Layer* layer
        self.cells = sources.shape[1]
        self.held = [budget.memory.lease(2 * self.cells * int(orders.sum()))]
        self.layers.resize(len(sources))
        home = np.arange(self.cells, dtype=np.uint16)
        for number, (source, order) in enumerate(zip(sources, orders)):
            budget.check()
            powers, image = np.tile(home, (order, 1)), source.argsort().astype(np.uint16)
            for amount in range(1, order):
                powers[amount] = image[powers[amount - 1]]
            self.held.append(rows := powers)
            amounts = 1 + np.flatnonzero((powers[1:] != home).any(axis=1))
            cheapest = np.lexsort((np.minimum(amounts, order - amounts), costs[number, amounts]))
            layer = &self.layers[number]
            layer.order, layer.images, layer.costs = order, &rows[0, 0], costs[number, :order]
            layer.amounts, layer.cells = amounts[cheapest[:MOST_AMOUNTS]], home[source != home]
            if len(amounts):
                self.moving.push_back(number)
        for number in range(<int>self.layers.size()):
            budget.check()
            for other in range(<int>self.layers.size()):
                self.layers[number].clashes.push_back(clash(self, number, other))
                if self.layers[number].clashes.back():
                    self.layers[number].crossing.push_back(other)

    cdef void insert(self, vector[Turn]& word, int end, Turn turn) noexcept nogil:
        cdef const Layer* layer = &self.layers[turn.layer]
        cdef int i = end - 1
        while i >= 0 and not layer.clashes[word[i].layer]:
            if word[i].layer == turn.layer:
                word[i].amount = (word[i].amount + turn.amount) % layer.order
                if not word[i].amount:
                    word.erase(word.begin() + i)
                return
            i -= 1
        word.insert(word.begin() + end, turn)


cdef bint clash(TurnSet turns, int layer, int other) noexcept:
    cdef const uint16_t* p = images(turns, layer, 1)
    cdef const uint16_t* q = images(turns, other, 1)
    cdef uint16_t cell
    for cell in turns.layers[layer].cells:
        if p[q[cell]] != q[p[cell]]:
            return True
    return False


cdef vector[Turn] read(TurnSet turns, const int[::1] word):
    cdef vector[Turn] turned
    cdef Turn turn
    cdef int move
    for move in word:
        turn = Turn(move // 2, 1)
        turns.insert(turned, turned.size(), undone(turns, turn) if move % 2 else turn)
    return turned


cdef object spell(TurnSet turns, const vector[Turn]& word):
    cdef vector[int] moves
    cdef int forward, back
    cdef size_t i
    for i in range(word.size()):
        forward, back = word[i].amount, undone(turns, word[i]).amount
        moves.resize(moves.size() + min(forward, back), 2 * word[i].layer + (back < forward))
    return np.array(moves, np.int32)
