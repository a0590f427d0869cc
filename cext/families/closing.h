// Whether plain pancakes can be sorted by flips that each close a gap. Nearly all the work of a proof
// is to show that they cannot, in a tree of up to two children a stack.
//
// Stacks wait by their gaps, and are taken a block at a time, so that no branch depends on a stack.
#pragma once

#include <algorithm>
#include <cstring>
#include <vector>

#include "machine.h"

namespace cayley {

constexpr int kMostClosing = 126;  // pancakes. With the plate and some padding, they fill two lines

struct alignas(64) Stack {
  uint8_t sizes[128];  // padded with zeros, so that a look for the size below 1 finds something
};

struct PortableStacks {
  static int find(const Stack& stack, uint8_t size) {
    return static_cast<const uint8_t*>(std::memchr(stack.sizes, size, sizeof stack)) - stack.sizes;
  }
  static void flip(const Stack& stack, int k, Stack& child) {
    child = stack;
    int at = 0;
    for (uint64_t eight; at + 8 <= k; at += 8) {
      std::memcpy(&eight, stack.sizes + k - 8 - at, 8);
      eight = __builtin_bswap64(eight);
      std::memcpy(child.sizes + at, &eight, 8);
    }
    for (; at < k; ++at) child.sizes[at] = stack.sizes[k - 1 - at];
  }
};

#ifdef CAYLEY_AVX512

struct WideStacks {
  CAYLEY_AVX512 static int find(const Stack& stack, uint8_t size) {
    const __m512i wanted = _mm512_set1_epi8(size);
    const uint64_t low = _mm512_cmpeq_epi8_mask(_mm512_load_si512(stack.sizes), wanted),
                   high = _mm512_cmpeq_epi8_mask(_mm512_load_si512(stack.sizes + 64), wanted);
    return __builtin_ctzll(low | high) + 64 * (low == 0);
  }
  CAYLEY_AVX512 static void flip(const Stack& stack, int k, Stack& child) {
    const __m512i low = _mm512_load_si512(stack.sizes), high = _mm512_load_si512(stack.sizes + 64);
    for (int half = 0; half < 128; half += 64) {
      const __m512i sources = _mm512_load_si512(kFlips[k].sizes + half);
      _mm512_store_si512(child.sizes + half, _mm512_permutex2var_epi8(low, sources, high));
    }
  }

 private:
  static inline const std::vector<Stack> kFlips = [] {
    std::vector<Stack> flips(128);
    for (int k = 0; k < 128; ++k)
      for (int at = 0; at < 128; ++at) flips[k].sizes[at] = at < k ? k - 1 - at : at;
    return flips;
  }();
};

#endif

class Closing {
 public:
  enum Verdict { kNo, kYes, kTooLarge };

  int64_t visited = 0;  // by the last call

  // `sizes` has the plate after the n pancakes. It gives up after `most` stacks.
  Verdict decide(const int16_t* sizes, int n, int gaps, int64_t most, Instructions instructions) {
    waiting_.resize(kRoom * (gaps + 1));
    Stack& first = waiting_[kRoom * gaps];
    std::fill(std::copy_n(sizes, n + 1, first.sizes), first.sizes + sizeof first, 0);
#ifdef CAYLEY_AVX512
    if (instructions == kAvx512) return search_wide(gaps, most);
#endif
    return search<PortableStacks>(gaps, most);
  }

 private:
  static constexpr int kBlock = 16, kRoom = 3 * kBlock;

  template <class Stacks>
  Verdict search(int highest, int64_t most) {
    int counts[kMostClosing + 2] = {}, gaps = highest;
    counts[highest] = 1;
    for (visited = 0; visited < most;) {
      const int taken = std::min(counts[gaps], kBlock);
      const Stack* parents = &waiting_[kRoom * gaps + (counts[gaps] -= taken)];
      counts[gaps - 1] += expand<Stacks>(parents, taken, &waiting_[kRoom * (gaps - 1) + counts[gaps - 1]]);
      visited += taken;
      if (counts[0]) return kYes;
      for (--gaps; gaps < highest && counts[gaps] < kBlock;) ++gaps;
      while (gaps == highest && !counts[highest])
        if (!(gaps = --highest)) return kNo;
    }
    return kTooLarge;
  }

  template <class Stacks>
  static int expand(const Stack* parents, int count, Stack* children) {
    int flips[2 * kBlock], made = 0;
    uint64_t closing = 0;
    for (int parent = 0; parent < count; ++parent) {
      const int top = parents[parent].sizes[0];
      flips[2 * parent] = Stacks::find(parents[parent], top - 1);
      flips[2 * parent + 1] = Stacks::find(parents[parent], top + 1);
    }
    for (int parent = count - 1; parent >= 0; --parent) {
      const uint8_t* sizes = parents[parent].sizes;
      const int top = sizes[0], lower = flips[2 * parent], higher = flips[2 * parent + 1];
      // The pancake above the one that is found must be neither the top nor its other neighbour.
      closing = 2 * closing + ((higher > 1) & (sizes[higher - 1] != top + 2));
      closing = 2 * closing + ((lower > 1) & (top > 1) & (sizes[lower - 1] != top - 2));
    }
    for (; closing; closing &= closing - 1) {
      const unsigned flip = __builtin_ctzll(closing);
      Stacks::flip(parents[flip / 2], flips[flip], children[made++]);
    }
    return made;
  }

#ifdef CAYLEY_AVX512
  CAYLEY_AVX512 __attribute__((flatten)) Verdict search_wide(int gaps, int64_t most) {
    return search<WideStacks>(gaps, most);
  }
#endif

  std::vector<Stack> waiting_;
};

}  // namespace cayley
