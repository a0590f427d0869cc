"""Makes glibc's allocator give freed memory back, so that the process holds what it counts."""

cdef extern from *:
    """
    #include <cstdlib>
    #ifdef __GLIBC__
    #include <malloc.h>
    static void limit_slack() {
        mallopt(M_MMAP_THRESHOLD, 8 << 20);
        mallopt(M_TRIM_THRESHOLD, 8 << 20);
    }
    static void release_free_pages() { malloc_trim(0); }
    #else
    static void limit_slack() {}
    static void release_free_pages() {}
    #endif
    """
    void limit_slack()
    void release_free_pages() nogil

limit_slack()  # left alone, both thresholds climb, and each thread's arena may keep 64 MiB


def trim():
    with nogil:
        release_free_pages()
