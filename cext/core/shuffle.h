// Byte shuffles and bit packing, each as a portable loop and as AVX2 with BMI2.
//
// A *row* holds a state a byte a cell, padded with zeros to a multiple of 32 bytes. A *key* holds
// the low `bits` bits of each byte of a row, end to end from the lowest bit of its first word.
#pragma once

#include <cstring>

#include "machine.h"

namespace cayley {

struct Packing {
  int bytes;  // of a row, without the padding
  int bits;
  int words;  // of a key
};

struct PortableBits {
  static uint64_t squeeze(uint64_t bytes, int bits) {
    uint64_t run = 0;
    for (int i = 0; i < 8; ++i) run |= (bytes >> 8 * i & 0xFF) << bits * i;
    return run;
  }
  static uint64_t spread(uint64_t run, int bits) {
    uint64_t bytes = 0;
    for (int i = 0; i < 8; ++i) bytes |= (run >> bits * i & ((1u << bits) - 1)) << 8 * i;
    return bytes;
  }
};

template <class Bits>
inline void pack_with(const Packing p, const uint8_t* row, uint64_t* key) {
  const uint64_t* const end = key + p.words;
  const int width = 8 * p.bits;
  uint64_t pending = 0;
  int filled = 0;
  for (int at = 0; at < p.bytes; at += 8) {
    uint64_t bytes;
    std::memcpy(&bytes, row + at, 8);
    const uint64_t run = Bits::squeeze(bytes, p.bits);
    pending |= run << filled;
    if ((filled += width) >= 64) {
      *key++ = pending;
      filled -= 64;
      pending = filled ? run >> (width - filled) : 0;
    }
  }
  if (key < end) *key = pending;
}

template <class Bits>
inline void unpack_with(const Packing p, const uint64_t* key, uint8_t* row) {
  for (int at = 0; at < p.bytes; at += 8) {
    const int word = at * p.bits / 64, shift = at * p.bits % 64;
    uint64_t run = key[word] >> shift;
    if (shift && word + 1 < p.words) run |= key[word + 1] << (64 - shift);
    const uint64_t bytes = Bits::spread(run, p.bits);
    std::memcpy(row + at, &bytes, 8);
  }
}

#ifdef CAYLEY_AVX2

CAYLEY_AVX2 __attribute__((flatten)) inline void pack_vector(const Packing p, const uint8_t* row,
                                                             uint64_t* key) {
  pack_with<VectorBits>(p, row, key);
}

CAYLEY_AVX2 __attribute__((flatten)) inline void unpack_vector(const Packing p, const uint64_t* key,
                                                               uint8_t* row) {
  unpack_with<VectorBits>(p, key, row);
}

// target[i] = table[indices[i]] for `count` bytes, rounded up to 32. The table is `blocks` times
// 16 bytes, and an index beyond it yields zero.
CAYLEY_AVX2 inline void look_up_vector(const uint8_t* table, int blocks, const uint8_t* indices,
                                       int count, uint8_t* target) {
  const __m256i sixteen = _mm256_set1_epi8(16), outside = _mm256_set1_epi8(0x70);
  for (int at = 0; at < count; at += 32) {
    __m256i index = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(indices + at));
    __m256i found = _mm256_setzero_si256();
    for (int block = 0; block < blocks; ++block) {
      const __m256i part = _mm256_broadcastsi128_si256(
          _mm_loadu_si128(reinterpret_cast<const __m128i*>(table + 16 * block)));
      // Adding 0x70 sets the top bit, which selects zero, unless the index lies in this block.
      found = _mm256_or_si256(found, _mm256_shuffle_epi8(part, _mm256_adds_epu8(index, outside)));
      index = _mm256_sub_epi8(index, sixteen);
    }
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(target + at), found);
  }
}

// Every child of every key, for states of up to 16 cells that pack into one word. They never
// leave the registers. `controls` holds 32 bytes a move.
CAYLEY_AVX2 inline void expand_small_vector(const Packing p, const uint8_t* controls, int moves,
                                            const uint64_t* keys, int64_t count, uint64_t* children) {
  const int half = 8 * p.bits;
  for (int64_t i = 0; i < count; ++i) {
    const __m128i row = _mm_set_epi64x(VectorBits::spread(keys[i] >> half, p.bits),
                                       VectorBits::spread(keys[i], p.bits));
    for (int move = 0; move < moves; ++move) {
      const __m128i child = _mm_shuffle_epi8(
          row, _mm_loadu_si128(reinterpret_cast<const __m128i*>(controls + 32 * move)));
      *children++ = VectorBits::squeeze(_mm_cvtsi128_si64(child), p.bits) |
                    VectorBits::squeeze(_mm_extract_epi64(child, 1), p.bits) << half;
    }
  }
}

#else  // Never called, since `has_vectors` is false.

inline void pack_vector(Packing, const uint8_t*, uint64_t*) {}
inline void unpack_vector(Packing, const uint64_t*, uint8_t*) {}
inline void look_up_vector(const uint8_t*, int, const uint8_t*, int, uint8_t*) {}
inline void expand_small_vector(Packing, const uint8_t*, int, const uint64_t*, int64_t, uint64_t*) {}

#endif

inline void pack_portable(const Packing p, const uint8_t* row, uint64_t* key) {
  pack_with<PortableBits>(p, row, key);
}

inline void unpack_portable(const Packing p, const uint64_t* key, uint8_t* row) {
  unpack_with<PortableBits>(p, key, row);
}

}  // namespace cayley
