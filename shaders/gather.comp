// A thread copies one uint of one listed key.
#version 450
#include "dispatch.glsl"

layout(push_constant) uniform Constants { RANGE, words, first_key; };
layout(binding = 0) readonly buffer Keys { uint keys[]; };
layout(binding = 1) readonly buffer List { uint list[]; };
layout(binding = 2) writeonly buffer Taken { uint taken[]; };

void main() {
  if (THREAD >= end_thread) return;
  taken[THREAD] = keys[(first_key + list[THREAD / words]) * words + THREAD % words];
}
