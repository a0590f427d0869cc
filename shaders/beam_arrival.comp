// Finds the place in the last layer of the state that arrived. `pass` is the run's number.
#version 450
#include "dispatch.glsl"
#include "beam.glsl"

void main() {
  if (THREAD >= end_thread) return;
  uint key = (pass * layer_room + THREAD) * words, goal = runs[pass].arrival * words;
  for (uint word = 0; word < words; ++word)
    if (layer_word(runs[pass].cost, key + word) != stored[goal + word]) return;
  runs[pass].node = THREAD;
}
