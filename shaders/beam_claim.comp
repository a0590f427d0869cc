// Each child of a tile that is within the cutoff bids for the slot of its hash. A state that was
// seen in an earlier step wins nothing. Of equal children the first wins: each flips its own mark
// as it takes the lead, and that of the one that had it.
//
// A slot holds a fingerprint, the age of the table when it was taken, and a bid. A collision loses
// a state, but no proof rests on a beam. A fingerprint has the low bits of its home slot, so even a
// collision does not depend on the order of the threads.
#version 450
#include "extensions.glsl"
#include "dispatch.glsl"
#include "beam.glsl"
#include "beam_rows.glsl"
#include "beam_hash.glsl"

const uint MOST_PROBES = 255;

shared uint chosen[LARGEST_TILE], chosen_count, least;

void flip(uint child) { atomicXor(UINT(RUN.winners, child / 32), 1u << child % 32); }

void bid(uint child, uvec2 hash) {
  uint slots = RUN.slots, slot = slot_among(hash.y, slots), seen = RUN.seen;
  uint print = hash.x & 0xFFFF0000u | (slot & 255) << 8 | RUN.age, holder = NONE;
  for (uint probes = 0; probes < MOST_PROBES; ++probes, slot = slot_after(slot, slots)) {
    holder = atomicCompSwap(UINT(seen, 2 * slot), NONE, print);
    if (holder == NONE) holder = print;
    if (holder >> 8 == print >> 8) break;
  }
  if (holder != print) return;
  uint leader = atomicMin(UINT(seen, 2 * slot + 1), child);
  if (leader < child) return;
  flip(child);
  if (leader != NONE) flip(leader);
}

void look_in_ball(uint child, uvec2 hash) {
  uint slots = RUN.ball_slots, slot = slot_among(hash.y, slots), ball = RUN.ball;
  uvec2 print = ball_print(hash), holder = PAIR(ball, slot);
  while (holder.x != NONE && ball_print(holder) != print) {
    slot = slot_after(slot, slots);
    holder = PAIR(ball, slot);
  }
  if (holder.x != NONE) atomicMin(RUN.arrivals[holder.y % DEPTHS], child);
}

void claim(uint child) {
  Row parent = row_of(RUN.cost, parent_of(child));
  uint score = UINT(RUN.scores, child), own = PHASES > 1 ? phase_of(parent) : 0;
  uvec2 hash = hash_of(parent, move_of(child), own);
  if (PHASES > 1) UINT(RUN.scores, child) = own << 32 - PHASE_BITS | score;  // for beam_build.comp
  if (score < least) atomicMin(least, score);
  if (own == LAST && (score <= RUN.ball_score || hash == targets[LAST].xy)) look_in_ball(child, hash);
  bid(child, hash);
}

void main() {
  if (RUN.steps == 0 || WORKGROUP >= tiles_of(RUN.count)) return;
  uint first = WORKGROUP * (tile_size / 4), end = min(first + tile_size / 4, quads_of(RUN.count));
  if (LANE == 0) chosen_count = 0, least = NONE;
  barrier();
  for (uint quad = first + LANE; quad < end; quad += GROUP) {
    uvec4 within = uvec4(lessThanEqual(ranks(quad), uvec4(RUN.cutoff)));
    uint place = atomicAdd(chosen_count, within.x + within.y + within.z + within.w);
    [[unroll]] for (uint k = 0; k < 4; ++k)
      if (within[k] != 0) chosen[place++] = 4 * quad + k;
  }
  barrier();
  for (uint i = LANE; i < chosen_count; i += GROUP) claim(chosen[i]);
  barrier();
  if (LANE == 0 && least < RUN.least) atomicMin(RUN.least, least);
}
