// Holds this processor's vector code to the portable code, on seeded inputs, and prints the name of
// each kernel with the number of cases in which they differ.
#include <cstdio>
#include <numeric>
#include <random>
#include <vector>

#include "crossings.h"
#include "scoring.h"

using namespace cayley;
using Bytes = std::vector<uint8_t>;

std::mt19937 random_bits(1);
const Instructions kBest = best_instructions();

int below(int count) { return random_bits() % count; }

Bytes drawn(size_t count, int limit) {
  Bytes bytes(count);
  for (uint8_t& byte : bytes) byte = below(limit);
  return bytes;
}

bool look_ups_differ() {
  const int size = 1 + below(256), count = 64 * (1 + below(4));
  const Bytes table = drawn(256, 256), indices = drawn(count, size);
  Bytes ours(count), theirs(count);
  look_up(table.data(), size, indices.data(), count, ours.data(), kBest);
  look_up(table.data(), size, indices.data(), count, theirs.data(), kPortable);
  return ours != theirs;
}

bool transposes_differ() {
  const int count = 1 + below(kBlock), stride = 64 * (1 + below(4));
  const Bytes rows = drawn(count * stride, 256);
  Bytes ours(stride * kPlaceStride), theirs = ours;
  transpose(rows.data(), count, stride, ours.data(), kPlaceStride, kBest);
  transpose(rows.data(), count, stride, theirs.data(), kPlaceStride, kPortable);
  return ours != theirs;
}

template <bool Largest>
bool scores_differ() {
  constexpr int kRadix = 5, kTokens = 3;
  alignas(64) static uint8_t entries[kRadix * kRadix * kRadix * 64];
  alignas(64) uint16_t totals[2][kBlock * kLanes];
  const int bytes = 4 << below(5), count = 1 + below(kBlock), blocks = 1 + below(16);
  for (uint8_t& entry : entries) entry = below(256);
  for (int i = 0; i < kBlock * kLanes; ++i) totals[0][i] = totals[1][i] = below(1 << (Largest ? 8 : 16));
  Bytes digits = drawn(16 * blocks, kRadix);
  digits.resize(256);
  const Bytes places = drawn(9 * kPlaceStride, 256);
  std::vector<View> views(1 + below(9), View{entries, bytes, bytes, kTokens});
  for (View& view : views) {
    for (int t = 0; t < kTokens; ++t)
      view.tokens[t] = below(9), view.radices[t] = kRadix, view.digits[t] = digits.data(), view.blocks[t] = blocks;
    for (uint8_t& lane : view.lanes) lane = below(bytes);
  }
  consult<Largest>(views.data(), views.size(), places.data(), count, totals[0], kBest);
  consult<Largest>(views.data(), views.size(), places.data(), count, totals[1], kPortable);
  for (int i = 0; i < count * kLanes; ++i)
    if (i % kLanes < bytes && totals[0][i] != totals[1][i]) return true;
  const uint32_t cutoff = totals[0][below(kLanes)] + (below(9) ? 0 : 1 << 16);
  return within(totals[0], cutoff, kBest) != within(totals[0], cutoff, kPortable);
}

// Of one layer that turns so many cycles of an orbit.
Action drawn_action(int cycles) {
  uint8_t cells[24];
  std::iota(cells, cells + 24, 0);
  std::shuffle(cells, cells + 24, random_bits);
  Action action;
  std::memset(action.places, kOutside, 32);
  std::memset(action.cells, code_of(31), 32);
  for (int turns = 0; turns < 4; ++turns)
    for (int cell = 0; cell < 32; ++cell) action.sources[turns][cell] = code_of(cell);
  for (int i = 0; i < 4 * cycles; ++i) {
    action.cells[i] = action.cells[16 + i] = code_of(cells[i]);
    action.places[cells[i]] = i;
    for (int turns = 0; turns < 4; ++turns)
      action.sources[turns][cells[i]] = code_of(cells[i / 4 * 4 + ((i - turns) & 3)]);
  }
  for (int cycle = 0; cycle < cycles; ++cycle)
    for (int k = 0; k < 32; ++k) {
      action.cycles[cycle][k] = action.cells[4 * cycle + k % 4];
      action.rotated[cycle][k] = action.cells[4 * cycle + ((k - k / 4) & 3)];
    }
  return action;
}

bool proposals_differ() {
  constexpr int kLayers = 4;
  const int cycles = 1 + below(3);
  Action actions[kLayers];
  const Action* acting[kLayers];
  Crossing crossings[kLayers][3];
  Crossings overlaps[kLayers];
  for (int layer = 0; layer < kLayers; ++layer) {
    acting[layer] = &(actions[layer] = drawn_action(cycles));
    for (int cycle = 0; cycle < cycles; ++cycle) crossings[layer][cycle] = {0, cycle, acting[layer]};
    overlaps[layer] = {crossings[layer], crossings[layer] + cycles};
  }
  Rows rows[2] = {};
  for (int cell = 0; cell < 24; ++cell) rows[0].have[cell] = below(3), rows[0].want[cell] = below(3);
  rows[1] = rows[0];
  Passage passages[kGaps];
  for (int16_t i = 0; i < kGaps; ++i) passages[i] = {below(kLayers), int16_t(1 + below(3)), i};
  const float costs[8] = {0, 1, 2, 1, 0, 1, 2, 1}, noise[3 * kGaps] = {};
  const uint8_t weight = 1 + below(255);
  Origins origins[3];
  Proposal ours = {};
  ours.lanes = ours.passage_count = 1 + below(kGaps);
  ours.overlaps = overlaps, ours.acting = acting, ours.layers = kLayers, ours.passages = passages;
  ours.costs[0] = costs, ours.sides = 1, ours.toll = 16, ours.noise = noise, ours.gain = -1e6;
  ours.rows = rows, ours.weights = &weight, ours.origins = origins;
  Proposal theirs = ours;
  const CrossingKernels best = crossing_kernels(below(2) ? kLargestSmall : kLargestSmall + 1);
  if (best.weigh(ours) != weigh_portable(theirs) || ours.gain != theirs.gain) return true;
  if (ours.traced != theirs.traced || !std::equal(ours.singles + 1, ours.singles + 4, theirs.singles + 1))
    return true;
  const int have = below(4), want = below(4);
  best.turn({crossings[1], crossings[1] + 1}, rows, have, want);
  turn_portable({crossings[1], crossings[1] + 1}, rows + 1, have, want);
  return std::memcmp(rows, rows + 1, sizeof(Rows));
}

int main() {
  const std::pair<const char*, bool (*)()> kernels[] = {
      {"look_up", look_ups_differ},    {"transpose", transposes_differ},
      {"sums", scores_differ<false>},  {"largest", scores_differ<true>},
      {"proposals", proposals_differ},
  };
  std::printf("neon %d\n", kBest == kNeon);
  for (const auto& [name, differs] : kernels) {
    int count = 0;
    for (int i = 0; i < 500; ++i) count += differs();
    std::printf("%s %d\n", name, count);
  }
}
