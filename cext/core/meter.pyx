"""Holds one user's work to a share of the cores, by pausing it where it polls its budget."""

cimport cython
from libc.stdint cimport int64_t
from posix.time cimport CLOCK_MONOTONIC, CLOCK_THREAD_CPUTIME_ID, clock_gettime, timespec

from cayleyd.native.budget cimport Budget

cdef extern from *:
    """
    #include <chrono>
    #include <thread>

    static thread_local double last_look, last_cpu, last_began;

    // Budgets are polled with and without the GIL, and a pause must not keep it.
    static void nap(double seconds) {
        PyThreadState* held = PyGILState_Check() ? PyEval_SaveThread() : nullptr;
        std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
        if (held) PyEval_RestoreThread(held);
    }
    """
    double last_look, last_cpu, last_began
    void nap(double seconds) noexcept nogil

cdef double LOOK = 0.001  # between readings of a thread's CPU clock, each a system call
cdef double BURST = 0.05  # CPU seconds that a user who has rested gets at full speed
cdef double MOST_CHARGE = 0.1  # a longer gap holds work from before the meter ran
cdef double NAP = 0.01  # bounds how late a paused job sees that it is cancelled


cdef inline double read(int clock) noexcept nogil:
    cdef timespec time
    clock_gettime(clock, &time)
    return time.tv_sec + 1e-9 * time.tv_nsec


cdef class Meter:
    cdef public double cores
    cdef public int team
    cdef double used
    cdef int widest
    cdef double paid_until  # when the CPU time used so far will have been earned
    cdef cython.pymutex lock

    def take(self):
        with self.lock:
            used, widest = self.used, self.widest
            self.used = self.widest = 0
        return used * max(1, widest)

    cdef double charge(self, double now, double cores, double began) noexcept nogil:
        """Counts the calling thread's work, and gives the time until which it must pause.

        `began` tells one budget from another, since a thread may have served another user before.
        """
        global last_look, last_cpu, last_began
        cdef double cpu = read(CLOCK_THREAD_CPUTIME_ID), until
        cdef double used = min(cpu - last_cpu, MOST_CHARGE) if began == last_began else 0
        last_look, last_cpu, last_began = now, cpu, began
        with self.lock:
            self.used += used
            until = self.paid_until = max(self.paid_until, now - BURST / cores) + used / cores
        return until


cdef class Metered(Budget):
    cdef Meter meter

    def __init__(self, double seconds, int threads, memory, Meter meter not None):
        super().__init__(seconds, threads, memory)
        self.meter = meter

    cdef bint over(self) noexcept nogil:
        cdef double now, until, cores = self.meter.cores
        if cores > 0 and (now := read(CLOCK_MONOTONIC)) - last_look > LOOK:
            until = self.meter.charge(now, cores, self.began)
            while now < until and self.meter.cores > 0 and not Budget.over(self):
                nap(min(NAP, until - now))
                now = read(CLOCK_MONOTONIC)
        return Budget.over(self)

    cdef int allowed(self) noexcept nogil:
        cdef int threads = Budget.allowed(self)
        return min(threads, self.meter.team) if self.meter.cores > 0 else threads

    cdef int team(self, int64_t work, int64_t grain) noexcept nogil:
        cdef int threads = Budget.team(self, work, grain)
        if self.meter.cores > 0:
            self.meter.widest = max(self.meter.widest, threads)  # a race only blurs an estimate
        return threads
