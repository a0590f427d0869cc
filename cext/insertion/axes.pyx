"""Joins words and cancels where they meet, cheaply enough to do for every state of a search."""

from libc.string cimport memset

from cayleyd.native.budget cimport Budget

import numpy as np

cdef enum:
    MOST_LAYERS = 1024  # of a metric


cdef class Axes:
    def __init__(self, axes, orders, inverses, metric=None):
        moves = np.arange(len(axes))
        canonical = np.where(orders == 2, np.minimum(inverses, inverses[inverses]), moves)
        self.axis = axes.tolist()
        self.order = orders.tolist()
        self.canonical = canonical.tolist()
        self.undo = canonical[inverses].tolist()
        self.scale = 1
        if metric is not None:
            if len(metric.costs) > MOST_LAYERS:
                raise ValueError("too many layers for a metric")
            self.costs, self.scale, self.blocks = metric.costs.tolist(), metric.scale, metric.blocks

    def cost(self, word):
        return len(word) if self.costs.empty() else self.count(word.tolist())

    def canonical_moves(self, moves):
        return np.array(self.canonical, np.int32)[moves]

    def tidy(self, const int[::1] word):
        cdef vector[int] tidied
        cdef Py_ssize_t i
        with nogil:
            for i in range(word.shape[0]):
                self.push(tidied, self.canonical[word[i]])
        return np.array(tidied, np.int32)

    def savings(self, words, Budget budget):
        cdef vector[vector[int]] parts = [word.tolist() for word in words]
        cdef vector[int] joined
        cdef size_t i, j
        savings = np.zeros((len(words), len(words)), np.int64)
        cdef long[:, ::1] saved = savings
        with nogil:
            for i in range(parts.size()):
                if budget.over():
                    break
                for j in range(parts.size()):
                    joined = parts[i]
                    self.extend(joined, parts[j].data(), parts[j].size())
                    saved[i, j] = parts[i].size() + parts[j].size() - joined.size()
        budget.check()
        return savings

    cdef int count(self, const vector[int]& word) noexcept nogil:
        cdef int amounts[MOST_LAYERS]
        cdef int size = word.size(), cost = 0, begin = 0, end = 0, layer, order, i
        if self.costs.empty():
            return size
        memset(amounts, 0, self.costs.size() * sizeof(int))
        while begin < size:
            while end < size and self.axis[word[end]] == self.axis[word[begin]]:
                layer, order = word[end] // 2, self.order[word[end]]
                amounts[layer] += order - 1 if word[end] % 2 else 1
                amounts[layer] -= order * (amounts[layer] >= order)
                end += 1
            for i in range(begin, end):
                cost += take_out(self, amounts, word[i] // 2)
            begin = end
        return cost

    cdef void push(self, vector[int]& word, int move) noexcept nogil:
        cdef int first = word.size(), turns = 1, kept, i
        while first > 0 and self.axis[word[first - 1]] == self.axis[move]:
            first -= 1
            if word[first] == self.undo[move]:
                word.erase(word.begin() + first)
                return
            turns += word[first] == move
        if 2 * turns <= self.order[move]:
            word.push_back(move)
            return
        kept = first
        for i in range(first, <int>word.size()):
            word[kept] = word[i]
            kept += word[i] != move
        word.resize(kept)
        word.resize(kept + self.order[move] - turns, self.undo[move])

    cdef void extend(self, vector[int]& word, const int* moves, int count) noexcept nogil:
        cdef int i = 0, axis
        while i < count and not word.empty() and self.axis[word.back()] == self.axis[moves[i]]:
            axis = self.axis[moves[i]]
            while i < count and self.axis[moves[i]] == axis:
                self.push(word, moves[i])
                i += 1
        word.insert(word.end(), moves + i, moves + count)


cdef inline int take_out(Axes axes, int* amounts, int layer) noexcept nogil:
    """Sets the layer's amount to zero, and returns what that saves."""
    cdef int amount = amounts[layer], order = axes.order[2 * layer], saved = 0, other
    amounts[layer] = 0
    if not axes.blocks:
        return axes.costs[layer][amount]
    if layer > 0 and axes.axis[2 * layer - 2] == axes.axis[2 * layer]:
        other = amounts[layer - 1]
        saved += axes.costs[layer - 1][(other + order - amount) % order] - axes.costs[layer - 1][other]
    if layer + 1 < <int>axes.costs.size() and axes.axis[2 * layer + 2] == axes.axis[2 * layer]:
        other = order - amounts[layer + 1]
        saved += axes.costs[layer][(amount + other) % order] - axes.costs[layer][other % order]
    return saved
