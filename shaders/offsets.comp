// Turns each count into the sum of those before it in its workgroup, and notes the workgroup's sum.
#version 450
#include "dispatch.glsl"
#include "scan.glsl"

layout(push_constant) uniform Constants { RANGE; };
layout(binding = 0) buffer Counts { uint counts[]; };
layout(binding = 1) writeonly buffer Sums { uint sums[]; };

void main() {
  uint own = THREAD < end_thread ? counts[THREAD] : 0, before = sum_before(own);
  if (THREAD < end_thread) counts[THREAD] = before;
  if (LANE == GROUP - 1) sums[THREAD / GROUP] = before + own;
}
