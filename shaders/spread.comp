// One breadth-first layer of a pattern table, which holds a byte for each placement. Placement
// `h * lows + l` has the neighbour `high[h][move] + low[l][move]`. A thread takes four placements.
#version 450
#include "dispatch.glsl"

const uint FAR = 255;

layout(push_constant) uniform Constants { RANGE, lows, moves, depth; };
layout(binding = 0) buffer Distances { uint distances[]; };
layout(binding = 1) readonly buffer High { uint high[]; };
layout(binding = 2) readonly buffer Low { uint low[]; };
layout(binding = 3) buffer Deepest { uint deepest; };

void main() {
  if (THREAD >= end_thread) return;
  uint four = distances[THREAD];
  for (uint i = 0; i < 4; ++i) {
    if ((four >> 8 * i & 255) != depth) continue;
    uint placement = 4 * THREAD + i, h = placement / lows * moves, l = placement % lows * moves;
    for (uint move = 0; move < moves; ++move) {
      uint neighbour = high[h + move] + low[l + move], shift = 8 * (neighbour & 3);
      if ((distances[neighbour >> 2] >> shift & 255) != FAR) continue;
      // FAR has every bit set, and threads that race here leave the same bits.
      atomicAnd(distances[neighbour >> 2], ~((FAR ^ (depth + 1)) << shift));
      if (deepest <= depth) atomicMax(deepest, depth + 1);
    }
  }
}
