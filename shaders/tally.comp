// Counts each workgroup's marks. With offsets.comp and compact.comp, this lists them in order.
#version 450
#include "dispatch.glsl"
#include "scan.glsl"

layout(push_constant) uniform Constants { RANGE; };
layout(binding = 0) readonly buffer Marks { uint marks[]; };
layout(binding = 1) writeonly buffer Counts { uint counts[]; };

void main() {
  uint own = uint(THREAD < end_thread && marks[THREAD] != NONE), before = sum_before(own);
  if (LANE == GROUP - 1) counts[THREAD / GROUP] = before + own;
}
