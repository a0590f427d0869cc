from libc.stdint cimport int32_t, uint16_t


cdef inline void multiply(
    const uint16_t* first, const uint16_t* second, uint16_t* product, int cells
) noexcept nogil:
    """`first` and then `second`. Only `second` may overlap `product`."""
    cdef int cell
    for cell in range(cells):
        product[cell] = first[second[cell]]


cdef inline void invert(const uint16_t* permutation, uint16_t* inverse, int cells) noexcept nogil:
    cdef int cell
    for cell in range(cells):
        inverse[permutation[cell]] = cell


cdef inline void set_identity(uint16_t* permutation, int cells) noexcept nogil:
    cdef int cell
    for cell in range(cells):
        permutation[cell] = cell


cdef inline int first_moved(const uint16_t* permutation, int cell, int cells) noexcept nogil:
    """The first cell from `cell` on that is moved, or `cells` if there is none."""
    while cell < cells and permutation[cell] == cell:
        cell += 1
    return cell


cdef inline void measure_cycles(const uint16_t* permutation, int32_t* lengths, int cells) noexcept nogil:
    """Gives each cell the length of its cycle."""
    cdef int first, cell, length
    for cell in range(cells):
        lengths[cell] = 0
    for first in range(cells):
        if lengths[first]:
            continue
        cell, length = permutation[first], 1
        while cell != first:
            cell, length = permutation[cell], length + 1
        while not lengths[cell]:
            lengths[cell] = length
            cell = permutation[cell]


cdef inline int find_root(int32_t* parents, int cell) noexcept nogil:
    while parents[cell] != cell:
        parents[cell] = parents[parents[cell]]
        cell = parents[cell]
    return cell


cdef inline bint unite(int32_t* parents, int one, int other) noexcept nogil:
    """Joins two sets under the least of their cells, and says whether they were apart."""
    one, other = find_root(parents, one), find_root(parents, other)
    parents[max(one, other)] = min(one, other)
    return one != other
