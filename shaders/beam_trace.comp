// One thread follows a child's name back through some steps of the trail, the last one first.
#version 450
#include "extensions.glsl"
#include "dispatch.glsl"

layout(push_constant) uniform Constants { RANGE, page_bits, moves, steps, trail_pages, last; };
layout(binding = 0) readonly buffer Pages { uvec2 pages[]; };
layout(binding = 1) writeonly buffer Names { uint names[]; };

#include "pages.glsl"

void main() {
  if (THREAD >= end_thread) return;
  for (uint step = steps, child = last; step-- > 0;) {
    uint parent = child / (4 * moves) * 4 + child % 4;
    names[step] = child = UINT(step * trail_pages, parent);
  }
}
