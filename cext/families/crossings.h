// What turns of one layer of a cube would do to the orbits that it crosses, as AVX2, AVX-512, NEON
// and portable loops that all give the same answers.
//
// A *row* holds a byte for each cell of an orbit, padded to 32 with cells that never move. Cells
// are named by *codes*, which either kind of byte shuffle takes as they are: 0 to 15, and then 144 to
// 159.
// A layer turns an orbit in one to three *cycles* of four cells.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "machine.h"

namespace cayley {

constexpr int kGaps = 8;           // later gaps of the path that are weighed at once, a lane each
constexpr int kLargestSmall = 11;  // of the cubes whose proposals have `acting`
constexpr uint8_t kOutside = 128;  // as a place, not in the layer

inline uint8_t code_of(int cell) { return cell < 16 ? cell : cell + 128; }
inline int cell_of(uint8_t code) { return code & 31; }

// How a layer turns an orbit.
struct alignas(32) Action {
  uint8_t sources[4][32];   // after so many turns, by cell: the code of where its piece was
  uint8_t cells[32];        // cycle after cycle, in the order of travel; both halves are alike
  uint8_t places[32];       // by cell: its index in `cells`, or kOutside
  uint8_t cycles[3][32];    // each cycle's cells, eight times over
  uint8_t rotated[3][32];   // and as they are after 0, 1, 2 and 3 turns, twice over
};

// One orbit, seen from a gap between two turns of a path.
struct alignas(32) Rows {
  uint8_t have[32];  // the start, played up to here
  uint8_t want[32];  // the goal, played back to here
};

// For each lane, the cells here whose pieces will be in one cycle of a layer at that later gap.
struct alignas(32) Origins {
  uint8_t codes[32];
};

struct Crossing {
  int orbit, cycle;
  const Action* action;
};

struct Crossings {
  const Crossing *begin, *end;
};

// A turn that lies between this gap and those of `first_lane` and later.
struct Passage {
  int layer;
  int16_t turns, first_lane;
};

// Turning a layer d times here, and d times back at a later gap.
struct Proposal {
  int layer, lanes;
  const Crossings* overlaps;  // by layer: its actions on this one's orbits, once for each cycle
  const Action* const* acting;  // by orbit and each of `layers`
  int layers;
  const Passage* passages;
  int passage_count;
  // Four bits a gap, from this one on: the turns that are there already, of this layer and of the
  // two beside it. A turn costs what it differs from each of those by, or from 0 with no blocks.
  // With blocks a third side stays 0, and prices their width.
  uint64_t held, beside[3];
  const float* costs[3];  // by that difference, twice over
  int sides;

  const Rows* rows;
  const uint8_t* weights;  // by orbit: sixteenths of a move for each right piece
  Origins* origins;        // three an orbit
  float toll, heat;        // in sixteenths too
  const float* noise;      // three times kGaps

  float gain;      // to beat, and then that of the winner
  int singles[4];  // the weight that d turns here gain on their own
  int traced;      // the cycles that were followed through a turn
};

// The moves that d more turns at a gap add.
inline float added_moves(const Proposal& p, int gap, int d) {
  float added = 0;
  for (int side = 0; side < p.sides; ++side) {
    const int apart = ((p.held >> 4 * gap) - (p.beside[side] >> 4 * gap)) & 3;
    added += p.costs[side][apart + d] - p.costs[side][apart];
  }
  return added;
}

// Sets `gain`, and returns kGaps * d + lane, or 0 if no gain beats it.
inline int winner(Proposal& p, const float* gains) {
  int chosen = 0;
  for (int d = 1; d < 4; ++d)
    for (int lane = 0; lane < p.lanes; ++lane)
      if (const float gain = gains[kGaps * (d - 1) + lane]; gain > p.gain)
        p.gain = gain, chosen = kGaps * d + lane;
  return chosen;
}

// From what each lane's turns back gain, by their number.
inline int best_portable(Proposal& p, const int (*sums)[kGaps]) {
  float gains[3 * kGaps];
  for (int d = 1; d < 4; ++d)
    for (int lane = 0; lane < kGaps; ++lane) {
      const int i = kGaps * (d - 1) + lane;
      const float added = added_moves(p, 0, d) + added_moves(p, lane + 1, 4 - d);
      gains[i] = float(sums[d][lane] + p.singles[d]) - p.toll * added + p.heat * p.noise[i];
    }
  return winner(p, gains);
}

inline void turn_portable(Crossings crossings, Rows* rows, int have_turns, int want_turns) {
  for (const Crossing* at = crossings.begin; at < crossings.end; ++at) {
    const Rows old = rows[at->orbit];
    for (int cell = 0; cell < 24; ++cell) {
      rows[at->orbit].have[cell] = old.have[cell_of(at->action->sources[have_turns][cell])];
      rows[at->orbit].want[cell] = old.want[cell_of(at->action->sources[want_turns][cell])];
    }
  }
}

// Sets the origins of the layer's cycles, which it returns. `step` takes one back through a turn.
template <class Step>
inline Crossings trace(Proposal& p, Step step) {
  const Crossings own = p.overlaps[p.layer];
  for (const Crossing* at = own.begin; at < own.end; ++at)
    std::memcpy(p.origins[3 * at->orbit + at->cycle].codes, at->action->cycles[at->cycle], 32);
  p.traced = 0;
  for (int i = p.passage_count; i--;) {
    const Passage passage = p.passages[i];
    const Crossings shared = p.overlaps[passage.layer];
    p.traced += shared.end - shared.begin;
    for (const Crossing* at = shared.begin; at < shared.end; ++at)
      step(passage, at->action->sources[passage.turns], p.origins[3 * at->orbit + at->cycle].codes);
  }
  return own;
}

// A pair gains what its first turn does alone, and what the second then does to the pieces that
// have come into the layer.
inline int weigh_portable(Proposal& p) {
  const Crossings own = trace(p, [&](Passage passage, const uint8_t* sources, uint8_t* codes) {
    for (int k = 4 * passage.first_lane; k < 4 * p.lanes; ++k) codes[k] = sources[cell_of(codes[k])];
  });
  int sums[4][kGaps] = {};
  std::memset(p.singles, 0, sizeof p.singles);
  for (const Crossing* at = own.begin; at < own.end; ++at) {
    const Rows& rows = p.rows[at->orbit];
    const uint8_t* codes = p.origins[3 * at->orbit + at->cycle].codes;
    const int weight = p.weights[at->orbit];
    for (int d = 1; d < 4; ++d) {
      const uint8_t* sources = at->action->sources[d];
      const auto turned = [&](int cell) { return rows.have[cell_of(sources[cell])]; };
      for (int k = 0; k < 4; ++k) {
        const int cell = cell_of(at->action->cycles[at->cycle][k]), want = rows.want[cell];
        p.singles[d] += weight * ((turned(cell) == want) - (rows.have[cell] == want));
      }
      for (int k = 0; k < 4 * p.lanes; ++k) {
        const int cell = cell_of(codes[k]), back = cell_of(codes[(k & ~3) | ((k - d) & 3)]);
        const int have = turned(cell);
        sums[d][k / 4] += weight * ((have == rows.want[back]) - (have == rows.want[cell]));
      }
    }
  }
  return best_portable(p, sums);
}

#ifdef CAYLEY_AVX2

constexpr std::ptrdiff_t kMostIn16Bits = 64;  // cycles, which add two weights each to a sum

struct VectorRow {
  __m256i low, high;  // each half of the row, twice over

  CAYLEY_AVX2 explicit VectorRow(const uint8_t* row)
      : low(_mm256_broadcastsi128_si256(*reinterpret_cast<const __m128i*>(row))),
        high(_mm256_broadcastsi128_si256(*reinterpret_cast<const __m128i*>(row + 16))) {}

  // A shuffle yields zero where the top bit of a code is set.
  CAYLEY_AVX2 __m256i operator[](__m256i codes) const {
    return _mm256_shuffle_epi8(low, codes) |
           _mm256_shuffle_epi8(high, codes ^ _mm256_set1_epi8(-128));
  }
};

CAYLEY_AVX2 inline __m256i& vector_at(const void* bytes) {
  return *static_cast<__m256i*>(const_cast<void*>(bytes));
}

CAYLEY_AVX2 inline void turn_vector(Crossings crossings, Rows* rows, int have_turns,
                                    int want_turns) {
  for (const Crossing* at = crossings.begin; at < crossings.end; ++at) {
    Rows& orbit = rows[at->orbit];
    const Action& action = *at->action;
    vector_at(orbit.have) = VectorRow(orbit.have)[vector_at(action.sources[have_turns])];
    vector_at(orbit.want) = VectorRow(orbit.want)[vector_at(action.sources[want_turns])];
  }
}

// From what each lane's turns back gain, and what is right after each number of turns, negated.
CAYLEY_AVX2 __attribute__((always_inline)) inline int best_of(Proposal& p, const __m256i* sums,
                                                              __m256i misses) {
  const __m256i lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
  const __m256i singles = _mm256_sub_epi32(_mm256_shuffle_epi32(misses, 0), misses);
  _mm_storeu_si128(reinterpret_cast<__m128i*>(p.singles), _mm256_castsi256_si128(singles));
  __m256 later[3] = {};
  for (int side = 0; side < p.sides; ++side) {
    const __m256i shifts = _mm256_slli_epi32(lanes, 2);
    const __m256i apart =
        _mm256_sub_epi32(_mm256_srlv_epi32(_mm256_set1_epi32(p.held >> 4), shifts),
                         _mm256_srlv_epi32(_mm256_set1_epi32(p.beside[side] >> 4), shifts));
    const __m256 costs = _mm256_loadu_ps(p.costs[side]);
    for (int d = 1; d < 4; ++d)
      later[d - 1] += _mm256_permutevar_ps(costs, _mm256_sub_epi32(apart, _mm256_set1_epi32(d))) -
                      _mm256_permutevar_ps(costs, apart);
  }
  __m256 gains[3], beats = {};
  for (int d = 1; d < 4; ++d) {
    const __m256 added = added_moves(p, 0, d) + later[d - 1];
    const __m256i alone = _mm256_permutevar8x32_epi32(singles, _mm256_set1_epi32(d));
    const __m256i gained = _mm256_add_epi32(sums[d - 1], alone);
    gains[d - 1] = _mm256_cvtepi32_ps(gained) - p.toll * added +
                   p.heat * _mm256_loadu_ps(p.noise + kGaps * (d - 1));
    beats = _mm256_or_ps(beats, _mm256_cmp_ps(gains[d - 1], _mm256_set1_ps(p.gain), _CMP_GT_OQ));
  }
  if (!(_mm256_movemask_ps(beats) & ((1 << p.lanes) - 1))) return 0;
  float spilled[3 * kGaps];
  std::memcpy(spilled, gains, sizeof spilled);
  return winner(p, spilled);
}

CAYLEY_AVX2 inline int weigh_vector(Proposal& p) {
  const __m256i lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
  const Crossings* const overlaps = p.overlaps;
  const Crossings own = overlaps[p.layer];
  Origins* const origins = p.origins;
  for (const Crossing* at = own.begin; at < own.end; ++at)
    vector_at(origins + 3 * at->orbit + at->cycle) = vector_at(at->action->cycles[at->cycle]);
  int traced = 0;
  for (const Passage *const first = p.passages, *next = first + p.passage_count; next > first;) {
    const Passage passage = *--next;
    const Crossings shared = overlaps[passage.layer];
    const __m256i earlier = _mm256_cmpgt_epi32(_mm256_set1_epi32(passage.first_lane), lanes);
    traced += shared.end - shared.begin;
    for (const Crossing* at = shared.begin; at < shared.end; ++at) {
      __m256i& codes = vector_at(origins + 3 * at->orbit + at->cycle);
      const VectorRow sources(at->action->sources[passage.turns]);
      codes = _mm256_blendv_epi8(sources[codes], codes, earlier);
    }
  }
  p.traced = traced;

  // Shuffles that turn each four bytes once, twice and thrice. A comparison yields -1 for a match.
  const __m256i fours = _mm256_mullo_epi32(lanes & _mm256_set1_epi32(3), _mm256_set1_epi8(4));
  const __m256i turns[3] = {fours | _mm256_set1_epi32(0x02010003),
                            fours | _mm256_set1_epi32(0x01000302),
                            fours | _mm256_set1_epi32(0x00030201)};
  const __m256i ones = _mm256_set1_epi16(1);
  __m256i sums[3] = {}, misses = {};
  for (const Crossing* at = own.begin; at < own.end;) {
    __m256i parts[3] = {}, missed = {};
    for (const Crossing* end = at + std::min(own.end - at, kMostIn16Bits); at < end; ++at) {
      const Action& action = *at->action;
      const VectorRow have(p.rows[at->orbit].have), want(p.rows[at->orbit].want);
      const __m256i weight = _mm256_set1_epi8(p.weights[at->orbit]);
      const __m256i alone = _mm256_cmpeq_epi8(have[vector_at(action.rotated[at->cycle])],
                                              want[vector_at(action.cycles[at->cycle])]);
      missed = _mm256_add_epi16(missed, _mm256_maddubs_epi16(weight, alone));
      const __m256i codes = vector_at(origins + 3 * at->orbit + at->cycle);
      const __m256i layer = have[vector_at(action.cells)];
      const __m256i places = VectorRow(action.places)[codes];
      const __m256i unmoved = have[codes], wanted = want[codes];
      for (int d = 0; d < 3; ++d) {
        const __m256i moved = _mm256_shuffle_epi8(_mm256_shuffle_epi8(layer, turns[d]), places);
        const __m256i labels = _mm256_blendv_epi8(moved, unmoved, places);
        const __m256i change =
            _mm256_sub_epi8(_mm256_cmpeq_epi8(labels, wanted),
                            _mm256_cmpeq_epi8(labels, _mm256_shuffle_epi8(wanted, turns[d])));
        parts[d] = _mm256_add_epi16(parts[d], _mm256_maddubs_epi16(weight, change));
      }
    }
    misses = _mm256_add_epi32(misses, _mm256_madd_epi16(missed, ones));
    for (int d = 0; d < 3; ++d)
      sums[d] = _mm256_add_epi32(sums[d], _mm256_madd_epi16(parts[d], ones));
  }

  return best_of(p, sums, misses);
}

// One permute looks up a whole row.
CAYLEY_AVX512 inline __m256i pick(__m256i row, __m256i codes) {
  return _mm256_permutexvar_epi8(codes, row);
}

CAYLEY_AVX512 inline __m256i through(Passage passage, const Action* action, __m256i codes) {
  const __m256i sources = vector_at(action->sources[passage.turns]);
  return _mm256_mask_permutexvar_epi8(codes, ~0ull << 4 * passage.first_lane, codes, sources);
}

// If `kSmall`, each cycle is followed through every turn, in a register. Most of them cross its orbit.
template <bool kSmall>
CAYLEY_AVX512 inline int weigh_permuting(Proposal& p) {
  const Crossings* const overlaps = p.overlaps;
  const Crossings own = overlaps[p.layer];
  const Passage *const first = p.passages, *const last = first + p.passage_count;
  Origins* const origins = p.origins;
  for (const Crossing* at = own.begin; !kSmall && at < own.end; ++at)
    vector_at(origins + 3 * at->orbit + at->cycle) = vector_at(at->action->cycles[at->cycle]);
  int traced = 0;
  for (const Passage* next = last; next > first;) {
    const Passage passage = *--next;
    const Crossings shared = overlaps[passage.layer];
    traced += shared.end - shared.begin;
    for (const Crossing* at = shared.begin; !kSmall && at < shared.end; ++at) {
      __m256i& codes = vector_at(origins + 3 * at->orbit + at->cycle);
      codes = through(passage, at->action, codes);
    }
  }
  p.traced = traced;

  __m256i sums[3] = {}, misses = {};
  for (const Crossing* at = own.begin; at < own.end; ++at) {
    const Action& action = *at->action;
    const __m256i have = vector_at(p.rows[at->orbit].have), want = vector_at(p.rows[at->orbit].want);
    const __m256i weight = _mm256_set1_epi8(p.weights[at->orbit]);
    const __m256i alone = _mm256_cmpeq_epi8(pick(have, vector_at(action.rotated[at->cycle])),
                                            pick(want, vector_at(action.cycles[at->cycle])));
    misses = _mm256_dpbusd_epi32(misses, weight, alone);
    __m256i& origin = vector_at(origins + 3 * at->orbit + at->cycle);
    __m256i codes = kSmall ? vector_at(action.cycles[at->cycle]) : origin;
    if (kSmall) {
      const Action* const* const acting = p.acting + at->orbit * p.layers;
      for (const Passage* next = last; next > first; --next)
        codes = through(next[-1], acting[next[-1].layer], codes);
      origin = codes;
    }
    const __m256i wanted = pick(want, codes);
    const __m256i turned[3] = {_mm256_rol_epi32(wanted, 8), _mm256_rol_epi32(wanted, 16),
                               _mm256_rol_epi32(wanted, 24)};
    for (int d = 0; d < 3; ++d) {
      const __m256i labels = pick(pick(have, vector_at(action.sources[d + 1])), codes);
      const __m256i change =
          _mm256_sub_epi8(_mm256_cmpeq_epi8(labels, wanted), _mm256_cmpeq_epi8(labels, turned[d]));
      sums[d] = _mm256_dpbusd_epi32(sums[d], weight, change);
    }
  }
  return best_of(p, sums, misses);
}

#elif defined(CAYLEY_NEON)

inline uint8x16_t pick(uint8x16x2_t row, uint8x16_t codes) {
  return vqtbl2q_u8(row, vandq_u8(codes, vdupq_n_u8(31)));
}

inline uint8x16x2_t pick(uint8x16x2_t row, uint8x16x2_t codes) {
  return {pick(row, codes.val[0]), pick(row, codes.val[1])};
}

// How many of each four bytes are equal.
inline int32x4_t matches(uint8x16_t ours, uint8x16_t theirs) {
  return vreinterpretq_s32_u32(vpaddlq_u16(vpaddlq_u8(vshrq_n_u8(vceqq_u8(ours, theirs), 7))));
}

inline void turn_neon(Crossings crossings, Rows* rows, int have_turns, int want_turns) {
  for (const Crossing* at = crossings.begin; at < crossings.end; ++at) {
    uint8_t *const have = rows[at->orbit].have, *const want = rows[at->orbit].want;
    vst1q_u8_x2(have, pick(vld1q_u8_x2(have), vld1q_u8_x2(at->action->sources[have_turns])));
    vst1q_u8_x2(want, pick(vld1q_u8_x2(want), vld1q_u8_x2(at->action->sources[want_turns])));
  }
}

inline int weigh_neon(Proposal& p) {
  const uint8x16_t fours = {0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3};
  const uint8x16_t turn = {3, 0, 1, 2, 7, 4, 5, 6, 11, 8, 9, 10, 15, 12, 13, 14};
  const Crossings own = trace(p, [&](Passage passage, const uint8_t* sources, uint8_t* codes) {
    for (int half = 0; half < 2; ++half, codes += 16) {
      const uint8x16_t lanes = vaddq_u8(fours, vdupq_n_u8(4 * half)), old = vld1q_u8(codes);
      const uint8x16_t later = vcgeq_u8(lanes, vdupq_n_u8(passage.first_lane));
      vst1q_u8(codes, vbslq_u8(later, pick(vld1q_u8_x2(sources), old), old));
    }
  });

  int32x4_t right = vdupq_n_s32(0), gained[4][2] = {};
  for (const Crossing* at = own.begin; at < own.end; ++at) {
    const Action& action = *at->action;
    const uint8x16x2_t have = vld1q_u8_x2(p.rows[at->orbit].have), want = vld1q_u8_x2(p.rows[at->orbit].want);
    const uint8x16x2_t codes = vld1q_u8_x2(p.origins[3 * at->orbit + at->cycle].codes);
    const uint8x16x2_t wanted = pick(want, codes);
    const int weight = p.weights[at->orbit];
    const uint8x16_t alone = pick(have, vld1q_u8(action.rotated[at->cycle]));
    right = vmlaq_n_s32(right, matches(alone, pick(want, vld1q_u8(action.cycles[at->cycle]))), weight);
    uint8x16x2_t turned = wanted;
    for (int d = 1; d < 4; ++d) {
      const uint8x16x2_t labels = pick(pick(have, vld1q_u8_x2(action.sources[d])), codes);
      for (int half = 0; half < 2; ++half) {
        turned.val[half] = vqtbl1q_u8(turned.val[half], turn);
        const int32x4_t change = vsubq_s32(matches(labels.val[half], turned.val[half]),
                                           matches(labels.val[half], wanted.val[half]));
        gained[d][half] = vmlaq_n_s32(gained[d][half], change, weight);
      }
    }
  }
  int sums[4][kGaps];
  std::memcpy(sums, gained, sizeof sums);
  vst1q_s32(p.singles, vsubq_s32(right, vdupq_laneq_s32(right, 0)));
  return best_portable(p, sums);
}

#endif

struct CrossingKernels {
  int (*weigh)(Proposal&);
  void (*turn)(Crossings, Rows*, int, int);
};

inline CrossingKernels crossing_kernels(int size) {
#ifdef CAYLEY_AVX2
  if (best_instructions() == kAvx512)
    return {size <= kLargestSmall ? weigh_permuting<true> : weigh_permuting<false>, turn_vector};
  if (has_vectors()) return {weigh_vector, turn_vector};
#elif defined(CAYLEY_NEON)
  if (best_instructions() == kNeon) return {weigh_neon, turn_neon};
#endif
  return {weigh_portable, turn_portable};
}

}  // namespace cayley
