#version 450
#include "dispatch.glsl"

layout(push_constant) uniform Constants { RANGE, value; };
layout(binding = 0) writeonly buffer Target { uint target[]; };

void main() {
  if (THREAD < end_thread) target[THREAD] = value;
}
