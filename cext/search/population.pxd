cdef class Chain:
    # A word that is annealed. Its energy is its length, and a price for each cell left wrong.

    # One pass along the word. Returns the work that it did, which is never zero.
    cdef double sweep(self, float heat, float price) noexcept nogil
