// Sums within a workgroup. All its threads must call `sum_before`, and only once.

const uint BAND = 16;

shared uint terms[GROUP], bands[GROUP / BAND];

// The sum of the terms of the lower lanes.
uint sum_before(uint term) {
  terms[LANE] = term;
  barrier();
  uint sum = 0;
  for (uint lane = LANE / BAND * BAND; lane < LANE; ++lane) sum += terms[lane];
  if (LANE % BAND == BAND - 1) bands[LANE / BAND] = sum + term;
  barrier();
  for (uint band = 0; band < LANE / BAND; ++band) sum += bands[band];
  return sum;
}
