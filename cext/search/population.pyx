"""Plays one stage of annealing on many words side by side."""

from libcpp.vector cimport vector

from cayleyd.native.budget cimport Budget


cdef class Chain:
    cdef double sweep(self, float heat, float price) noexcept nogil:
        return 1


cdef struct Stage:
    void** chains
    double* done  # by each chain
    void* budget
    double work
    float heat, price


cdef void play(void* context, int part, int worker) noexcept nogil:
    cdef const Stage* stage = <Stage*>context
    cdef double done = 0
    while done <= stage.work and not (<Budget>stage.budget).over():
        done += (<Chain>stage.chains[part]).sweep(stage.heat, stage.price)
    stage.done[part] = done


def anneal(list chains not None, double work, float heat, float price, Budget budget not None):
    cdef vector[void*] pointers
    cdef vector[double] done = vector[double](len(chains))
    for chain in chains:
        pointers.push_back(<void*><Chain?>chain)
    cdef Stage stage = Stage(pointers.data(), done.data(), <void*>budget, work, heat, price)
    with nogil:
        budget.spread(pointers.size(), play, &stage)
    budget.check()
    return sum(done)
