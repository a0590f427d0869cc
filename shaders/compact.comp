// Lists the places of the marks, in rising order.
#version 450
#include "dispatch.glsl"
#include "scan.glsl"

layout(push_constant) uniform Constants { RANGE; };
layout(binding = 0) readonly buffer Marks { uint marks[]; };
layout(binding = 1) readonly buffer Offsets { uvec2 offsets[]; };
layout(binding = 2) writeonly buffer List { uint list[]; };

void main() {
  bool marked = THREAD < end_thread && marks[THREAD] != NONE;
  uint before = sum_before(uvec2(marked, 0)).x;
  if (marked) list[offsets[THREAD / GROUP].x + before] = THREAD;
}
