// What the beam's shaders share. Every buffer has a share for each of several runs, which step in
// the same dispatches, with `span` threads each. A step takes these passes:
//   beam_score.comp   scores every child, and counts the children of each score
//   beam_cutoff.comp  finds the score that the wanted number stay within
//   beam_choose.comp  counts those and, after offsets.comp, lists them
//   beam_claim.comp   has each bid for a slot among the states seen lately
//   beam_build.comp   counts the winners and, after offsets.comp, makes them the next layer
//   beam_close.comp   brings the run's counters up to date
// Children come in quads, four moves of one parent. Child `4 * quads * parent + move` is its name.

layout(push_constant) uniform Constants {
  RANGE, cells, width, words, moves, quads, bins, slot_count,
  layer_room, chosen_room, seen_room, trail_steps,  // of each run
  span,
  pass, first_view, end_view, view_size, entry_words, entry_count, distinct;
};

// As RUN in compute/vulkan/beam_batch.py has it.
struct Run {
  uint steps;  // still to take. The run sits out while there are none
  uint width, room, seed, ball_score, until, cost_limit, patience;
  uint cost, count, expanded, best_score, best_cost;
  uint arrival;  // the lowest number in the ball that a state has had
  uint node;     // the place in its layer of the state whose trail is followed
  uint forget, remembered, bids;
  uint cutoff, below, ties, taken, least;
  float surplus;  // children taken for each that proves to be new
};

// For each move the one that undoes it, then each label's first token, then the views.
layout(binding = 1) readonly buffer Guide { uint guide[]; };
layout(binding = 2) readonly buffer Entries { uint entries[]; };
layout(binding = 3) buffer Runs { Run runs[]; };
// The keys of the layers of even and of odd cost, and the move that led to each of the last.
layout(binding = 4) buffer Even { uint even[]; };
layout(binding = 5) buffer Odd { uint odd[]; };
layout(binding = 6) buffer LastMoves { uint last_moves[]; };
layout(binding = 7) buffer Scores { uvec2 scores[]; };  // a quad's, at 16 bits each
layout(binding = 8) buffer Histogram { uint histogram[]; };
layout(binding = 9) buffer Totals { uvec2 totals[]; };
layout(binding = 10) buffer Chosen { uvec2 chosen[]; };  // a child, and the slot that it bid for
layout(binding = 11) buffer Seen { uint seen[]; };       // a fingerprint and a bid for each slot
layout(binding = 12) buffer Trail { uint trail[]; };     // for some steps, each state's name as a child
layout(binding = 13) readonly buffer Stored { uint stored[]; };  // the goal ball
layout(binding = 14) readonly buffer Slots { uint slots[]; };

#include "hash.glsl"
#include "keys.glsl"
#include "moves.glsl"

const uint BARRED = 0xFFFF;  // the score of a child that is no candidate

// Both are the same for a whole workgroup.
#define MEMBER ((first_thread + gl_WorkGroupID.x * GROUP) / span)
#define GROUP_START ((first_thread + gl_WorkGroupID.x * GROUP) % span)
#define INDEX (GROUP_START + LANE)
#define RUN runs[MEMBER]
#define GROUP_TOTAL totals[MEMBER * (span / GROUP + 1) + GROUP_START / GROUP]

uint layer_word(uint cost, uint at) {
  if (cost % 2 == 0) return even[at];
  return odd[at];
}

// Where a key of this run begins in either layer.
uint key_at(uint state) { return (MEMBER * layer_room + state) * words; }

uint label(uint cost, uint key, uint cell) {
  uint at = key + (cell * width >> 5), shift = cell * width & 31;
  uint bits = layer_word(cost, at) >> shift;
  if (shift + width > 32) bits |= layer_word(cost, at + 1) << (32 - shift);
  return bits & ((1u << width) - 1);
}

uint child_word(uint cost, uint parent_key, uint move, uint word) {
  uint bits = 0;
  for (uint cell = first_cell(word), end = end_cell(word); cell < end; ++cell)
    bits |= placed(label(cost, parent_key, image(move, cell)), cell, word);
  return bits;
}

uvec4 quad_scores(uint quad) {
  uvec2 both = scores[MEMBER * layer_room * quads + quad];
  return uvec4(both.x & 0xFFFF, both.x >> 16, both.y & 0xFFFF, both.y >> 16);
}

// Where the names of the layer of that cost begin.
uint trail_at(uint member, uint cost) { return (member * trail_steps + (cost - 1) % trail_steps) * layer_room; }
