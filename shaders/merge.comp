// One pass of a merge sort that keeps only the head of each run, and so selects the closest keys.
// A row has `count` entries in sorted runs of `run`, the last of which may be short. Each pair of
// runs becomes one of at most `kept`, in a row of `merged_count`. A thread places one entry.
#version 450
#include "dispatch.glsl"

layout(push_constant) uniform Constants { RANGE, count, run, merged_count, kept; };
// An entry is a column and its distance.
layout(binding = 0) readonly buffer Entries { uvec2 entries[]; };
layout(binding = 1) writeonly buffer Merged { uvec2 merged[]; };

bool closer(uvec2 a, uvec2 b) { return a.y < b.y || a.y == b.y && a.x < b.x; }

void main() {
  if (THREAD >= end_thread) return;
  uint row = THREAD / count, at = THREAD % count, own = at / run;
  uvec2 entry = entries[THREAD];
  uint other = min((own ^ 1) * run, count), low = other, high = min(other + run, count);
  while (low < high) {
    uint middle = (low + high) / 2;
    if (closer(entries[row * count + middle], entry)) low = middle + 1; else high = middle;
  }
  uint place = at % run + low - other;
  if (place < kept) merged[row * merged_count + own / 2 * kept + place] = entry;
}
