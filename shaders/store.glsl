// What the shaders of a store share. Keys from `first_key` on are offered to a segment that holds
// `count`. Adding them takes these passes, and numbers them in the order of their first arrival:
//   store_find.comp   marks those that an earlier segment holds
//   store_claim.comp  each other key bids for a slot, and the first of equal keys wins
//   store_won.comp    leaves a mark on the winners alone, which tally.comp and compact.comp list
//   store_admit.comp  copies those to the segment

layout(push_constant) uniform Constants {
  RANGE, words, slot_count, count, first_key, first_number, first_row;
};
layout(binding = 0) readonly buffer Offered { uint offered[]; };
layout(binding = 1) buffer Stored { uint stored[]; };
layout(binding = 2) buffer Slots { uint slots[]; };
layout(binding = 3) buffer Marks { uint marks[]; };

uint sought(uint key, uint word) { return offered[(first_key + key) * words + word]; }

#include "hash.glsl"
#include "lookup.glsl"
