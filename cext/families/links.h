// What a flip or a block does to the score of a pair of a globe's rows, at 16 columns at once.
//
// A *tape* is a row laid out round and round from `half + 1` cells before its first, so that one
// load gives the cells at the same distance from consecutive columns. The tapes of many states lie
// end to end in a *plane*. The first plane holds labels, and each other one a function of them.
#pragma once

#include <algorithm>
#include <cstring>
#include <vector>

#include "machine.h"

namespace cayley {

constexpr int kLabels = 64;

inline void translate_portably(const int8_t* table, const int8_t* in, int8_t* out, int size) {
  for (int i = 0; i < size; ++i) out[i] = table[in[i] & (kLabels - 1)];
}

#ifdef CAYLEY_AVX2
CAYLEY_AVX2 inline void translate_by_vectors(const int8_t* table, int labels, const int8_t* in,
                                             int8_t* out, int size) {
  for (int i = 0; i < size; i += 32) {
    __m256i from = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(in + i));
    __m256i to = _mm256_setzero_si256();
    for (int first = 0; first < labels; first += 16) {
      const __m128i part = _mm_loadu_si128(reinterpret_cast<const __m128i*>(table + first));
      // Labels outside these 16 get their high bit set, and so give zero.
      const __m256i index = _mm256_adds_epu8(from, _mm256_set1_epi8(0x70));
      to = _mm256_or_si256(to, _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(part), index));
      from = _mm256_sub_epi8(from, _mm256_set1_epi8(16));
    }
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(out + i), to);
  }
}
#endif

class LinkScorer {
 public:
  static constexpr int kStates = 16;  // the most that are laid out at once

  // `tables` has `kLabels` entries for each plane but the first: what a label adds by lying in the
  // bottom row instead of the top, and then, `ways` times, a label that may follow it and what
  // that saves against a broken link. There are at least two ways.
  void prepare(int half, int labels, int ways, const int8_t* tables) {
    half_ = half, labels_ = labels, ways_ = ways, vectors_ = has_vectors();
    tape_ = 4 * half + 2;
    plane_ = (2 * kStates * tape_ + 2 * kSlack) / kSlack * kSlack;
    tables_.assign(tables, tables + (1 + 2 * ways) * kLabels);
  }

  size_t scratch() const { return (2 + 2 * ways_) * plane_; }

  // Each state is a top and a bottom row, and at least seven more bytes.
  void lay_out(const uint8_t* states, int count, int stride, uint8_t* scratch) const {
    const int c = half_, width = 2 * c, size = 2 * count * tape_;
    int8_t* const planes = reinterpret_cast<int8_t*>(scratch);
    for (int number = 0; number < 2 * count; ++number) {
      const uint8_t* row = states + number / 2 * stride + number % 2 * width;
      int8_t* tape = planes + number * tape_;
      copy(tape, row + c - 1, c + 1);
      copy(tape + c + 1, row, width);
      copy(tape + c + 1 + width, row, c + 1);
    }
    for (int plane = 1; plane < 2 + 2 * ways_; ++plane) {
      const int8_t* table = &tables_[(plane - 1) * kLabels];
#ifdef CAYLEY_AVX2
      if (vectors_) {
        translate_by_vectors(table, labels_, planes, planes + plane * plane_, size);
        continue;
      }
#endif
      translate_portably(table, planes, planes + plane * plane_, size);
    }
  }

  // Writes the change in score by a flip at each column of the first half. Returns the set of
  // columns where it is at most `room`, in which any bit past those columns may be set.
  uint32_t flips(const uint8_t* scratch, int state, int room, int8_t* changes) const {
    const Arcs at = arcs(scratch, state, 0);
    const Lanes saved = crossing(at) + link(at.y - 1, at.u - half_) + link(at.u + 1, at.y + half_);
    return within(-saved, room, changes);
  }

  // The same for blocks at all columns that shift by `amount` and, in the high halves, back by it.
  uint64_t blocks(const uint8_t* scratch, int state, int amount, int room, int8_t* changes) const {
    const int c = half_, back = c - amount;
    uint64_t columns = 0;
    for (int first = 0; first < 2 * c; first += 16) {
      const Arcs at = arcs(scratch, state, first);
      const int8_t *y = at.y, *u = at.u;
      const Lanes crossed = crossing(at);
      Lanes ahead = cutting(at, amount) - crossed, behind = cutting(at, back) - crossed;
      ahead -= link(y - 1, y + amount) + link(u - amount + 1, y + c);
      ahead -= link(u + 1, u - amount) + link(y + amount - 1, u - c);
      behind -= link(y - 1, u - back) + link(y + back - 1, y + c);
      behind -= link(u + 1, y + back) + link(u - back + 1, u - c);
      for (int i = 0; i < amount; ++i) {
        ahead += load(y + i + plane_) - load(u - i + plane_);
        behind += load(y + back + i + plane_) - load(u - back - i + plane_);
      }
      columns |= uint64_t{within(ahead, room, changes + first)} << first;
      columns |= uint64_t{within(behind, room, changes + 32 + first)} << (32 + first);
    }
    return columns;
  }

 private:
  typedef int8_t Lanes __attribute__((vector_size(16)));
  static constexpr int kSlack = 32;

  // The ring that a block turns: `y[0], y[1], …` is the half of the top row that the flip leaves
  // alone, and `u[0], u[-1], …` the half of the bottom row that it takes.
  struct Arcs {
    const int8_t *y, *u;
  };

  Arcs arcs(const uint8_t* scratch, int state, int column) const {
    const int8_t* top = reinterpret_cast<const int8_t*>(scratch) + 2 * state * tape_ + column;
    return {top + 1, top + tape_ + 2 * half_};
  }

  static void copy(int8_t* to, const uint8_t* from, int size) {
    for (int at = 0; at < size; at += 8) std::memcpy(to + at, from + at, 8);
  }

  static Lanes load(const int8_t* place) {
    Lanes lanes;
    std::memcpy(&lanes, place, sizeof lanes);
    return lanes;
  }

  // What a link between two cells saves against a broken one.
  Lanes link(const int8_t* from, const int8_t* to) const {
    const Lanes next = load(to);
    const auto way = [&](int number) {
      const int8_t* follower = from + (2 + 2 * number) * plane_;
      return (load(follower) == next) & load(follower + plane_);
    };
    Lanes saved = way(0) | way(1);
    for (int number = 2; number < ways_; ++number) saved |= way(number);
    return saved;
  }

  // What is saved when the arcs leave their rows to form a ring.
  Lanes crossing(Arcs at) const {
    const int8_t *y = at.y, *u = at.u, *y_end = y + half_ - 1, *u_end = u - half_ + 1;
    return link(y_end, u) + link(u_end, y) - link(y - 1, y) - link(y_end, y_end + 1) -
           link(u + 1, u) - link(u_end, u_end - 1);
  }

  // What is lost when both arcs are cut after so many cells.
  Lanes cutting(Arcs at, int cells) const {
    return link(at.y + cells - 1, at.y + cells) + link(at.u - cells + 1, at.u - cells);
  }

  static uint32_t within(Lanes change, int room, int8_t* changes) {
    std::memcpy(changes, &change, sizeof change);
    const int8_t most = std::clamp(room, -128, 127);
    const Lanes fits = change <= most;
    uint64_t halves[2];
    std::memcpy(halves, &fits, sizeof fits);
    const auto bits = [](uint64_t bytes) {
      return (bytes & 0x8040201008040201) * 0x0101010101010101 >> 56;
    };
    return bits(halves[0]) | bits(halves[1]) << 8;
  }

  int half_, labels_, ways_, tape_, plane_;
  bool vectors_;
  std::vector<int8_t> tables_;
};

}  // namespace cayley
