// Binding 0 holds permutations of `cells` cells, end to end, at 16 bits an entry.

layout(binding = 0) readonly buffer Permutations { uint permutations[]; };

uint image(uint move, uint cell) {
  uint entry = move * cells + cell;
  return permutations[entry >> 1] >> 16 * (entry & 1) & 0xFFFF;
}
