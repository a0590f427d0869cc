// The share of the cells from `from_cell` to before `to_cell` in the distance from a query to a key.
// The includer gives those two, `metric` and `pairs`.

// BREAKPOINTS holds for any labels. NEIGHBOURS is the same distance between permutations, and takes
// each query inverted, as the cell of each label.
const uint MANHATTAN = 0, HAMMING = 1, BREAKPOINTS = 2, NEIGHBOURS = 3;

layout(binding = 0) readonly buffer Queries { uint queries[]; };
layout(binding = 1) readonly buffer Keys { uint keys[]; };

#include "keys.glsl"
LABEL_READER(query_label, queries)
LABEL_READER(key_label, keys)

uint after(uint cell) { return cell + 1 < cells ? cell + 1 : 0; }
uint gap(uint a, uint b) { return max(a, b) - min(a, b); }
uint pair(uint a, uint b) { return min(a, b) << 16 | max(a, b); }

uint differences(uint query, uint key) {
  uint total = 0;
  for (uint cell = from_cell; cell < to_cell; ++cell) {
    uint difference = gap(query_label(query, cell), key_label(key, cell));
    total += metric == HAMMING ? min(difference, 1) : difference;
  }
  return total;
}

uint broken_neighbours(uint query, uint key) {
  uint total = 0, wrap = pairs == cells ? cells - 1 : 1;
  uint here = query_label(query, key_label(key, from_cell));
  for (uint cell = from_cell; cell < min(to_cell, pairs); ++cell) {
    uint there = query_label(query, key_label(key, after(cell)));
    total += uint(gap(here, there) != 1 && gap(here, there) != wrap);
    here = there;
  }
  return total;
}

// A pair is unmatched if the key has had more of its kind, up to here, than the query has in all.
uint unmatched_pairs(uint query, uint key) {
  uint total = 0;
  for (uint cell = from_cell; cell < min(to_cell, pairs); ++cell) {
    uint sought = pair(key_label(key, cell), key_label(key, after(cell)));
    int surplus = 0;
    for (uint other = 0; other < pairs; ++other) {
      uint ours = pair(key_label(key, other), key_label(key, after(other)));
      uint theirs = pair(query_label(query, other), query_label(query, after(other)));
      surplus += int(other <= cell && ours == sought) - int(theirs == sought);
    }
    total += uint(surplus > 0);
  }
  return total;
}

uint measure(uint query, uint key) {
  if (metric == BREAKPOINTS) return unmatched_pairs(query, key);
  if (metric == NEIGHBOURS) return broken_neighbours(query, key);
  return differences(query, key);
}
