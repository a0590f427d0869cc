// A thread counts one tile's winners. It notes how many the tiles of its workgroup have before it,
// and the workgroup's last thread how many they have in all.
#version 450
#include "extensions.glsl"
#include "dispatch.glsl"
#include "beam.glsl"
#include "scan.glsl"

void main() {
  uint tiles = tiles_of(RUN.count), tile = WORKGROUP * GROUP + LANE;
  if (RUN.steps == 0 || WORKGROUP * GROUP >= tiles) return;
  uint words = divided_up(quads_of(RUN.count), 8), own = 0, winners = RUN.winners;
  for (uint word = tile * (tile_size / 32); word < min(words, (tile + 1) * (tile_size / 32)); word += 4) {
    uvec4 counts = uvec4(bitCount(QUAD(winners, word / 4))) * uvec4(lessThan(word + uvec4(0, 1, 2, 3), uvec4(words)));
    own += counts.x + counts.y + counts.z + counts.w;
  }
  uint before = sum_before(own);
  if (tile < tiles) UINT(RUN.tallies, tile) = before;
  if (LANE == GROUP - 1) UINT(RUN.totals, WORKGROUP) = before + own;
}
