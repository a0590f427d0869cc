// Takes the mark from each key that was outbid.
#version 450
#include "dispatch.glsl"
#include "store.glsl"

void main() {
  if (THREAD >= end_thread || marks[THREAD] == NONE) return;
  if (slots[marks[THREAD]] != count + THREAD) marks[THREAD] = NONE;
}
