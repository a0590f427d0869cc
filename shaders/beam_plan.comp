// One workgroup ends the step of each run that has taken one, and sizes the next step's dispatches.
#version 450
#include "extensions.glsl"
#include "dispatch.glsl"
#include "beam.glsl"

// As in compute/vulkan/beam/control.py, which leaves room for them.
const uint LEAST_MEMORY = 1 << 15, MEMORY_LAYERS = 2, OLDEST = 254;
const float MOST_SURPLUS = 3;

shared uint largest[GRIDS];

void conclude(inout Run run) {
  run.cost += 1;
  run.count = min(run.fresh, run.room);
  run.expanded += run.count;
  run.trail += run.trail_pages;
  if (run.least < run.best_score) run.best_score = run.least, run.best_cost = run.cost;
  if (run.wanted != 0)
    run.surplus = clamp((run.surplus + float(run.wanted) / float(max(run.fresh, 1))) / 2, 1, MOST_SURPLUS);
  run.remembered += run.fresh;
  if (++run.age > OLDEST || run.remembered > max(LEAST_MEMORY, MEMORY_LAYERS * run.width))
    run.age = run.remembered = 0;
  run.fresh = NONE;

  bool done = run.count == 0 || run.expanded >= run.until;
  [[unroll]] for (uint depth = 0; depth < DEPTHS; ++depth) done = done || run.arrivals[depth] != NONE;
  bool stalled = run.cost >= run.cost_limit || run.cost - run.best_cost >= run.patience;
  run.steps = stalled || done ? 0 : run.steps - 1;
}

void main() {
  if (LANE < GRIDS) largest[LANE] = 0;
  barrier();
  for (uint member = LANE; member < members; member += GROUP) {
    Run run = runs[member];
    if (run.fresh != NONE) conclude(run);
    runs[member] = run;
    if (run.steps == 0) continue;
    if (run.age == 0) atomicMax(largest[SCORE], divided_up(run.slots, FORGOTTEN));
    atomicMax(largest[SCORE], divided_up(run.count, tile_parents));
    atomicMax(largest[CUTOFF], 1);
    atomicMax(largest[TILES], tiles_of(run.count));
    atomicMax(largest[TALLY], divided_up(tiles_of(run.count), GROUP));
  }
  barrier();
  if (LANE < GRIDS) grids[LANE] = Grid(divided_up(largest[LANE], parts), members, 1);
}
