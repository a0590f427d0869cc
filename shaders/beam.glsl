// What the beam's shaders share. Several runs step in the same dispatches, one for each value of
// the workgroup's y. A step takes these passes:
//   beam_score.comp   scores every child, and now and then empties the table of states seen lately
//   beam_cutoff.comp  finds, from a sample, the rank that the wanted number stay within
//   beam_claim.comp   has those children bid for slots in that table, and marks the winners
//   beam_tally.comp   counts the winners before each tile
//   beam_build.comp   makes them the next layer
//   beam_plan.comp    brings the counters up to date, and sizes the next step's dispatches
// A quad is one move of four neighbouring parents. A child's name is its place among the quads'
// scores, and a tile is `tile_size` names.

layout(push_constant) uniform Constants {
  RANGE, page_bits, moves, tile_parents,
  part,  // of the `parts` dispatches into which a long pass is cut
  phase, first_view, end_view, first_move, zero_entry, fresh_scores;  // of beam_score.comp
};

#include "ball.glsl"

// As RUN in compute/vulkan/beam/control.py has it.
struct Run {
  uint steps;  // still to take. The run sits out while there are none
  uint width, room, seed, ball_score, copies, until, cost_limit, patience;
  uint cost, count, expanded, best_score, best_cost;
  uint cutoff, wanted, least, fresh;
  uint slots, remembered, age;  // of the table of states seen, which is emptied at the age of 0
  uint start, even, odd, scores, winners, tallies, totals, seen, ball, ball_slots;
  uint trail, trail_pages;  // each step's names follow the last's
  uint arrivals[DEPTHS];    // the first child that is so far inside the ball
  float surplus;            // children taken for each that proves to be new
};

struct Grid { uint x, y, z; };
const uint SCORE = 0, TILES = 1, TALLY = 2, CUTOFF = 3, GRIDS = 4;

layout(binding = 0) buffer Control {
  Grid grids[GRIDS];
  uint members, parts, tile_size;
  Run runs[];
};
layout(binding = 0) readonly buffer Pages { uvec2 pages[]; };  // they follow the runs

#include "hash.glsl"
#include "pages.glsl"

#define RUN runs[gl_WorkGroupID.y]
#define WORKGROUP (part * gl_NumWorkGroups.x + gl_WorkGroupID.x)

const uint LARGEST_TILE = 4096;
const uint FORGOTTEN = 16 * GROUP;  // slots that one workgroup empties

uint quads_of(uint parents) { return divided_up(parents, 4) * moves; }
uint tiles_of(uint parents) { return divided_up(4 * quads_of(parents), tile_size); }

// Scores, with their ties broken at random. A child that is no candidate scores and ranks NONE.
uvec4 ranks(uint quad) {
  uvec4 scores = QUAD(RUN.scores, quad);
  uint luck = scramble(quad + scramble(RUN.seed + RUN.cost));
  uvec4 ties = luck * uvec4(1, 0x9E3779B1u, 0x85EBCA6Bu, 0xC2B2AE35u) >> 19;
  return mix(scores << 13 | ties, scores, equal(scores, uvec4(NONE)));
}
