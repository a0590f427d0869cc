"""A problem cut into orbits, and how far each is from solved."""

from cayleyd.native.machine cimport has_vectors
from cayleyd.native.residue cimport Cycles, find_cycles
from cayleyd.native.shuffle cimport look_up_vector
from cayleyd.native.three_cycle_table cimport MOST_PIECES, ThreeCycleTable, sources

import numpy as np

cdef bint vectors = has_vectors()


cdef class Orbits:
    def __init__(
        self, Axes axes, list tables, const int16_t[:, ::1] local, const int[:, ::1] spelled,
        const long[::1] stickers, const long[::1] twists, const uint8_t[:, ::1] have,
        const uint8_t[:, ::1] goal,
    ):
        cdef uint8_t[:, ::1] twinned = np.zeros_like(have)
        cdef Orbit orbit
        cdef int i
        self.axes = axes
        self.held = tables, local, spelled, have, goal, twinned
        for i in range(len(tables)):
            orbit.table = &(<ThreeCycleTable?>tables[i]).table
            orbit.local, orbit.spelled = &local[i, 0], &spelled[i, 0]
            orbit.labels = count_labels(&have[i, 0], orbit.table.pieces, twists[i], &twinned[i, 0])
            orbit.goal, orbit.stickers = &goal[i, 0], stickers[i]
            self.orbits.push_back(orbit)


def survey(
    const long[::1] sizes, const long[::1] twists, const uint8_t[:, ::1] have,
    const uint8_t[:, ::1] want,
):
    findings = np.empty((3, sizes.shape[0]), np.int64)
    cdef long[:, ::1] rows = findings
    cdef uint8_t twinned[MOST_PIECES]
    cdef Labels labels
    cdef Cycles cycles
    cdef int i
    for i in range(sizes.shape[0]):
        labels = count_labels(&have[i, 0], sizes[i], twists[i], twinned)
        find_cycles(&cycles, &labels, &want[i, 0])
        rows[0, i] = cycles.wrong
        rows[1, i] = cycles.need
        rows[2, i] = cycles.odd and not labels.twins
    return findings


cdef Labels count_labels(const uint8_t* have, int pieces, int twists, uint8_t* twinned) noexcept:
    cdef vector[int] holder = vector[int](MOST_PIECES, -1), holders = vector[int](MOST_PIECES)
    cdef Labels labels = Labels(pieces, twists, 0, have, twinned, False)
    cdef int p
    for p in range(pieces):
        holders[have[p]] += holder[have[p]] != p // twists
        holder[have[p]] = p // twists
        labels.count = max(labels.count, have[p] + 1)
    for p in range(pieces):
        twinned[p] = holders[have[p]] > 1
        labels.twins |= twinned[p]
    return labels


cdef void permute(
    const Table* table, const uint8_t* row, const uint8_t* indices, uint8_t* target
) noexcept nogil:
    """`target[i] = row[indices[i]]`, over whole rows. The target may be `indices`, not `row`."""
    cdef int i
    if vectors:
        look_up_vector(row, table.stride // 16, indices, table.stride, target)
    else:
        for i in range(table.stride):
            target[i] = row[indices[i]]


cdef void trace(const Orbit* orbit, const vector[int]& path, uint8_t* want) noexcept nogil:
    cdef uint8_t cells[MOST_PIECES]
    cdef int move, p
    cdef size_t i
    for p in range(orbit.table.stride):
        cells[p] = p
    for i in range(path.size()):
        move = orbit.local[path[i]]
        if move >= 0:
            permute(orbit.table, sources(orbit.table, move ^ 1), cells, cells)
    for p in range(orbit.table.pieces):
        want[p] = orbit.goal[cells[p]]
