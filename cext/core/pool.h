// The threads that all parallel loops share. Only budget.pyx includes this, so there is one pool.
//
// A region is one loop, cut into parts. Its caller takes parts in order, and so do the pool's
// threads while they help. The caller waits only for parts that have begun, so regions nest, and
// a loop ends even if nobody helps.
#pragma once

#include <pthread.h>
#ifdef __linux__
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>
#endif

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace cayley {

using Clock = std::chrono::steady_clock;

// Spins for about as long as it would take to fall asleep and be woken. Says whether that was enough.
template <class Condition>
bool spin_until(Condition met) {
  if (met()) return true;
  for (const auto end = Clock::now() + std::chrono::microseconds(5); Clock::now() < end;)
    if (met()) return true;
  return false;
}

// Threads that are woken together all want the pool's lock. If they slept on it, each would have to
// wait for the one before it to be woken again.
struct BriefMutex : std::mutex {
  void lock() {
    if (!spin_until([&] { return try_lock(); })) std::mutex::lock();
  }
};

// On Linux, one system call wakes any number of threads, and they take no lock as they wake.
class Semaphore {
 public:
  void acquire() {
    for (int seen = count_; seen == 0 || !count_.compare_exchange_weak(seen, seen - 1); seen = count_)
      if (seen == 0) sleep();
  }

  void release(int count) {
    count_ += count;
    wake(count);
  }

 private:
  std::atomic<int> count_{0};
#ifdef __linux__
  void sleep() { syscall(SYS_futex, &count_, FUTEX_WAIT_PRIVATE, 0, nullptr); }
  void wake(int count) { syscall(SYS_futex, &count_, FUTEX_WAKE_PRIVATE, count); }
#else
  void sleep() {
    std::unique_lock lock(mutex_);
    released_.wait(lock, [&] { return count_ > 0; });
  }
  void wake(int) { std::lock_guard lock(mutex_); released_.notify_all(); }
  std::mutex mutex_;
  std::condition_variable released_;
#endif
};

struct Loop {
  void (*work)(void* context, int part, int worker);
  void* context;
  int first, parts;
  int workers;  // the most at once, with the caller
  int cores;    // nobody joins while so many threads work in the pool's regions
  // These three are used under the pool's lock.
  void* budget;
  int (*vacancies)(void* budget, int joined);  // counts helpers in or out, and says how many more fit
  const int* job_helpers;
};

class Pool {
 public:
  static void run(const Loop& loop) {
    Pool& pool = *pools_[background_];
    Region region(pool, loop);
    while (region.take_parts(0)) pool.recruit(Lock(pool.mutex_), region);
  }

  // A new thread inherits its maker's priority. So a thread that has lowered its own gets helpers
  // from a set apart, and neither slows the others' helpers nor takes them.
  static void enter_background() { background_ = true; }

  static void start() {
    renew();
    pthread_atfork(nullptr, nullptr, renew);
  }

 private:
  using Lock = std::unique_lock<BriefMutex>;

  // How long a helper stays before it chooses again. Shorter is fairer, and takes the lock more.
  static constexpr std::chrono::milliseconds kStint{2};

  struct Region : Loop {
    Pool& pool;
    const bool outermost = !working_;
    std::vector<int> unused;  // worker numbers that helpers have given back
    int issued = 0;
    bool awaited = false;
    Semaphore deserted;
    std::atomic<int> helpers{0};
    alignas(64) std::atomic<int> next;

    Region(Pool& pool, const Loop& loop) : Loop(loop), pool(pool), next(loop.first) {
      unused.reserve(workers);
      pool.open(*this);
    }
    // Python ends a daemon thread by unwinding its stack, which helpers may still be reading.
    ~Region() { pool.close(*this); }

    // Says whether the stint ended before the parts did.
    bool take_parts(int worker) {
      const auto end = Clock::now() + kStint;
      for (int part; (part = next.fetch_add(1, std::memory_order_relaxed)) < parts;) {
        work(context, part, worker);
        if (Clock::now() > end) return true;
      }
      return false;
    }
  };

  // Pools are never freed, since their threads sleep in them until the process ends. A forked
  // child has none of those threads, and begins afresh.
  static void renew() {
    for (Pool*& pool : pools_) pool = new Pool;
  }

  // How many more helpers the region may have.
  int room(Region& region) const {
    const int most = std::min({region.workers - 1 - region.helpers, region.cores - running_,
                               region.parts - region.next.load(std::memory_order_relaxed)});
    return most <= 0 ? 0 : std::min(most, region.vacancies(region.budget, 0));
  }

  // Of the regions with room, that of the job with fewest helpers, and then with fewest of its own.
  Region* neediest() const {
    const auto had = [](Region* it) { return std::pair(*it->job_helpers, it->helpers.load()); };
    Region* chosen = nullptr;
    for (Region* region : regions_)
      if ((!chosen || had(region) < had(chosen)) && room(*region) > 0) chosen = region;
    return chosen;
  }

  // Wakes or makes the threads that the region has room for.
  void recruit(Lock lock, Region& region) {
    const int wanted = room(region) - looking_, woken = std::clamp(wanted, 0, asleep_);
    openings_.fetch_add(1, std::memory_order_relaxed);
    asleep_ -= woken, looking_ += woken;
    try {
      for (int made = woken; made < wanted; ++made, ++looking_) std::thread(&Pool::serve, this).detach();
    } catch (const std::exception&) {  // the system allows no more, and the loop needs none
    }
    lock.unlock();
    if (woken) calls_.release(woken);
  }

  // After a change that may have left room in some region that nobody is on the way to.
  void recruit(Lock lock) {
    if (Region* region = neediest()) recruit(std::move(lock), *region);
  }

  void count(Region& region, int joined) {
    running_ += joined;
    region.vacancies(region.budget, joined);
  }

  void open(Region& region) {
    Lock lock(mutex_);
    regions_.push_back(&region);
    running_ += region.outermost;
    working_ = true;
    recruit(std::move(lock), region);
  }

  void close(Region& region) {
    spin_until([&] { return region.helpers == 0; });
    Lock lock(mutex_);
    regions_.erase(std::find(regions_.begin(), regions_.end(), &region));
    if (region.helpers) {  // another may work in the caller's place, such as on a nested region
      count(region, -1);
      region.awaited = true;
      recruit(std::move(lock));
      region.deserted.acquire();
      lock = Lock(mutex_);
    }
    running_ -= region.outermost;
    working_ = !region.outermost;
  }

  void help(Lock& lock, Region& region) {
    if (region.unused.empty()) region.unused.push_back(++region.issued);
    const int worker = region.unused.back();
    region.unused.pop_back();
    --looking_, ++region.helpers;
    count(region, 1);
    if (looking_ == 0) recruit(std::move(lock));
    else lock.unlock();
    region.take_parts(worker);
    lock = Lock(mutex_);
    ++looking_;
    region.unused.push_back(worker);
    // The last to leave a region that is waited for hands its place back to the caller.
    if (--region.helpers == 0 && region.awaited) region.deserted.release(1);
    else count(region, -1);
  }

  void serve() {
#ifdef __linux__
    pthread_setname_np(pthread_self(), "pool");
#endif
    working_ = true;
    background_ = this == pools_[1];
    for (Lock lock(mutex_);;) {
      if (Region* region = neediest()) {
        help(lock, *region);
        continue;
      }
      const unsigned seen = openings_;
      lock.unlock();
      spin_until([&] { return openings_.load(std::memory_order_relaxed) != seen; });
      lock.lock();
      if (openings_ != seen) continue;
      --looking_, ++asleep_;
      lock.unlock();
      calls_.acquire();
      lock.lock();
    }
  }

  static inline Pool* pools_[2];
  static inline thread_local bool background_ = false;
  static inline thread_local bool working_ = false;  // whether `running_` counts this thread

  BriefMutex mutex_;
  Semaphore calls_;
  std::vector<Region*> regions_;
  int running_ = 0;  // callers and helpers at work
  int looking_ = 0;  // threads that will look at the regions before they sleep
  int asleep_ = 0;
  alignas(64) std::atomic<unsigned> openings_{0};
};

}  // namespace cayley
