// As closest.comp, for many queries and short states. A workgroup unpacks a tile of keys to a byte
// a cell, and each thread compares them with its own query, four cells at a time. For breakpoints,
// the bytes are each label's next neighbour and, of a key, its last one too.
#version 450
#include "extensions.glsl"
#include "dispatch.glsl"

layout(constant_id = 0) const uint cells = 1;
layout(constant_id = 1) const uint metric = 0;
const uint MANHATTAN = 0, HAMMING = 1, NEIGHBOURS = 3;  // as in metrics.glsl
const uint FOURS = (cells + 3) / 4, TILE = GROUP / 2, HIGH = 0x80808080u;
const uint NO_QUERY = 126, NO_KEY = 127;  // stand for the neighbours that the ends of a row lack

layout(push_constant) uniform Constants {
  RANGE, width, words, pairs, first_key, columns, rows, chunk, kept, row_entries;
};
layout(binding = 0) readonly buffer Queries { uint queries[]; };
layout(binding = 1) readonly buffer Keys { uint keys[]; };
layout(binding = 2) buffer Entries { uvec2 entries[]; };

#include "keys.glsl"
LABEL_READER(query_label, queries)
LABEL_READER(key_label, keys)

shared uint unpacked[GROUP * FOURS];

uint label(bool query, uint state, uint cell) {
  return query ? query_label(state, cell) : key_label(state, cell);
}

// Fills this thread's own row of `unpacked`.
void unpack(bool query, uint state, bool backward) {
  for (uint four = 0; four < FOURS; ++four) unpacked[LANE * FOURS + four] = 0;
  for (uint cell = 0; cell < cells; ++cell) {
    uint place = cell, value = label(query, state, cell);
    if (metric == NEIGHBOURS) {
      uint other = (cell + (backward ? cells - 1 : 1)) % cells;
      place = value;
      value = (backward ? other : cell) < pairs ? label(query, state, other) : query ? NO_QUERY : NO_KEY;
    }
    unpacked[LANE * FOURS + place / 4] |= value << place % 4 * 8;
  }
}

// The high bit of each byte in which they differ, among junk.
uint unequal(uint ours, uint theirs) { return (ours ^ theirs) + ~HIGH; }

// In two halves of 16 bits.
uint gaps(uint ours, uint theirs) {
  uint above = (ours | HIGH) - theirs, below = (theirs | HIGH) - ours, larger = above & HIGH;
  uint mask = larger - (larger >> 7), gap = above & mask | below & ~mask & ~HIGH;
  return (gap & 0xFF00FF) + (gap >> 8 & 0xFF00FF);
}

uint measure(uint query[FOURS], uint row) {
  uint sums = 0;
  [[unroll]] for (uint four = 0; four < FOURS; ++four) {
    uint ours = query[four], theirs = unpacked[2 * row * FOURS + four], flags = unequal(ours, theirs);
    if (metric == NEIGHBOURS) flags &= unequal(ours, unpacked[(2 * row + 1) * FOURS + four]);
    sums += metric == MANHATTAN ? gaps(ours, theirs) : (flags & HIGH) >> 7;
  }
  if (metric == MANHATTAN) return sums * 0x10001 >> 16;
  return (sums * 0x1010101 >> 24) - (metric == NEIGHBOURS ? cells - pairs : 0);
}

void main() {
  uint padded = divided_up(rows, GROUP) * GROUP, own = THREAD % padded, worst = NONE;
  uint first = THREAD / padded * chunk, end = min(first + chunk, columns);
  uint run = own * row_entries + THREAD / padded * kept, query[FOURS];
  unpack(true, min(own, rows - 1), false);
  [[unroll]] for (uint four = 0; four < FOURS; ++four) query[four] = unpacked[LANE * FOURS + four];
  if (own >= rows) worst = 0;

  for (uint tile = first; tile < end; tile += TILE) {
    barrier();
    unpack(false, first_key + min(tile + LANE / 2, end - 1), LANE % 2 == 1);
    barrier();
    for (uint row = 0; row < min(TILE, end - tile); ++row) {
      uint found = measure(query, row), seen = tile + row - first;
      if (found >= worst) continue;
      uint place = min(seen, kept - 1);
      for (; place > 0 && entries[run + place - 1].y > found; --place)
        entries[run + place] = entries[run + place - 1];
      entries[run + place] = uvec2(tile + row, found);
      if (seen + 1 >= kept) worst = kept == 1 ? found : entries[run + kept - 1].y;
    }
  }
}
