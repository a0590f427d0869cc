"""Which layers of a cube cross which orbits, laid out for the annealer."""

from libc.string cimport memset


cdef class Geometry:
    def __init__(self, const long[:, ::1] acting, const uint8_t[:, ::1] permutations):
        cdef vector[int] cycles, ends
        cdef int layers = acting.shape[0], depth, layer, orbit, action, cycle
        cdef size_t i
        self.size, self.orbits = layers // 3, acting.shape[1]
        self.actions.resize(permutations.shape[0])
        for i in range(self.actions.size()):
            cycles.push_back(describe(&self.actions[i], &permutations[i, 0]))
        for orbit in range(self.orbits if self.size <= kLargestSmall else 0):
            for layer in range(layers):
                self.acting.push_back(&self.actions[acting[layer, orbit]])
        ends.push_back(0)
        for depth in range(-1, (self.size + 1) // 2):  # -1 for the crossings
            for layer in range(layers):
                for orbit in range(self.orbits):
                    action = acting[layer, orbit]
                    if action:
                        for cycle in range(1 if depth < 0 else cycles[acting[depth, orbit]]):
                            self.entries.push_back(Crossing(orbit, cycle, &self.actions[action]))
                ends.push_back(self.entries.size())
        for i in range(1, ends.size()):
            self.overlaps.push_back(
                Crossings(self.entries.data() + ends[i - 1], self.entries.data() + ends[i])
            )
        self.crossings.assign(self.overlaps.begin(), self.overlaps.begin() + layers)
        self.overlaps.erase(self.overlaps.begin(), self.overlaps.begin() + layers)


cdef int describe(Action* action, const uint8_t* sources) noexcept:
    """Returns the number of cycles."""
    cdef int moved = 0, cell, turns, at, k
    memset(action.places, kOutside, 32)
    memset(action.cells, code_of(31), 32)
    for cell in range(32):
        at = cell
        for turns in range(4):
            action.sources[turns][cell] = code_of(at)
            at = sources[at]
        if sources[cell] != cell and action.places[cell] == kOutside:
            for k in range(3, -1, -1):
                action.places[at] = moved + k
                action.cells[moved + k] = action.cells[16 + moved + k] = code_of(at)
                at = sources[at]
            for k in range(32):
                action.cycles[moved // 4][k] = action.cells[moved + k % 4]
                action.rotated[moved // 4][k] = action.cells[moved + ((k - k // 4) & 3)]
            moved += 4
    return moved // 4
