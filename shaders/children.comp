// Applies every move to every key. A thread writes one uint of one child.
#version 450
#include "dispatch.glsl"

layout(push_constant) uniform Constants {
  RANGE, cells, width, words, moves, first_parent, first_move;
};
layout(binding = 1) readonly buffer Parents { uint parents[]; };
layout(binding = 2) writeonly buffer Children { uint children[]; };

#include "keys.glsl"
#include "moves.glsl"
LABEL_READER(label, parents)

void main() {
  if (THREAD >= end_thread) return;
  uint child = first_move + THREAD / words, word = THREAD % words;
  uint parent = first_parent + child / moves, move = child % moves;
  uint bits = 0;
  for (uint cell = first_cell(word), end = end_cell(word); cell < end; ++cell)
    bits |= placed(label(parent, image(move, cell)), cell, word);
  children[THREAD] = bits;
}
