// A thread copies one winner to the segment, and notes the row of the batch that it came from.
#version 450
#include "dispatch.glsl"
#include "store.glsl"

layout(binding = 4) readonly buffer Winners { uint winners[]; };
layout(binding = 5) writeonly buffer Rows { uint rows[]; };
layout(binding = 6) readonly buffer WinnerCount { uint winner_count; };

void main() {
  if (THREAD >= min(end_thread, winner_count)) return;
  uint key = winners[THREAD], number = count + THREAD;
  for (uint word = 0; word < words; ++word) stored[number * words + word] = sought(key, word);
  slots[marks[key]] = number;
  rows[number] = first_row + key;
}
