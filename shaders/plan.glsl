// Cycle expansion takes three passes, so that no state waits for the one before it:
//   prefixes.comp  for each step of a word, the permutation that the word so far amounts to
//   laps.comp      for each lap, the permutation that the whole laps before it amount to
//   cycles.comp    each state, as the origin under one of each
//
// The plan holds the origin, then `cycles` words of `span` moves, then the first lap of each cycle
// and the number of laps, then the first state of each cycle and the number of states.

layout(binding = 1) readonly buffer Plan { uint plan[]; };
layout(binding = 2) buffer Prefixes { uint prefixes[]; };

uint move_at(uint cycle, uint step) { return plan[cells + cycle * span + step]; }
uint first_lap(uint cycle) { return plan[cells + cycles * span + cycle]; }
uint first_state(uint cycle) { return plan[cells + cycles * (span + 1) + 1 + cycle]; }

// Where the permutation of the first `step` moves begins. `step` may be the whole `span`.
uint prefix(uint cycle, uint step) { return (cycle * (span + 1) + step) * cells; }

uint cycle_of(uint state) {
  uint low = 0, high = cycles;
  while (high - low > 1) {
    uint middle = (low + high) / 2;
    if (first_state(middle) <= state) low = middle; else high = middle;
  }
  return low;
}
