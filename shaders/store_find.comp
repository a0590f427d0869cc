// Marks each key that the segment holds with its number in the store. Other marks are left alone.
#version 450
#include "dispatch.glsl"
#include "store.glsl"

void main() {
  if (THREAD >= end_thread || marks[THREAD] != NONE) return;
  uint number = number_of(THREAD);
  if (number != NONE) marks[THREAD] = first_number + number;
}
