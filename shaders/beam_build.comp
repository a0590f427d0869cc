// A thread takes one chosen child. Pass 0 counts those whose bids stood. Pass 1 writes their keys
// and their trail, and looks for the promising ones in the goal ball.
#version 450
#include "dispatch.glsl"
#include "beam.glsl"
#include "scan.glsl"

uint sought(uint key, uint word) { return layer_word(RUN.cost + 1, key + word); }

#include "lookup.glsl"

void build(uint child, uint place) {
  uint cost = RUN.cost, parent_key = key_at(child / (4 * quads)), move = child % (4 * quads);
  uint key = key_at(place), score = quad_scores(child / 4)[child % 4];
  for (uint word = 0; word < words; ++word) {
    uint bits = child_word(cost, parent_key, move, word);
    if (cost % 2 == 0) odd[key + word] = bits; else even[key + word] = bits;
  }
  last_moves[MEMBER * layer_room + place] = move;
  trail[trail_at(MEMBER, cost + 1) + place] = child;
  if (score < RUN.least) atomicMin(RUN.least, score);
  if (score > RUN.ball_score) return;
  uint number = number_of(key);
  if (number != NONE) atomicMin(RUN.arrival, number);
}

void main() {
  uint live = RUN.steps == 0 ? 0 : RUN.taken;
  if (GROUP_START >= live) {
    if (pass == 0 && LANE == 0) GROUP_TOTAL = uvec2(0);
    return;
  }
  uvec2 child = INDEX < live ? chosen[MEMBER * chosen_room + INDEX] : uvec2(0);
  uvec2 own = uvec2(INDEX < live && seen[child.y] == RUN.bids + INDEX, 0);
  uvec2 before = sum_before(own);
  if (pass == 0) {
    if (LANE == GROUP - 1) GROUP_TOTAL = before + own;
    return;
  }
  uint place = GROUP_TOTAL.x + before.x;
  if (own.x != 0 && place < RUN.room) build(child.x, place);
}
