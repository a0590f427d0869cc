// A workgroup turns one row of `count` totals into the sums before each, and puts their whole sum
// after them. Rows lie `count + 1` apart.
#version 450
#include "dispatch.glsl"
#include "scan.glsl"

layout(push_constant) uniform Constants { RANGE, count; };
layout(binding = 0) buffer Totals { uvec2 totals[]; };

void main() {
  uint row = THREAD / GROUP * (count + 1), share = (count + GROUP - 1) / GROUP;
  uint first = row + min(count, LANE * share), end = row + min(count, (LANE + 1) * share);
  uvec2 own = uvec2(0);
  for (uint i = first; i < end; ++i) own += totals[i];
  uvec2 sum = sum_before(own);
  for (uint i = first; i < end; ++i) {
    uvec2 total = totals[i];
    totals[i] = sum;
    sum += total;
  }
  if (LANE == GROUP - 1) totals[row + count] = sum;
}
