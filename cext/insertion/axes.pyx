"""Joins words and cancels where they meet, cheaply enough to do for every state of a search."""

from cayleyd.native.budget cimport Budget

import numpy as np


cdef class Axes:
    def __init__(self, axes, orders, inverses):
        moves = np.arange(len(axes))
        canonical = np.where(orders == 2, np.minimum(inverses, inverses[inverses]), moves)
        self.axis = axes.tolist()
        self.order = orders.tolist()
        self.canonical = canonical.tolist()
        self.undo = canonical[inverses].tolist()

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
