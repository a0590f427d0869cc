// A thread adds the share of the cells from `from_cell` to before `to_cell` to one distance.
// With no `columns`, query i is paired with key i. Otherwise each query has a row of that many.
#version 450
#include "dispatch.glsl"

layout(push_constant) uniform Constants {
  RANGE, cells, width, words, metric, pairs, first_key, columns, coded, from_cell, to_cell;
};
// If `coded`, each distance follows its column, as merge.comp wants them.
layout(binding = 2) buffer Distances { uint distances[]; };

#include "metrics.glsl"

void main() {
  if (THREAD >= end_thread) return;
  uint query = columns == 0 ? THREAD : THREAD / columns;
  uint column = columns == 0 ? THREAD : THREAD % columns;
  uint share = measure(query, first_key + column);
  uint at = (THREAD << coded) + coded;
  distances[at] = from_cell == 0 ? share : distances[at] + share;
  if (coded != 0) distances[at - 1] = column;
}
