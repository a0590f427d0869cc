// Lists the places of the marks, in rising order. offsets.comp has made two tiers of offsets.
#version 450
#include "dispatch.glsl"
#include "scan.glsl"

layout(push_constant) uniform Constants { RANGE; };
layout(binding = 0) readonly buffer Marks { uint marks[]; };
layout(binding = 1) readonly buffer Fine { uint fine[]; };
layout(binding = 2) readonly buffer Coarse { uint coarse[]; };
layout(binding = 3) writeonly buffer List { uint list[]; };

void main() {
  bool marked = THREAD < end_thread && marks[THREAD] != NONE;
  uint before = sum_before(uint(marked));
  if (marked) list[coarse[THREAD / GROUP / GROUP] + fine[THREAD / GROUP] + before] = THREAD;
}
