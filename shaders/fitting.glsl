// Lessons from walks, as `Fitting.rise` in cext/search/fitting.pyx gives them, bit for bit. Several
// copies of the weights learn in the same dispatches:
//   fit_merge.comp   makes the copies and, at the end, adds up their changes
//   fit_walk.comp    takes the walks of some blocks, and finds the weights that each state reads
//   fit_value.comp   finds how the value of each state of one block is to change
//   fit_change.comp  changes the weights so
// A workgroup of the last three takes one walk of one copy, which is its y.

layout(push_constant) uniform Constants {
  RANGE, weight_count, views, states, walks,  // the states of a walk, and the walks of a block
  blocks,                                      // that are walked at once
  block;
};

layout(binding = 0) buffer Offsets { uint offsets[]; };  // by copy, block, walk, view and state
// The pulls, and then the seed of each copy.
layout(binding = 1) readonly buffer Lesson { int pulls[1024]; uint seeds[]; };

#define COPY gl_WorkGroupID.y

uint first_offset(uint walk) { return (COPY * blocks * walks + walk) * views * states; }
