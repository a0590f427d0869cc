// A thread measures one query against `chunk` keys, and keeps only the `kept` closest, as a sorted
// run for merge.comp. Neighbouring threads read the same keys, and few distances reach memory.
#version 450
#include "dispatch.glsl"

layout(push_constant) uniform Constants {
  RANGE, cells, width, words, metric, pairs, first_key, columns, rows, chunk, kept, row_entries;
};
layout(binding = 2) buffer Entries { uvec2 entries[]; };  // a column and its distance

#define from_cell 0
#define to_cell cells
#include "metrics.glsl"

void main() {
  if (THREAD >= end_thread) return;
  uint query = THREAD % rows, run = query * row_entries + THREAD / rows * kept;
  uint first = THREAD / rows * chunk, end = min(first + chunk, columns), worst = NONE;
  for (uint column = first; column < end; ++column) {
    uint found = measure(query, first_key + column);
    if (found >= worst) continue;
    uint place = min(column - first, kept - 1);
    for (; place > 0 && entries[run + place - 1].y > found; --place)
      entries[run + place] = entries[run + place - 1];
    entries[run + place] = uvec2(column, found);
    if (column - first + 1 >= kept) worst = entries[run + kept - 1].y;
  }
}
