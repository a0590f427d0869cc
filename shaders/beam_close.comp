// A thread ends one run's step. `span` is that of beam_build.comp.
#version 450
#include "dispatch.glsl"
#include "beam.glsl"

// As in compute/vulkan/beam_batch.py, which leaves room for them.
const uint LEAST_MEMORY = 1 << 15, MEMORY_LAYERS = 3;
const float MOST_SURPLUS = 3;

void main() {
  if (THREAD >= end_thread) return;
  Run run = runs[THREAD];
  if (run.steps == 0) return;
  uint fresh = totals[THREAD * (span / GROUP + 1) + span / GROUP].x;
  run.cost += 1;
  run.count = min(fresh, run.room);
  run.expanded += run.count;
  if (run.least < run.best_score) {
    run.best_score = run.least;
    run.best_cost = run.cost;
  }
  if (run.taken >= run.width)
    run.surplus = min(MOST_SURPLUS, (run.surplus + float(run.taken) / float(max(fresh, 1))) / 2);
  run.remembered += fresh;
  run.bids += run.taken;
  run.forget = uint(run.remembered > max(LEAST_MEMORY, MEMORY_LAYERS * run.width) || run.bids > NONE / 2);

  bool stalled = run.cost >= run.cost_limit || run.cost - run.best_cost >= run.patience;
  bool done = run.arrival != NONE || run.count == 0 || run.expanded >= run.until;
  run.steps = stalled || done ? 0 : run.steps - 1;
  runs[THREAD] = run;
}
